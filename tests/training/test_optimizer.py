from functools import partial

import pytest
import torch
from torch import optim

from made_bench import Domain
from made_bench.config import overrides
from made_bench.config.compose import compose
from made_bench.config.schema import check_training
from made_bench.training.optimizer import Optimizer
from tests.helpers import all_rows, scrambled


def optimizer_for(model, words, epochs=4, updates=5):
    config = compose(overrides.single(overrides.parse(f"{words} trainer.max_epochs=4".split())))
    return Optimizer(
        model, check_training(config["optimizer"], config["trainer"])[0], epochs, updates
    )


@pytest.mark.parametrize(
    ("words", "reference"),
    [
        ("optimizer=sgd", partial(optim.SGD, lr=0.01, momentum=0.9)),
        (
            "optimizer=sgd optimizer.nesterov=true",
            partial(optim.SGD, lr=0.01, momentum=0.9, nesterov=True),
        ),
        ("optimizer=adadelta", partial(optim.Adadelta, rho=0.95, eps=1e-7)),
        ("optimizer=adam", optim.Adam),
        # Epsilon inside the square root is a starting value of the sum.
        ("optimizer=adagrad", partial(optim.Adagrad, eps=0, initial_accumulator_value=1e-6)),
    ],
)
def test_rules_match_torch_optim(words, reference):
    ours, theirs = (scrambled("nade hidden=[5]", Domain(4, True)) for _ in range(2))
    optimizer, other = optimizer_for(ours, words), reference(theirs.parameters())
    for step in range(6):
        optimizer.step(ours.loss(all_rows(4), step), step)
        other.zero_grad()
        theirs.loss(all_rows(4), step).backward()
        other.step()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict(), rtol=0, atol=1e-10)


@pytest.mark.parametrize(
    ("words", "rates"),
    [("constant", [1, 1]), ("linear", [1, 0.25]), ("inverse optimizer.decrease=0.1", [1, 0.4])],
)
def test_schedules(words, rates):
    model = scrambled("fvsbn", Domain(2, True))
    optimizer = optimizer_for(model, f"optimizer=sgd optimizer.lr=1 optimizer.schedule={words}")
    assert [optimizer.rate(0), optimizer.rate(15)] == pytest.approx(rates)


def test_nades_weight_decay_reaches_only_its_input_weights():
    model = scrambled("nade hidden=[5]", Domain(4, True))
    wanted = {name: value.clone() for name, value in model.state_dict().items()}
    wanted["W"] *= 0.98
    optimizer = optimizer_for(model, "optimizer=sgd optimizer.weight_decay=2")
    optimizer.step(0 * model.loss(all_rows(4), 0), 0)
    torch.testing.assert_close(dict(model.state_dict()), wanted)


@pytest.mark.parametrize("clip", [0.01, 1000.0])
def test_clipping_shortens_only_a_gradient_that_is_too_long(clip):
    ours, theirs = (scrambled("nade hidden=[5]", Domain(4, True)) for _ in range(2))
    optimizer = optimizer_for(ours, f"optimizer=sgd optimizer.lr=1 optimizer.clip={clip}")
    optimizer.step(ours.loss(all_rows(4), 0), 0)
    theirs.loss(all_rows(4), 0).backward()
    torch.nn.utils.clip_grad_norm_(theirs.parameters(), clip)
    torch.optim.SGD(theirs.parameters(), lr=1).step()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict())


def test_a_fading_l1_penalty_is_the_gradient_of_its_logarithm():
    model = scrambled("nade hidden=[5]", Domain(4, True))
    start = model.W.detach().clone().requires_grad_()
    (2 * 0.3 * (start.abs() / 0.3).log1p()).sum().backward()
    optimizer = optimizer_for(model, "optimizer=sgd optimizer.l1=2 optimizer.l1_scale=0.3")
    optimizer.step(0 * model.loss(all_rows(4), 0), 0)
    torch.testing.assert_close(model.W, start - 0.01 * start.grad)


def test_muon_matches_torchs_on_matrices_and_is_adam_elsewhere():
    ours, theirs = (scrambled("deep_nade hidden=[12,10]", Domain(5, True)) for _ in range(2))
    before = [p.detach().clone() for p in ours.parameters()]
    matrices = [layer.weight for layer in theirs.layers]
    rest = [p for p in theirs.parameters() if all(p is not matrix for matrix in matrices)]
    keys = {"momentum": 0.9, "weight_decay": 0, "adjust_lr_fn": "match_rms_adamw"}
    others, optimizer = (
        [optim.Muon(matrices, lr=0.001, **keys), optim.Adam(rest)],
        optimizer_for(ours, "optimizer=muon"),
    )
    for step in range(3):
        torch.manual_seed(step)
        optimizer.step(ours.loss(all_rows(5), step), step)
        torch.manual_seed(step)
        theirs.zero_grad()
        theirs.loss(all_rows(5), step).backward()
        for other in others:
            other.step()
    for start, found, wanted in zip(before, ours.parameters(), theirs.parameters(), strict=True):
        assert (found - wanted).norm() < 0.1 * (wanted - start).norm()  # torch's is in bfloat16
