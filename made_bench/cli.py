"""The `made-bench` command. Each subcommand is imported only when it runs, so help is quick."""

import argparse
import gc
import os
import sys
import textwrap
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import NoReturn

from made_bench.config.catalogue import choices
from made_bench.errors import UserError, describe

# name: (what follows it, what it does)
COMMANDS = {
    "train": (
        "model=NAME dataset=NAME [KEY=VALUE ...]",
        "train, early-stop and score the test set",
    ),
    "search": ("model=NAME dataset=NAME [sweep=NAME] [KEY=A,B ...]", "rank a grid on validation"),
    "folds": (
        "model=NAME dataset=NAME [sweep=NAME] [KEY=A,B ...]",
        "run the ten-fold protocol: choose, refit and test in each fold",
    ),
    "evaluate": (
        "RUN ... [KEY=VALUE ...] [hydra/launcher=NAME]",
        "score a finished run again, e.g. with more orderings",
    ),
    "score": ("RUN FILE -o scores.csv [KEY=VALUE ...]", "give each row's log-probability"),
    "sample": ("RUN -n 100 -o samples.csv [KEY=VALUE ...]", "draw new rows, or a picture of them"),
    "impute": ("RUN FILE -o filled.csv [KEY=VALUE ...]", "fill a table's missing cells"),
    "compare": (
        "RUN RUN [model.orderings=A,B]",
        "give the paired difference in test NLL, with its interval",
    ),
    "data": ("[NAME ... | --all] [data_dir=DIR]", "list the named data sets, or download some"),
    "tables": ("[--own] [results_dir=DIR]", "collect results into the papers' tables"),
}

# What each can write.
INFERENCE = {
    "score": ".csv, .tsv or .parquet",
    "sample": ".csv, .tsv, .parquet, .npy or .png",
    "impute": ".csv, .tsv, .parquet, .npy or .png",
}

EXAMPLES = """examples:
  made-bench train model=made dataset=digits
  made-bench train model=nade dataset=adult optimizer=adam model.hidden=[200] seed=1
  made-bench train dataset=file dataset.path=patients.csv
  made-bench train -m model=made,nade dataset=adult,dna seed=0,1,2 hydra/launcher=joblib
  made-bench folds model=rnade dataset=red_wine hydra/launcher=joblib
  made-bench train model=made dataset=adult --cfg job    # show every key and its value"""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message}. See {self.prog} --help")


def _catalogue() -> str:
    groups = {
        "models": "model",
        "data sets": "dataset",
        "optimizers": "optimizer",
        "recipes": "recipe",
    }
    lines = [
        textwrap.fill(
            f"{title + ':':<12}{', '.join(choices(group))}", 96, subsequent_indent=" " * 12
        )
        for title, group in groups.items()
    ]
    return "\n".join([*lines, "", EXAMPLES])


def _overview() -> str:
    commands = [f"  {name:<10}{purpose}" for name, (_, purpose) in COMMANDS.items()]
    return "\n".join(
        ["usage: made-bench COMMAND ...", "", "commands:", *commands, "", _catalogue()]
    )


def _parser(command: str) -> argparse.ArgumentParser:
    usage, purpose = COMMANDS[command]
    trains = command in ("train", "search", "folds")
    parser = _Parser(
        f"made-bench {command}",
        usage=f"%(prog)s {usage}",
        description=purpose,
        epilog=_catalogue() if trains else None,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("words", nargs="*", help=argparse.SUPPRESS)
    if command in ("train", "search"):
        parser.add_argument("-m", "--multirun", action="store_true", help="sweep over KEY=A,B")
        parser.add_argument("-c", "--cfg", choices=["job"], help="print the config; do not train")
    if command in INFERENCE:
        _add_inference_options(parser, command)
    if trains or command in ("evaluate", *INFERENCE):
        parser.add_argument(
            "-cd", "--config-dir", type=_folder, help="a folder of your own configs"
        )
    if command == "data":
        parser.add_argument("--all", action="store_true", help="download every set")
    if command == "tables":
        parser.add_argument("--own", action="store_true", help="only your runs, written under own/")
    return parser


def _add_inference_options(parser: argparse.ArgumentParser, command: str) -> None:
    add = parser.add_argument
    add("-o", "--output", type=_path, help=f"{INFERENCE[command]}; by default, standard output")
    if command == "score":
        add(
            "--brief",
            action="store_true",
            help="leave out the percentile and the surprising column",
        )
    else:
        add("--seed", type=int, help="0 by default")
    if command == "sample":
        add("-n", type=int, default=100, help="how many rows; 100 by default")
        add("--given", action="append", default=[], metavar="COLUMN=VALUE", help="condition on it")
        add(
            "--nearest", action="store_true", help="draw each image beside the closest training one"
        )
    if command == "impute":
        add("--draws", type=int, metavar="K", help="K random completions, not the best guess")
        add("--probabilities", action="append", default=[], metavar="COLUMN", help="of its labels")


def _path(text: str) -> Path:
    return Path(text).expanduser()


def _folder(text: str) -> Path:
    if not (path := _path(text)).is_dir():
        raise argparse.ArgumentTypeError(f"{text} is not a folder")
    return path.resolve()


@cache
def _import(command: str) -> ModuleType:
    """Importing torch makes many objects that never die, so the collector is kept off them."""
    gc.disable()
    try:
        return import_module(f"made_bench.commands.{command}")
    finally:
        gc.freeze()
        gc.enable()


def main(argv: list[str] | None = None) -> int:
    command, *rest = (sys.argv[1:] if argv is None else argv) or ["--help"]
    if command in ("-h", "--help", "help"):
        print(_overview())
        return 0
    if command == "--version":
        print(import_module("importlib.metadata").version("made-bench"))
        return 0
    try:
        if command not in COMMANDS:
            raise UserError(f"unknown command '{command}'. Valid: {', '.join(COMMANDS)}")
        arguments = _parser(command).parse_intermixed_args(rest)
        _import(command).main(arguments)
    except BrokenPipeError:  # the reader of our output, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (UserError, OSError) as error:
        print(f"error: {describe(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("\ninterrupted: repeat the command to resume", file=sys.stderr)
        return 130
    return 0
