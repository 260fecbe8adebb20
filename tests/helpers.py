import hashlib
import json
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from PIL import Image

from made_bench.config import overrides
from made_bench.config.compose import compose, dataset_of
from made_bench.config.models import build_model, check_model
from made_bench.data.formats import write_cache
from made_bench.data.loading import load_data

ROOT = Path(__file__).resolve().parents[1]
COMMAND = [sys.executable, "-m", "made_bench"]
QUICK = "model.hidden=[8] trainer.max_epochs=3 trainer.updates_per_epoch=4"
FLIP = 0.1


class Finished(NamedTuple):
    code: int
    out: str
    err: str

    def ok(self):
        assert self.code == 0, self.err
        return self.out

    def refusal(self):
        """The message of a command that failed as bad input should."""
        lines = [line for line in self.err.splitlines() if ": epoch " not in line]
        assert self.code == 1
        assert lines[0].startswith("error: ")
        assert len(lines) <= 2
        return "\n".join(lines)


def correlated_bits(rows, dims):
    """A Markov chain: each bit repeats the one before, but for a flip."""
    flips = np.random.default_rng(0).random((rows, dims)) < [0.5] + [FLIP] * (dims - 1)
    return (flips.cumsum(1) % 2).astype(np.uint8)


def save_splits(path, rows):
    train, valid, test = np.split(rows, [len(rows) * 3 // 5, len(rows) * 4 // 5])
    np.savez(path, train=train, valid=valid, test=test)


def builder(words):
    """What builds the model that `model=WORDS` names, with the keys' `model.` left out."""
    name, *keys = words.split()
    typed = overrides.single(overrides.parse([f"model={name}", *(f"model.{k}" for k in keys)]))
    settings = check_model(name, compose(typed)["model"])
    return lambda domain: build_model(settings, domain)


def scrambled(words, domain, spread=1.0, seed=0):
    torch.manual_seed(seed)
    model = builder(words)(domain).double()
    for parameter in model.parameters():
        parameter.data.normal_(0, spread)
    return model


def all_rows(dims):
    return torch.cartesian_prod(*[torch.tensor([0.0, 1.0])] * dims).double().view(-1, dims)


def run_folders(results="results"):
    return sorted(Path(results).glob("runs/*"))


def results_in(results="results"):
    paths = sorted(Path(results).glob("runs/*/result.json"))
    return [json.loads(path.read_text()) for path in paths]


def trained_state(results):
    """All that must repeat exactly: the weights, the test scores and the losses of each epoch."""
    (folder,) = run_folders(results)
    curve = [line.rsplit(",", 1)[0] for line in (folder / "curve.csv").read_text().splitlines()]
    scores = [path.read_bytes() for path in folder.glob("*.npy")]
    return (folder / "weights.safetensors").read_bytes(), scores, curve


def clinic(rows=300, seed=0):
    """A table with a column of each kind, in which weight follows from the ward and the sex."""
    random = np.random.default_rng(seed)
    ward, male = random.integers(3, size=rows), random.random(rows) < 0.5
    return pd.DataFrame(
        {
            "id": [f"P{number:04}" for number in range(rows)],
            "ward": np.array(["East", "None", "West wing"])[ward],
            "male": np.where(male, "Yes", "No"),
            "visits": random.poisson(12, rows),
            "weight": (50 + 20 * ward + 6 * male + random.normal(size=rows)).round(1),
        }
    )


def load_table(path, *words):
    typed = overrides.single(overrides.parse(["dataset=file", f"dataset.path={path}", *words]))
    return load_data(dataset_of(typed), None)


def save_rows(name, rows):
    """Stands in for a ten-fold set in the data folder."""
    write_cache(Path("data", f"{name}.h5"), ["rows"], [rows])


def save_images(folder="data"):
    """Stands in for BSDS300: image n of each split is flat, but for a stripe of height n.

    Gives the word that accepts its checksums.
    """
    checksums = []
    for split, heights in (("train", range(10, 110, 10)), ("test", [150, 200])):
        (images := Path(folder, "BSDS300/images", split)).mkdir(parents=True)
        for height in heights:
            pixels = np.zeros((8, 16), np.uint8)
            pixels[:4] = height
            Image.fromarray(pixels).save(images / f"{height}.jpg", quality=100)
        joined = b"".join(path.read_bytes() for path in sorted(images.iterdir()))
        checksums.append(f"{split}:'sha256:{hashlib.sha256(joined).hexdigest()}'")
    return f"dataset.checksums={{{','.join(checksums)}}}"
