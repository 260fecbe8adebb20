"""Whole commands as users run them: seconds and peak memory, start-up included."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from scripts.publish import read_rows

HEADER = "| `made-bench ...` | seconds | peak MB |\n|---|--:|--:|"
RUNS = 2000
ONE_EPOCH = "trainer.max_epochs=1 threads=1"
SWEEP = "train -m model=nade dataset=adult seed=0,1 trainer.max_epochs=600 trainer.patience=null"


# Run by a fresh interpreter, since a child's peak memory starts from its parent's.
MEASURE = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], capture_output=True, check=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(f"{time.perf_counter() - started:.2f} | {peak / 1024:.0f}", end="")
"""


def measure(words: list[str]) -> str:
    command = [sys.executable, "-m", "made_bench", *words]
    return subprocess.check_output([sys.executable, "-c", MEASURE, *command], text=True)


def _copies_of_committed_rows(results: Path) -> None:
    rows = read_rows()
    for index in range(RUNS):
        (folder := results / "runs" / str(index)).mkdir(parents=True)
        (folder / "result.json").write_text(json.dumps(rows[index % len(rows)] | {"seed": index}))


def _random_file(path: Path, scale: int) -> str:
    random = np.random.default_rng(0)
    train, valid, test = (
        random.random((n * scale, 200), np.float32) < 0.2 for n in (20_000, 2000, 2000)
    )
    np.savez(path, train=train, valid=valid, test=test)
    return f"dataset=file dataset.path={path} recipe=paper"


def lines() -> Iterator[str]:
    yield HEADER
    with tempfile.TemporaryDirectory() as scratch:

        def line(words: str, title: str = "", results: str = "") -> str:
            folder = f"results_dir={results or tempfile.mkdtemp(dir=scratch)}"
            figures = measure([*words.split(), folder])
            return f"| {title or f'`{words}`'} | {figures} |"

        yield line("--help")
        _copies_of_committed_rows(Path(scratch, "many"))
        yield line("tables", f"`tables`, {RUNS} runs", f"{scratch}/many")
        tiny = f"train model=made dataset=digits {ONE_EPOCH}"
        line(tiny)  # fills the kernels' cache
        yield line(tiny)
        for model in ("nade", "deep_nade model.orderings=2 trainer.updates_per_epoch=50"):
            yield line(f"train model={model} dataset=mnist {ONE_EPOCH}")
        for scale in (1, 10):
            data = _random_file(Path(scratch, "random.npz"), scale)
            title = f"one epoch of `nade` on {20_000 * scale:,} x 200 random bits"
            yield line(f"train model=nade {data} {ONE_EPOCH}", title)
        for words in ("threads=1", "hydra/launcher=joblib"):
            yield line(
                f"{SWEEP} {words}", f"two runs of `nade` on adult, 600 epochs each, `{words}`"
            )
