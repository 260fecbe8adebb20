"""`made-bench compare`"""

from argparse import Namespace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from made_bench.config import overrides
from made_bench.config.overrides import Overrides, as_words
from made_bench.config.schema import require_known
from made_bench.errors import UserError
from made_bench.runs.folder import Row, RunFolder, scores_of
from made_bench.statistics import interval95


def main(arguments: Namespace) -> None:
    runs = [word for word in arguments.words if "=" not in word or Path(word).is_dir()]
    keys = overrides.parse(word for word in arguments.words if word not in runs)
    if len(runs) != 2 or any(len(values) > 2 for values in keys.values()):
        raise UserError("name two runs' folders: made-bench compare RUN RUN [model.orderings=A,B]")
    (first, first_nll), (second, second_nll) = (
        _test_nll(Path(runs[end]), {key: values[end] for key, values in keys.items()})
        for end in (0, -1)
    )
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


def _test_nll(run: Path, typed: Overrides) -> tuple[Row, NDArray[np.float64]]:
    """Under the latest scoring settings, or an earlier score's that are `typed`."""
    folder = RunFolder(run)
    result = folder.read_result()
    remedy = f"run made-bench evaluate {run} {as_words(typed)}".strip()
    for key in typed:
        require_known("scoring key", key, [f"model.{name}" for name in result["scoring"]])
    scoring = result["scoring"] | {
        key.removeprefix("model."): value for key, value in typed.items()
    }
    scores = [s for s in scores_of(result) if s["scoring"] == scoring and s["test_nll"] is not None]
    if not scores:
        raise UserError(f"{run} has no {'such ' * bool(typed)}test score: {remedy}")
    result |= scores[0]
    path = folder.test_scores(result["scoring"])
    try:
        return result, -np.load(path)
    except ValueError, EOFError, FileNotFoundError:
        raise UserError(f"{path} is missing or damaged: {remedy}") from None
