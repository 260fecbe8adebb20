"""`made-bench search`: train candidates without scoring the test set, and rank them."""

from argparse import Namespace
from collections import defaultdict
from pathlib import Path

from made_bench.commands.train import report_failures, sweep
from made_bench.config import overrides
from made_bench.config.catalogue import choices
from made_bench.config.overrides import Overrides
from made_bench.config.recipes import grid_points, layer
from made_bench.config.schema import require_known
from made_bench.errors import UserError
from made_bench.runs.jobs import Planner
from made_bench.runs.launchers import parse_words


def main(arguments: Namespace) -> None:
    grid, launcher = parse_words(arguments.words)
    if "rerun" in grid:
        raise UserError(
            "a search cannot rerun, since that would drop a run's test score: use train"
        )
    planner = Planner(arguments.config_dir, score_test=False)
    points = [
        point
        for typed in overrides.expand(grid)
        for point in _candidates(typed, arguments.config_dir)
    ]
    unique = list({repr(sorted(point.items())): point for point in points}.values())
    finished, failures = sweep(planner, unique, launcher, arguments)

    # Candidates compete only on the same data and seed: a seed is never chosen.
    cells = defaultdict(list)
    for job, (_, result, _) in finished:
        cell = f"{job.label}, seed {job.settings.seed}", result["data_hash"]
        cells[cell].append((result["valid_nll"], job.local_command))
    for (title, _), trials in cells.items():
        print(f"\n{title}, by validation NLL. Run the first command to score its test set.")
        for valid_nll, command in sorted(trials):
            print(f"{valid_nll:10.3f}  {command}")
    report_failures(failures)


def _candidates(typed: Overrides, config_dir: Path | None) -> list[Overrides]:
    """The points of the sweep config, if one is named. What the user typed beats them."""
    if (name := typed.pop("sweep", None)) is None or "model" not in typed:
        return [typed]
    require_known("sweep", str(name), choices("sweep", config_dir))
    require_known("model", str(typed["model"]), choices("model", config_dir))
    # A preset would leak the last search's winner into the keys that a point leaves out.
    typed = typed | {"preset": typed.get("preset", False)}
    if typed.get("dataset") == "file" and name in choices("sweep"):
        typed = {"recipe": "paper"} | typed  # which our grids vary
    return [typed | layer(point, typed) for point in grid_points(name, typed["model"], config_dir)]
