"""The commands on a user's table, small and large, and scoring beside its bare parts."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import torch

import made_bench
from made_bench.tabular.writing import write_frames
from scripts.bench.commands import HEADER, measure

MILLION = 1_000_000


def _bits(rows: int) -> pd.DataFrame:
    flips = np.random.default_rng(0).random((rows, 100), np.float32) < 0.2
    return pd.DataFrame(flips.cumsum(1, np.uint8) % 2).add_prefix("x")


def _mixed(rows: int) -> pd.DataFrame:
    """An identifier, 10 real columns and 10 of five labels. In three, a tenth is missing."""
    random = np.random.default_rng(0)
    walk = random.normal(size=(20, rows)).cumsum(0)
    labels = np.array(["north", "south", "east", "west", "centre"])[walk[10:].astype(int) % 5]
    columns = [*walk[:10].round(2), *labels]
    table = pd.DataFrame({"id": range(rows)} | {f"x{i}": x for i, x in enumerate(columns)})
    return table.mask((random.random(table.shape) < 0.1) & (np.arange(21) % 7 == 1))


def _saved(table: pd.DataFrame, path: Path) -> Path:
    write_frames(iter([table]), path)
    return path


def _bare(run: Path, path: Path) -> float:
    """`read_csv`, then one call of the model."""
    model = made_bench.load(run).model
    model.score(torch.zeros(1, 100))
    started = time.perf_counter()
    model.score(torch.from_numpy(pd.read_csv(path).to_numpy(np.float32, copy=True)))
    return time.perf_counter() - started


def lines(threads: int) -> Iterator[str]:
    yield HEADER
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)

        def line(title: str, words: str) -> str:
            return f"| {title} | {measure([*words.split(), f'threads={threads}'])} |"

        def train(path: Path, words: str = "") -> str:
            return f"train dataset=file dataset.path={path} results_dir={path}.results {words}"

        for rows in (1000, 100_000):
            path, size = _saved(_mixed(rows), scratch / f"{rows}.csv"), f"{rows:,} x 20 mixed"
            yield line(f"`train`, {size}", train(path))
            (run,), output = scratch.glob(f"{path.name}.results/runs/*"), f"-o {scratch}/out.csv"
            yield line(f"`score`, {size}", f"score {run} {path} {output}")
            yield line(f"`impute`, {size}", f"impute {run} {path} {output}")
            yield line(f"`sample`, {size}", f"sample {run} -n {rows} {output}")

        path = _saved(_bits(MILLION), scratch / "bits.csv")
        one_epoch = train(path, "model=made trainer.max_epochs=1 trials=0 trainer.members=null")
        yield line("`train model=made`, one epoch, 1,000,000 x 100 bits", one_epoch)
        (run,) = scratch.glob(f"{path.name}.results/runs/*")
        yield line("`sample`, 1,000,000 x 100 bits", f"sample {run} -n {MILLION} {output}")
        for rows in (1000, MILLION // 10, MILLION):
            path = _saved(_bits(rows), path)
            yield line(f"`score`, {rows:,} x 100 bits", f"score {run} {path} {output}")
        seconds = _bare(run, path)
        yield f"| `read_csv` and the model alone, after start-up, on the last | {seconds:.2f} | |"
