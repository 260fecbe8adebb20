"""`made-bench evaluate`"""

from argparse import Namespace
from pathlib import Path

from made_bench.commands.summary import summarise
from made_bench.config import overrides
from made_bench.errors import UserError
from made_bench.runs.launchers import parse_words
from made_bench.runs.rescore import rescore


def main(arguments: Namespace) -> None:
    runs = [word for word in arguments.words if "=" not in word or Path(word).is_dir()]
    if not runs:
        raise UserError("name a run's folder: made-bench evaluate RUN [KEY=VALUE ...]")
    grid, launcher = parse_words([word for word in arguments.words if word not in runs])
    for run in runs:
        for typed in overrides.expand(grid):
            print(summarise(rescore(Path(run), typed, launcher, arguments.config_dir)))
