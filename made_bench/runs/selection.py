"""The candidates of a search or of a fold, and their ranking on validation."""

from pathlib import Path

from made_bench.config.catalogue import choices
from made_bench.config.overrides import Overrides
from made_bench.config.recipes import grid_points, layer
from made_bench.config.schema import require_known
from made_bench.errors import UserError
from made_bench.runs.jobs import Job
from made_bench.runs.runner import Outcome

Trial = tuple[Job, Outcome]


def candidates(typed: Overrides, config_dir: Path | None, default: str = "") -> list[Overrides]:
    """The points of the sweep config that is named, or of `default`. What was typed beats them."""
    if "rerun" in typed:
        raise UserError(
            "candidates cannot rerun, since that would drop a run's test score: use train"
        )
    named, typed = "sweep" in typed, dict(typed)
    if not (name := typed.pop("sweep", default)) or "model" not in typed:
        return [typed]
    require_known("sweep", str(name), choices("sweep", config_dir))
    require_known("model", str(typed["model"]), choices("model", config_dir))
    points = grid_points(name, typed["model"], typed.get("dataset"), config_dir)
    if named and not points:
        raise UserError(
            f"sweep={name} has no grid for {typed['model']}: give values, as optimizer.lr=1,2"
        )
    # A preset would leak the last search's winner into the keys that a point leaves out.
    typed["preset"] = typed.get("preset", False)
    if typed.get("dataset") == "file" and name in choices("sweep"):
        typed = {"recipe": "paper"} | typed  # which our grids vary
    return [typed | layer(point, typed) for point in points or [{}]]


def distinct(points: list[Overrides]) -> list[Overrides]:
    return list({repr(sorted(point.items())): point for point in points}.values())


def ranked(trials: list[Trial]) -> list[Trial]:
    """The best in validation first."""
    return sorted(trials, key=lambda trial: (trial[1].result["valid_nll"], trial[0].command))
