"""Turn finished runs into what the repository keeps.

    python -m scripts.publish trials    # results/trials.csv, and each cell's winner as its preset
    python -m scripts.publish rows      # results/rows/binary_uci.jsonl

Both add to what is there. Only the binary UCI sets under `recipe=paper` are taken.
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
from made_bench.config.schema import Settings
from made_bench.files import write_atomically
from made_bench.report.published import paper_tables
from made_bench.report.rows import Curve, curve_of
from made_bench.runs.folder import Row, RunFolder
from made_bench.runs.jobs import Planner, settings_hash, training_values

TRIALS, ROWS = Path("results/trials.csv"), Path("results/rows/binary_uci.jsonl")
TRIAL_KEYS = ("model", "dataset", "settings", "seed")
CURVE_POINTS = 30


def _runs(results: Path) -> Iterator[tuple[Row, RunFolder]]:
    cells = {
        (row.model, name) for table in paper_tables() for row in table.rows for name in row.nll
    }
    for path in sorted(results.glob("runs/*/result.json")):
        folder = RunFolder(path.parent)
        run = folder.read_result()
        as_published = run["data_published"] and run["recipe"] == "paper"
        if (run["model"], run["dataset"]) in cells and as_published and not run["outside_model"]:
            yield run, folder


@cache
def _settings(model: str, dataset: str, *, preset: bool) -> Settings:
    return Planner(None).plan({"model": model, "dataset": dataset, "preset": preset}).settings


def read_trials() -> list[Row]:
    return list(csv.DictReader(TRIALS.read_text().splitlines())) if TRIALS.exists() else []


def read_rows() -> list[Row]:
    return list(map(json.loads, ROWS.read_text().splitlines())) if ROWS.exists() else []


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


def publish_trials(results: Path) -> None:
    trials = read_trials()
    for run, _ in _runs(results):
        recipe = training_values(_settings(run["model"], run["dataset"], preset=False))
        words = overrides.as_words({k: v for k, v in run["settings"].items() if recipe.get(k) != v})
        figures = {"valid_nll": f"{run['valid_nll']:.5f}", "commit": (run["commit"] or "")[:10]}
        trials.append(run | figures | {"settings": words})
    latest = {tuple(str(trial[key]) for key in TRIAL_KEYS): trial for trial in trials}
    file = io.StringIO()
    columns = [*TRIAL_KEYS, "valid_nll", "epochs", "best_epoch", "train_seconds", "commit"]
    writer = csv.DictWriter(file, columns, extrasaction="ignore", lineterminator="\n")
    writer.writeheader()
    writer.writerows(latest[key] for key in sorted(latest))
    write_atomically(TRIALS, file.getvalue())
    for model, presets in winners(list(latest.values())).items():
        header = f"# Chosen on validation from {TRIALS} by scripts/publish.py.\n"
        text = yaml.safe_dump(presets, default_flow_style=None, width=100)
        write_atomically(CONFIGS / "preset" / "paper" / f"{model}.yaml", header + text)


def _thinned(curve: Curve) -> Curve:
    """Points evenly spaced in log(epoch), and the best one."""
    kept = {round(epoch) for epoch in np.geomspace(1, len(curve), CURVE_POINTS)}
    kept.add(min(curve, key=lambda point: point[1])[0])
    return [(epoch, round(loss, 3)) for epoch, loss in curve if epoch in kept]


def publish_rows(results: Path) -> None:
    """Rows of settings that are no longer their cell's preset are dropped."""
    rows = read_rows()
    for run, folder in _runs(results):
        if run["test_nll"] is not None and not run["changes"]:
            rows.append(run | {"curve": _thinned(curve_of(folder)) if run["seed"] == 0 else []})
    current = {
        (row["model"], row["dataset"], row["seed"]): json.dumps(row, separators=(",", ":")) + "\n"
        for row in rows
        if row["settings_hash"]
        == settings_hash(_settings(row["model"], row["dataset"], preset=True))
    }
    write_atomically(ROWS, "".join(current[key] for key in sorted(current)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("what", choices=["trials", "rows"])
    parser.add_argument("results_dir", nargs="?", type=Path, default=Path("results"))
    arguments = parser.parse_args()
    (publish_trials if arguments.what == "trials" else publish_rows)(arguments.results_dir)
