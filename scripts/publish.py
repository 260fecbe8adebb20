"""Turn finished runs into what the repository keeps.

    python -m scripts.publish trials    # results/*trials.csv, and the UCI cells' presets
    python -m scripts.publish rows      # results/rows/*.jsonl

Both add to what is there. Only runs of the tables' models and data sets are taken.
"""

import argparse
import csv
import io
import json
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from statistics import fmean

import numpy as np
import yaml

from made_bench.config import overrides
from made_bench.config.catalogue import CONFIGS
from made_bench.config.schema import differences
from made_bench.files import write_atomically
from made_bench.report.cells import fill, group_seeds
from made_bench.report.published import paper_tables
from made_bench.report.rows import Curve, curve_of, scores_in
from made_bench.runs.folder import Row, RunFolder
from made_bench.runs.jobs import Planner, training_values

TRIALS = {
    "binary_uci": Path("results/trials.csv"),
    "images": Path("results/image_trials.csv"),
    "tuned": Path("results/tuned_trials.csv"),
}
PRESETS = {"paper": "binary_uci", "tuned": "tuned"}  # the section whose trials choose a recipe's
SECTIONS, ROWS = [*TRIALS, "real_uci", "patches"], Path("results/rows")
TRIAL_KEYS = ("model", "dataset", "settings", "seed")
CURVE_POINTS = 30


def _runs(results: Path, sections: list[str] = SECTIONS) -> Iterator[tuple[Row, RunFolder]]:
    tables = [table for table in paper_tables() if table.section in sections]
    cells = {(row.model, name) for t in tables for row in t.rows for name in t.datasets}
    for path in sorted(results.glob("runs/*/result.json")):
        folder = RunFolder(path.parent)
        run = folder.read_result()
        ours = run["data_published"] and not run["outside_model"]
        if ours and (run["model"], run["dataset"]) in cells:
            yield run, folder


@cache
def _recipe(recipe: str, model: str, dataset: str) -> overrides.Overrides:
    job = Planner(None).plan(
        {"model": model, "dataset": dataset, "recipe": recipe, "preset": False}
    )
    return training_values(job.settings)


def _lines(path: Path) -> list[str]:
    return path.read_text().splitlines() if path.exists() else []


def read_trials(section: str = "binary_uci") -> list[Row]:
    return list(csv.DictReader(_lines(TRIALS[section])))


def read_rows(section: str = "binary_uci") -> list[Row]:
    return list(map(json.loads, _lines(ROWS / f"{section}.jsonl")))


def winners(trials: list[Row]) -> dict[str, dict[str, overrides.Overrides]]:
    """By model and data set: of the settings with the most seeds, the best in mean validation."""
    losses: dict[tuple[str, str, str], list[float]] = defaultdict(list)
    for trial in trials:
        losses[trial["model"], trial["dataset"], trial["settings"]].append(
            float(trial["valid_nll"])
        )
    presets: dict[str, dict[str, overrides.Overrides]] = defaultdict(dict)
    for model, dataset, words in sorted(
        losses, key=lambda k: (-len(losses[k]), fmean(losses[k]), k)
    ):
        presets[model].setdefault(dataset, overrides.single(overrides.parse(words.split())))
    return presets


def _record_trials(results: Path, section: str) -> None:
    trials, recipe = read_trials(section), "tuned" if section == "tuned" else "paper"
    for run in (run for run, _ in _runs(results, [section]) if run["recipe"] == recipe):
        usual = _recipe(recipe, run["model"], run["dataset"])
        words = overrides.as_words(differences(run["settings"], usual))
        figures = {"valid_nll": f"{run['valid_nll']:.5f}", "commit": (run["commit"] or "")[:10]}
        trials.append(run | figures | {"settings": words})
    latest = {tuple(str(trial[key]) for key in TRIAL_KEYS): trial for trial in trials}
    file = io.StringIO()
    columns = [*TRIAL_KEYS, "valid_nll", "epochs", "best_epoch", "train_seconds", "commit"]
    writer = csv.DictWriter(file, columns, extrasaction="ignore", lineterminator="\n")
    writer.writeheader()
    writer.writerows(latest[key] for key in sorted(latest))
    write_atomically(TRIALS[section], file.getvalue())


def publish_trials(results: Path) -> None:
    """On images one model has several rows, so those choices are written into the recipe."""
    for section in TRIALS:
        _record_trials(results, section)
    for recipe, section in PRESETS.items():
        header = f"# Chosen on validation from {TRIALS[section]} by scripts/publish.py.\n"
        for model, presets in winners(read_trials(section)).items():
            text = yaml.safe_dump(presets, default_flow_style=None, width=100)
            write_atomically(CONFIGS / "preset" / recipe / f"{model}.yaml", header + text)


def _thinned(curve: Curve) -> Curve:
    """Points evenly spaced in log(epoch), and the best one."""
    kept = {round(epoch) for epoch in np.geomspace(1, len(curve), CURVE_POINTS)}
    kept.add(min(curve, key=lambda point: point[1])[0])
    return [(epoch, round(loss, 3)) for epoch, loss in curve if epoch in kept]


def publish_rows(results: Path) -> None:
    """Each file keeps the runs that fill a cell of its tables, so those of old presets go."""
    rows = {row["run"]: row for section in SECTIONS for row in read_rows(section)}
    for run, folder in _runs(results):
        if run["test_nll"] is not None:
            curve = _thinned(curve_of(folder)) if run["seed"] == 0 else []
            rows[run["run"]] = run | {"curve": curve}
    for path in results.glob("folds/*.json"):
        rows[path.stem] = json.loads(path.read_text())
    groups = group_seeds([score for row in rows.values() for score in scores_in(row, row["run"])])
    for section in SECTIONS:
        tables = [fill(table, groups) for table in paper_tables() if table.section == section]
        used = {score.run for table in tables for group in table.groups for score in group.seeds}
        lines = [json.dumps(rows[name], separators=(",", ":")) + "\n" for name in sorted(used)]
        write_atomically(ROWS / f"{section}.jsonl", "".join(lines))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("what", choices=["trials", "rows"])
    parser.add_argument("results_dir", nargs="?", type=Path, default=Path("results"))
    arguments = parser.parse_args()
    (publish_trials if arguments.what == "trials" else publish_rows)(arguments.results_dir)
