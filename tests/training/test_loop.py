import math
from pathlib import Path

import numpy as np
import pytest
import torch
from torch import nn

from made_bench import Domain, Model, UserError
from made_bench.config.schema import SgdConfig, TrainerConfig
from made_bench.training.checkpoint import Checkpoint
from made_bench.training.loop import train
from tests.helpers import FLIP, QUICK, correlated_bits, results_in, save_splits


class Scripted(Model):
    """Its weight rises by one an update, and its validation losses are given."""

    def __init__(self, losses):
        super().__init__(Domain(1, True))
        self.weight, self.losses, self.seen = nn.Parameter(torch.zeros(1)), losses, []

    def log_prob(self, x):
        self.seen.append(x[:, 0].tolist())
        return self.weight.expand(len(x))

    def sample(self, n, generator):
        raise NotImplementedError

    def validation_loss(self, rows):
        return self.losses[round(self.weight.item()) - 1]


def run(model, rows=1, batch_size=1, max_epochs=None, patience=None, average=None, tolerance=0.0):
    x = torch.arange(rows, dtype=torch.uint8)[:, None]
    return train(
        model,
        x,
        x,
        trainer=TrainerConfig(
            batch_size, None, max_epochs, patience, tolerance, average, None, False
        ),
        rule=SgdConfig("sgd", 1.0, "constant", 0.0, 0.0, 0.0, None, None, 0.0, False, 0),
        seed=0,
        checkpoint=Checkpoint(Path("checkpoint.pt"), 0),
        label="scripted",
        bar=False,
    )


def test_training_stops_after_the_patience_and_keeps_the_best_weights():
    model = Scripted([5, 4, 6, 3, 3, 7, 8, 1])
    assert len(run(model, patience=3)) == 7
    assert model.weight.item() == 4


def test_gains_within_the_tolerance_stop_training_but_are_kept():
    model = Scripted([5, 4, 3.7, 3.4, 3.3, 3.2, 1])
    assert len(run(model, patience=2, tolerance=0.5)) == 5
    assert model.weight.item() == 5


def test_patience_and_the_best_weights_survive_a_resume():
    with pytest.raises(IndexError):
        run(Scripted([5, 3, 6, 7]), patience=3)
    model = Scripted([None] * 4 + [8, 1])
    assert len(run(model, patience=3)) == 5
    assert model.weight.item() == 2


def test_the_moving_average_is_validated_and_kept_but_not_trained_on():
    model, average = Scripted([5, 4, 3, 2, 1]), 0.0
    run(model, max_epochs=5, average=0.2)
    for step in range(5):
        decay = min(0.2, (1 + step) / (10 + step))
        average = decay * average + (1 - decay) * (step + 1)
    assert model.weight.item() == pytest.approx(average)


def test_a_nan_names_its_epoch():
    with pytest.raises(UserError, match="epoch 3"):
        run(Scripted([5, 4, math.nan]), patience=5)


def test_each_epoch_visits_every_row_once_in_a_new_order():
    model = Scripted([1] * 6)
    run(model, rows=21, batch_size=10, max_epochs=2)
    assert list(map(len, model.seen)) == [10, 10, 1] * 2
    first, second = np.concatenate(model.seen).reshape(2, 21).tolist()
    assert sorted(first) == sorted(second) == list(range(21))
    assert first != second


ADAM = "optimizer=adam optimizer.lr=0.01 trainer.max_epochs=30 trainer.updates_per_epoch=30"


@pytest.mark.parametrize(
    "words",
    [
        f"made model.hidden=[32] {ADAM}",
        f"made_sampling model.hidden=[64] model.masks=4 {ADAM}",
        f"nade model.hidden=[16] {ADAM}",
        f"deep_nade model.hidden=[32] {ADAM}",
        f"deep_nade model.hidden=[32,32] model.pretrain_epochs=2 {ADAM}",
        "fvsbn",
        "mob",
        "chow_liu",
    ],
)
def test_every_model_nears_the_entropy_of_a_known_source(cli, words):
    rows = correlated_bits(5000, 4)
    save_splits("chain.npz", rows)
    flipped = np.diff(rows[4000:].astype(int)) != 0
    true_nll = math.log(2) - np.log(np.where(flipped, FLIP, 1 - FLIP)).sum(1).mean()
    cli(f"train dataset=file dataset.path=chain.npz model={words}").ok()
    assert results_in()[0]["test_nll"] == pytest.approx(true_nll, abs=0.05)


@pytest.mark.parametrize(
    "words", [f"rnade {ADAM}", f"deep_nade model.components=2 {ADAM}", "gaussian"]
)
def test_real_models_near_the_entropy_in_the_files_own_units(cli, words):
    steps = np.random.default_rng(0).normal(size=(5000, 3))
    save_splits("walk.npz", steps.cumsum(1) * [1, 10, 100] + 7)
    true_nll = (steps[4000:] ** 2).sum(1).mean() / 2 + 1.5 * math.log(2 * math.pi) + math.log(1000)
    cli(f"train dataset=file dataset.path=walk.npz model={words}").ok()
    assert results_in()[0]["test_nll"] == pytest.approx(true_nll, abs=0.1)


@pytest.mark.parametrize("dims", [1, 2, 3])
def test_tiny_widths_a_constant_column_and_a_last_batch_of_one(cli, dims):
    rows = correlated_bits(169, dims)  # 101 of them train
    rows[:, 2:] = 0
    save_splits("tiny.npz", rows)
    data = "train -m dataset=file dataset.path=tiny.npz"
    cli(f"{data} model=made,nade,deep_nade {QUICK} trainer.updates_per_epoch=null").ok()
    cli(f"{data} model=fvsbn,mob,chow_liu trainer.max_epochs=2").ok()
    assert [0 < result["test_nll"] < 4 for result in results_in()] == [True] * 6
