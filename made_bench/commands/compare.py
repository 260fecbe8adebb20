"""`made-bench compare`"""

from argparse import Namespace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from made_bench.config.overrides import as_words
from made_bench.errors import UserError
from made_bench.runs.folder import Row, RunFolder
from made_bench.statistics import interval95


def main(arguments: Namespace) -> None:
    if len(arguments.words) != 2:
        raise UserError("name two runs' folders: made-bench compare RUN RUN")
    (first, first_nll), (second, second_nll) = (_test_nll(Path(run)) for run in arguments.words)
    if len({(run["data_hash"], run["dataset"]) for run in (first, second)}) > 1:
        names = f"{first['data_name']} and {second['data_name']}"
        raise UserError(f"the runs are on different data ({names}), so their rows do not pair up")
    ensemble = [
        run["scoring"].get("orderings") not in ("single", "estimate", 1, None)
        for run in (first, second)
    ]
    if any(ensemble) and not (first["exact"] and second["exact"]):
        raise UserError(
            "an estimate for one ordering does not compare with an ensemble: "
            "evaluate both with model.orderings=estimate"
        )
    for letter, result in zip("AB", (first, second), strict=True):
        figure = f"{result['test_nll']:.3f} ± {result['test_ci95']:.3f}"
        kind = "" if result["exact"] else " (an estimate)"
        print(f"{letter}  {figure}{kind}  {result['run']}  {as_words(result['scoring'])}".rstrip())
    differences = first_nll - second_nll
    mean, interval = differences.mean(), interval95(differences)
    verdict = "no clear difference" if abs(mean) <= interval else f"{'AB'[int(mean > 0)]} is better"
    print(f"A - B = {mean:+.3f} ± {interval:.3f} nats over {len(differences)} test rows: {verdict}")
    print("The 95% interval is over test rows; it says nothing about other seeds.")


def _test_nll(run: Path) -> tuple[Row, NDArray[np.float64]]:
    folder = RunFolder(run)
    result, remedy = folder.read_result(), f"run made-bench evaluate {run}"
    if result["test_nll"] is None:
        raise UserError(f"{run} has no test score: {remedy}")
    path = folder.test_scores(result["scoring"])
    try:
        return result, -np.load(path)
    except (ValueError, EOFError, FileNotFoundError):
        raise UserError(f"{path} is missing or damaged: {remedy}") from None
