"""Whether a ten-fold figure was bought by variances that collapse onto repeated values.

    python -m scripts.rounding [RESULTS_DIR]

Each fold's model scores its test rows again: moved at random within their rounding step, and
without those that it trained on. A collapsed model loses many nats to either.
"""

import json
import sys
from pathlib import Path

import numpy as np
import torch

from made_bench.config.compose import compose, environment_of
from made_bench.config.overrides import Overrides, as_words
from made_bench.data.encoding import Array
from made_bench.inference.fitted import Fitted
from made_bench.runs.stored_data import data_of


def step(column: Array) -> float:
    """The gap to the next distinct value, for the median row."""
    values, counts = np.unique(column, return_counts=True)
    return float(np.median(np.diff(values).repeat(counts[:-1])))


def nlls(run: Path, scoring: Overrides) -> list[float]:
    fitted = Fitted.open(run, {f"model.{key}": value for key, value in scoring.items()})
    data = data_of(fitted.folder, {}, environment_of(compose({})))
    seen, test = np.concatenate([data.train, data.valid]), data.test
    noise = np.random.RandomState(0).uniform(-0.5, 0.5, test.shape) * list(map(step, seen.T))
    known = set(map(bytes, seen))
    new = test[[bytes(row) not in known for row in test]]
    return [
        -fitted.model.score(torch.from_numpy(x)).mean().item() for x in (test, test + noise, new)
    ]


if __name__ == "__main__":
    results = Path(sys.argv[1] if sys.argv[1:] else "results")
    print("| model | data | test NLL | moved | new rows only |\n|---|---|--:|--:|--:|")
    for row in (json.loads(path.read_text()) for path in sorted(results.glob("folds/*.json"))):
        if row["scoring"].get("orderings") in ("single", "estimate"):
            continue  # these are means over orderings, not one model's scores
        runs = [results / "runs" / fold["run"] for fold in row["folds"]]
        means = np.mean([nlls(run, row["scoring"]) for run in runs], axis=0)
        model = f"{row['model']} {as_words(row['scoring'])}".strip()
        print(f"| {model} | {row['dataset']} | {' | '.join(f'{m:.2f}' for m in means)} |")
