"""Training with early stopping.

An epoch's random numbers depend only on the seed and the epoch's number, and patience is read
off the learning curve. A run resumed from any epoch therefore ends exactly as an unbroken one.
"""

import math
import time
from collections.abc import Callable
from contextlib import nullcontext

import numpy as np
import torch
from torch import Tensor

from made_bench.config.schema import OptimizerConfig, TrainerConfig
from made_bench.data.encoding import Array
from made_bench.errors import Diverged
from made_bench.models.base import Model
from made_bench.training.checkpoint import Checkpoint
from made_bench.training.curve import Epoch
from made_bench.training.optimizer import Optimizer
from made_bench.training.progress import Progress


def seed_torch(*key: int) -> None:
    torch.manual_seed(int(np.random.SeedSequence([len(key), *key]).generate_state(1)[0]))


def train(
    model: Model,
    rows: Tensor,
    valid: Tensor,
    *,
    trainer: TrainerConfig,
    rule: OptimizerConfig | None,
    seed: int,
    checkpoint: Checkpoint,
    label: str,
    bar: bool,
    offset: float = 0.0,  # added to the losses that are shown
    fresh_rows: Callable[[int, int], Array] | None = None,
    target: float = -math.inf,  # the validation loss that is good enough
) -> list[Epoch]:
    """Leave `model` with its best validation weights, and return the learning curve."""
    saved = checkpoint.load()
    curve = [Epoch(*epoch) for epoch in saved["curve"]] if saved else []
    stages = [*model.pretraining, trainer.max_epochs]
    updates = trainer.updates_per_epoch or math.ceil(len(rows) / trainer.batch_size)

    for stage in range(curve[-1].stage if curve else 0, len(stages)):
        seed_torch(seed, stage, 0)
        model.begin_stage(stage)
        optimizer = (
            Optimizer(model, rule, stages[stage], updates, trainer.average, len(rows))
            if rule
            else None
        )
        state = optimizer.state if optimizer else []
        best: dict[str, Tensor] = {}
        if saved:
            model.load_state_dict(saved["weights"])
            for running, stored in zip(state, saved["optimizer"], strict=True):
                running.copy_(stored)
            best, saved = saved["best"], None

        losses = [epoch.valid_loss for epoch in curve if epoch.stage == stage]
        last = stage == len(stages) - 1
        title, enough = (
            (label, target) if last else (f"{label}, pretraining {stage + 1}", -math.inf)
        )
        with Progress(title, len(losses), stages[stage], offset, bar=bar) as progress:
            while not _should_stop(losses, stages[stage], trainer, enough):
                epoch, started = len(losses) + 1, time.perf_counter()
                seed_torch(seed, stage, epoch)
                step = (epoch - 1) * updates
                train_loss = _train_epoch(model, rows, fresh_rows, optimizer, trainer, step)
                with optimizer.averaged() if optimizer else nullcontext():
                    valid_loss = model.eval().validation_loss(valid)
                    if valid_loss < min(losses, default=math.inf):
                        best = {name: value.clone() for name, value in model.state_dict().items()}
                if not math.isfinite(train_loss + valid_loss):
                    raise Diverged(
                        f"the loss turned NaN or infinite in epoch {epoch} of {title}, "
                        "so no score was written. Try a lower optimizer.lr"
                    )
                losses.append(valid_loss)
                seconds = time.perf_counter() - started
                curve.append(Epoch(stage, epoch, train_loss, valid_loss, seconds))
                progress.update(epoch, train_loss, valid_loss, min(losses))
                if checkpoint.is_due():
                    plain = list(map(tuple, curve))
                    checkpoint.save(
                        curve=plain, weights=model.state_dict(), best=best, optimizer=state
                    )
        model.load_state_dict(best)
    return curve


def _should_stop(
    losses: list[float], max_epochs: int | None, trainer: TrainerConfig, target: float
) -> bool:
    if not losses:
        return False
    earlier = losses[: -trainer.patience] if trainer.patience else []
    stalled = min(earlier, default=math.inf) - min(losses) <= trainer.tolerance
    return stalled or len(losses) >= (max_epochs or math.inf) or losses[-1] <= target


def _train_epoch(
    model: Model,
    rows: Tensor,
    fresh_rows: Callable[[int, int], Array] | None,
    optimizer: Optimizer | None,
    trainer: TrainerConfig,
    first_step: int,
) -> float:
    """The mean training loss. It is summed on the device, which is waited for only at the end."""
    if optimizer is None:
        model.fit(rows)
        return model.validation_loss(rows)
    model.train()
    count = (
        trainer.batch_size * trainer.updates_per_epoch if trainer.updates_per_epoch else len(rows)
    )
    if fresh_rows:
        rows = torch.from_numpy(fresh_rows(count, int(torch.randint(2**32, ())))).to(rows.device)
    passes = [torch.randperm(len(rows)) for _ in range(math.ceil(count / len(rows)))]
    total = model.like.new_zeros((), dtype=torch.float64)
    batches = torch.cat(passes)[:count].to(rows.device).split(trainer.batch_size)
    for step, batch in enumerate(batches, first_step):
        loss = model.loss(rows.index_select(0, batch).to(model.like), step)
        optimizer.step(loss, step)
        total.add_(loss.detach(), alpha=len(batch))
    return total.item() / count
