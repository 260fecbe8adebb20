"""`make verify`: train cells from scratch with seed 0, and print each beside its committed row."""

import argparse
import sys
import tempfile

from made_bench.errors import UserError, describe
from made_bench.runs.folder import Row
from made_bench.runs.jobs import Planner
from made_bench.runs.runner import run
from scripts.publish import read_rows

QUICK = ["chow_liu/adult", "mob/mushrooms", "fvsbn/dna", "made/adult", "nade/nips"]


def agrees(ours: float, committed: float) -> bool:
    """Another processor rounds differently, and training then takes another path."""
    return abs(ours - committed) <= min(0.01 * committed, 1.0)


def _retrain(row: Row) -> Row:
    with tempfile.TemporaryDirectory() as results:
        planner = Planner(None)
        cell = {key: row[key] for key in ("model", "dataset", "recipe", "seed")}
        job = planner.plan(cell | {"results_dir": results, "threads": row["hardware"]["threads"]})
        return run(job, planner.data(job.settings.dataset, job.environment)).result


def verify(cells: list[str]) -> bool:
    rows = {
        f"{row['model']}/{row['dataset']}{suffix}": row
        for section, suffix in (("binary_uci", ""), ("tuned", "/tuned"))
        for row in read_rows(section)
        if row["seed"] == 0
    }
    if unknown := [cell for cell in cells if cell not in rows]:
        raise UserError(
            f"no committed row for {unknown[0]}. Name a cell as made/dna or made/dna/tuned"
        )
    verdicts = []
    for cell in cells:
        result, committed = _retrain(rows[cell]), rows[cell]["test_nll"]
        verdicts.append(agrees(ours := result["test_nll"], committed))
        verdict = f"{'close' if verdicts[-1] else 'DIFFERENT'}, by {ours - committed:+.1e}"
        verdict = "identical" if ours == committed else verdict
        data = (
            ""
            if result["data_hash"] == rows[cell]["data_hash"]
            else ", on another copy of the data"
        )
        print(f"{cell:<26} now {ours:9.4f}   committed {committed:9.4f}   {verdict}{data}")
    return all(verdicts)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cells", nargs="*", default=QUICK, metavar="MODEL/DATASET")
    try:
        sys.exit(0 if verify(parser.parse_args().cells) else 1)
    except (UserError, OSError) as error:
        sys.exit(f"error: {describe(error)}")
