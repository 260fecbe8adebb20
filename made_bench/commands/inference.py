"""What `score`, `sample` and `impute` have in common."""

import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from tqdm import tqdm

from made_bench.config import overrides
from made_bench.config.compose import compose, dataset_of
from made_bench.config.overrides import Overrides
from made_bench.config.schema import Environment, Switches, pick, require_known
from made_bench.errors import UserError
from made_bench.inference.fitted import Fitted
from made_bench.runs.machine import choose_device, isolated
from made_bench.runs.stored_data import DATA_KEYS
from made_bench.tabular.sources import Source, open_file
from made_bench.tabular.writing import check_output

READING = ("sep", "header", "skip", "decimal", "quotes", "encoding", "array", "missing")


@dataclass(frozen=True)
class Request:
    fitted: Fitted
    paths: list[Path]  # after the run's
    typed: Overrides
    seed: int
    environment: Environment

    def source(self) -> Source:
        """The training file is read as it was then. Any other keeps its words for missing."""
        encoding, trained = self.fitted.encoding, self.fitted.folder.read_config()["dataset"]
        same = trained["path"] and Path(trained["path"]).resolve() == self.paths[0].resolve()
        inherited = {f"dataset.{key}": trained[key] for key in READING if same}
        if encoding.missing is not None:
            inherited["dataset.usual_missing"] = encoding.missing
        options = dataset_of({"dataset": "file"} | inherited | self.typed)
        source = open_file(self.paths[0], options, encoding)
        if source.layout:
            print(f"{source.title}: {source.layout}", file=sys.stderr)
        return source

    def image_shape(self) -> list[int]:
        if not self.fitted.encoding.image:
            raise UserError(
                "this run's rows are not images: train with dataset.image=[HEIGHT,WIDTH]"
            )
        return self.fitted.encoding.image


@contextmanager
def request(arguments: Namespace, usage: str, formats: Iterable[str]) -> Iterator[Request]:
    """`usage` names the paths that the command takes, as in `score RUN FILE`."""
    words = [word for word in arguments.words if "=" not in word or Path(word).exists()]
    if len(words) != len(usage.split()) - 1:
        raise UserError(f"usage: made-bench {usage} -o OUTPUT")
    run, *paths = (Path(word).expanduser() for word in words)
    typed = overrides.single(overrides.parse(w for w in arguments.words if w not in words))
    if getattr(arguments, "seed", None) is not None:
        typed["seed"] = arguments.seed
    own: Overrides = {key: typed.pop(key) for key in ("device", "threads", "seed") if key in typed}
    for key in typed:
        if not key.startswith("model."):
            reading = [f"dataset.{name}" for name in READING if paths]
            finding = DATA_KEYS if getattr(arguments, "nearest", False) else ()
            require_known("key", key, ["device", "threads", "seed", *reading, *finding])
    config = compose(own | {key: typed[key] for key in ("data_dir", "mirror") if key in typed})
    environment = pick(Environment, config)
    fitted = Fitted.open(run, typed, arguments.config_dir)
    dataset = fitted.folder.read_config()["dataset"]
    trained_on = [Path(dataset[key]) for key in ("path", "valid", "test") if dataset[key]]
    check_output(arguments.output, [*paths, *trained_on, fitted.folder.curve], formats)
    device = choose_device(environment.device)
    with isolated(device, environment.threads):
        fitted.model.to(device)
        yield Request(fitted, paths, typed, pick(Switches, config).seed, environment)


def with_progress(frames: Iterator[pd.DataFrame], rows: int) -> Iterator[pd.DataFrame]:
    with tqdm(total=rows, unit=" rows", leave=False, disable=None, delay=1) as bar:
        for frame in frames:
            bar.update(len(frame))
            yield frame


def say(arguments: Namespace, text: str) -> None:
    """The closing line. It keeps out of the way of a table on standard output."""
    if arguments.output:
        print(f"{text}: {arguments.output}")
    else:
        print(text, file=sys.stderr)
