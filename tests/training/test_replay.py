"""Updates that a GPU replays train as those that it runs one by one."""

import pandas as pd
import pytest
import torch

from made_bench.training import replay
from tests.helpers import clinic, run_folders

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")

DIGITS, TABLE = "dataset=digits", "dataset=file dataset.path=clinic.csv"


@pytest.mark.parametrize(
    "words",
    [
        f"{DIGITS} model=made",
        f"{DIGITS} model=made model.masks=3 model.conditioning=true optimizer=adagrad",
        f"{DIGITS} model=nade optimizer.decrease=0.1",
        f"{DIGITS} model=deep_nade model.hidden=[9,9] model.pretrain_epochs=1 model.orderings=1",
        f"{DIGITS} model=conv_deep_nade model.hidden=[4] model.orderings=1",
        f"{TABLE} model=deep_nade model.orderings=1",
        f"{TABLE} model=made_sampling",
        f"{TABLE} model=rnade recipe=paper optimizer.lr=0.001",
    ],
)
def test_replayed_updates_give_the_same_curve(cli, monkeypatch, words):
    clinic().to_csv("clinic.csv", index=False)
    replays, real = [], torch.cuda.CUDAGraph.replay
    monkeypatch.setattr(torch.cuda.CUDAGraph, "replay", lambda graph: replays.append(real(graph)))
    command = f"train {words} trainer.max_epochs=3 trainer.updates_per_epoch=7 device=cuda"
    cli(f"{command} results_dir=replayed").ok()
    count = len(replays)
    monkeypatch.setattr(replay, "MAX_PERIOD", 0)
    cli(f"{command} results_dir=plain").ok()
    assert len(replays) == count > 0
    curves = (pd.read_csv(run_folders(name)[0] / "curve.csv") for name in ("replayed", "plain"))
    pd.testing.assert_frame_equal(*(curve.drop(columns="seconds") for curve in curves), rtol=1e-3)
