"""The rows that the benchmark runs on."""

import os
from pathlib import Path

import torch

from made_bench.config.compose import compose, dataset_of, environment_of
from made_bench.data.loading import load_data
from scripts.bench.cases import Splits

# Rows of train and of valid. A rival's epoch on all of mnist would take minutes.
MOST_ROWS = 5000, 1500
MOST_WIDE_ROWS = 1000, 200
SYNTHETIC = {"dense": (100, 0.5), "ones": (100, 0.95), "wide": (2000, 0.1)}  # D, share of ones
FILES = ("nltcs", "baudio")  # no named sets: they are read from $MADE_BENCH_DATA, if there


def is_available(name: str) -> bool:
    return name not in FILES or _path(name).exists()


def _path(name: str) -> Path:
    return Path(os.environ.get("MADE_BENCH_DATA", ""), f"{name}.h5")


def splits_of(name: str) -> Splits:
    generator = torch.Generator().manual_seed(0)
    if name in SYNTHETIC:
        dims, share = SYNTHETIC[name]
        rows, valid = ((torch.rand(n, dims, generator=generator) < share).byte() for n in MOST_ROWS)
    elif name == "patches":  # the shape of BSDS300's; the time does not depend on real values
        rows, valid = (torch.randn(n, 63, generator=generator) for n in MOST_WIDE_ROWS)
    else:
        file = {"dataset": "file", "dataset.path": str(_path(name))}
        dataset = dataset_of(file if name in FILES else {"dataset": name})
        data = load_data(dataset, environment_of(compose({})))
        rows, valid = torch.from_numpy(data.train), torch.from_numpy(data.valid)
    most = MOST_WIDE_ROWS if rows.shape[1] > 500 else MOST_ROWS
    return rows[: most[0]], valid[: most[1]]
