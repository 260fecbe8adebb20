import os

import numpy as np
import pytest
import torch
from hypothesis import settings

from made_bench.cli import main
from tests.helpers import Finished, correlated_bits, save_splits

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")
torch.set_num_threads(1)


@pytest.fixture(autouse=True)
def _sandbox(request, tmp_path, monkeypatch):
    """Each test works in an empty folder, and none can reach a data set's real address."""
    monkeypatch.setenv("MADE_BENCH_MIRROR", (tmp_path / "no-mirror").as_uri())
    if request.node.get_closest_marker("real_data"):
        monkeypatch.setenv("MADE_BENCH_DATA", os.path.abspath(os.environ["MADE_BENCH_DATA"]))
    else:
        monkeypatch.setenv("MADE_BENCH_DATA", str(tmp_path / "data"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cli(capsys):
    def run(line, *words):
        capsys.readouterr()
        code = main([*line.split(), *map(str, words)])
        return Finished(code, *capsys.readouterr())

    return run


@pytest.fixture
def bits():
    """The words for a small binary file."""
    save_splits("bits.npz", correlated_bits(500, 6))
    return "dataset=file dataset.path=bits.npz recipe=paper"


@pytest.fixture
def reals():
    rows = np.random.default_rng(0).normal(size=(500, 3)).cumsum(1) * [1, 10, 100] + 5
    save_splits("reals.npz", rows)
    return "dataset=file dataset.path=reals.npz recipe=paper"
