"""The work that is timed. Each case maps "ours" and each rival to a call that gives its numbers."""

import copy
import math
from collections.abc import Callable
from contextlib import redirect_stderr
from dataclasses import replace
from functools import partial
from io import StringIO
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from made_bench.config import overrides, schema
from made_bench.config.models import build_model
from made_bench.models.base import Domain
from made_bench.models.made import UPDATE
from made_bench.runs.jobs import Planner
from made_bench.training.checkpoint import Checkpoint
from made_bench.training.loop import seed_torch, train
from scripts.bench import running_sums
from scripts.bench.plain_made import DenseMade, dense_mades, stored_degrees
from scripts.bench.plain_nade import PlainNade, orderless_outputs, pass_per_step

Contenders = dict[str, Callable[[], Tensor]]
Splits = tuple[Tensor, Tensor]  # train, valid

MIN_UPDATES = 50  # a small set is timed over several epochs


class Setup:
    """A new model with its default settings, and what the words change."""

    def __init__(self, words: str, splits: Splits, device: str) -> None:
        self.rows, self.valid = (x.to(device) for x in splits)
        binary = self.rows.dtype == torch.uint8
        stand_in = "dataset=digits" if binary else "dataset=red_wine"
        typed = overrides.single(overrides.parse([stand_in, *words.split()]))
        self.settings = Planner(None).plan(typed).settings
        seed_torch(0)
        dims = self.rows.shape[1]
        side = math.isqrt(dims)
        domain = Domain(dims, binary, image=(side, side) if side * side == dims else None)
        self.model: Any = build_model(self.settings.model, domain).to(device)
        self.model.initialise(self.rows)
        self.updates = math.ceil(len(self.rows) / self.settings.trainer.batch_size)
        self.epochs = math.ceil(MIN_UPDATES / self.updates)

    def train_ours(self) -> Tensor:
        trainer = replace(self.settings.trainer, max_epochs=self.epochs, updates_per_epoch=None)
        with redirect_stderr(StringIO()):
            curve = train(
                self.model,
                self.rows,
                self.valid,
                trainer=trainer,
                rule=self.settings.optimizer,
                seed=0,
                checkpoint=Checkpoint(Path("outputs/never-saved.pt"), math.inf),
                label="",
                bar=False,
            )
        return torch.tensor([epoch.valid_loss for epoch in curve])

    def train_plainly(
        self,
        network: nn.Module,
        splits: Splits,
        loss: Callable[[Tensor, int], Tensor],
        log_prob: Callable[[Tensor], Tensor],
    ) -> Tensor:
        """The same epochs, on float rows, with `torch.optim`."""
        (rows, valid), rule = splits, self.settings.optimizer
        optimizer: torch.optim.Optimizer
        if isinstance(rule, schema.AdadeltaConfig):
            optimizer = torch.optim.Adadelta(
                network.parameters(), rule.lr, rule.decay, rule.epsilon
            )
        else:
            assert isinstance(rule, schema.SgdConfig)
            optimizer = torch.optim.SGD(network.parameters(), rule.lr, rule.momentum, fused=True)
        losses, best = [math.inf], {}
        for epoch in range(self.epochs):
            seed_torch(0, 0, epoch + 1)
            batches = (
                torch.randperm(len(rows)).to(rows.device).split(self.settings.trainer.batch_size)
            )
            for step, batch in enumerate(batches, epoch * self.updates):
                optimizer.zero_grad()
                loss(rows[batch], step).backward()
                optimizer.step()
            with torch.no_grad():
                losses.append(-log_prob(valid).mean().item())
            if losses[-1] == min(losses):
                best = copy.deepcopy(network.state_dict())
        network.load_state_dict(best)
        return torch.tensor(losses[1:])


def nade_epoch(setup: Setup) -> Contenders:
    ordering = setup.model.ordering
    splits = setup.rows[:, ordering].float(), setup.valid[:, ordering].float()

    def rival(loop: bool) -> Callable[[], Tensor]:
        plain = PlainNade(setup.model, loop=loop)
        return lambda: setup.train_plainly(
            plain,
            splits,
            lambda x, _: -plain.log_prob(x).mean(),
            lambda x: torch.cat([plain.log_prob(rows) for rows in x.split(200)]),
        )

    # On a GPU the loop is bound by its many launches.
    rivals = {"loop": rival(True)} if setup.model.domain.binary and ordering.is_cpu else {}
    if not rivals or len(ordering) < 200:  # beyond that it is several times slower than the loop
        rivals["cumsum"] = rival(False)
    return {"ours": setup.train_ours, **rivals}


def made_epoch(setup: Setup) -> Contenders:
    model, splits = setup.model, (setup.rows.float(), setup.valid.float())
    members = steps = [stored_degrees(model, model.mask(k)) for k in range(model.valid_masks)]
    if model.masks == 1:
        splits = splits[0][:, model.mask(0).ordering], splits[1][:, model.mask(0).ordering]
    else:  # the rivals are spared the drawing of degrees
        steps = [
            stored_degrees(model, model.draw(UPDATE, k))
            for k in range(setup.epochs * setup.updates)
        ]

    def loss(dense: DenseMade, x: Tensor, step: int) -> Tensor:
        dense.use(steps[step % len(steps)])
        return functional.binary_cross_entropy_with_logits(dense(x), x, reduction="sum") / len(x)

    return {"ours": setup.train_ours} | {
        name: partial(
            setup.train_plainly,
            dense,
            splits,
            partial(loss, dense),
            partial(dense.log_prob, members=members),
        )
        for name, dense in dense_mades(model).items()
    }


def made_scoring(setup: Setup) -> Contenders:
    model, x = setup.model, setup.valid.float()
    members = [stored_degrees(model, model.mask(k)) for k in range(model.members)]
    return {"ours": partial(model.score, setup.valid)} | {
        name: torch.no_grad()(partial(dense.log_prob, x, members))
        for name, dense in dense_mades(model).items()
    }


def made_sampling(setup: Setup, n: int = 1000, *, running_sum: bool = False) -> Contenders:
    """The share of ones at each position, under the same random numbers."""
    model, mask = setup.model, setup.model.mask(0)

    @torch.no_grad()
    def draw(sample: Callable[[torch.Generator], Tensor]) -> Tensor:
        return sample(torch.Generator(setup.rows.device).manual_seed(0)).mean(0)

    degrees, mades = stored_degrees(model, mask), dense_mades(model)
    rivals = {name: partial(dense.sample, n, degrees) for name, dense in mades.items()}
    if running_sum:
        rivals = {"running sum": partial(running_sums.sample, mades["PyTorch"], n, degrees)}
    return {"ours": lambda: draw(partial(model.member_sample, n, 0))[mask.ordering]} | {
        name: partial(draw, sample) for name, sample in rivals.items()
    }


def orderless_scoring(setup: Setup) -> Contenders:
    return _beside_passes(setup.model, partial(orderless_outputs, setup.model), setup.valid)


def running_sum_scoring(setup: Setup) -> Contenders:
    model, rows = setup.model, setup.valid
    plain = partial(running_sums.log_prob, model, rows.float(), model.ordering(0).tolist())
    return {"ours": partial(model.score, rows), "running sum": torch.no_grad()(plain)}


def conv_scoring(setup: Setup) -> Contenders:
    """Our own forward pass is plain PyTorch. On a CPU, more images would take it minutes."""
    rows = setup.valid[:8] if setup.valid.is_cpu else setup.valid
    return _beside_passes(setup.model, setup.model.outputs, rows)


def _beside_passes(
    model: Any, outputs: Callable[[Tensor, Tensor], Tensor], rows: Tensor
) -> Contenders:
    plain = partial(pass_per_step, outputs, rows.float(), model.ordering(0).tolist())
    return {"ours": partial(model.score, rows), "D passes": torch.no_grad()(plain)}
