"""The optimisers and learning-rate schedules."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import torch
from torch import Tensor

from made_bench.config import schema
from made_bench.errors import UserError
from made_bench.kernels import update
from made_bench.models.base import Model
from made_bench.training import muon


class Optimizer:
    """Its only state is `self.state`: rates and corrections follow from the step's number."""

    def __init__(
        self,
        model: Model,
        config: schema.OptimizerConfig,
        epochs: int | None,
        updates: int,
        average: float | None = None,
        rows: int = 1,
    ) -> None:
        self.config, self.epochs, self.updates_per_epoch = config, epochs, updates
        self.parameters = [p for p in model.parameters() if p.requires_grad]
        if not self.parameters:
            raise UserError("this model has no weights to train by gradient: use optimizer=none")
        decayed = {id(p) for p in model.decayed_parameters()}
        rule = self._rule(0)[0]
        self.state = [p.new_zeros(rule.slots, p.numel()) for p in self.parameters]

        def decay(p: Tensor) -> update.Decay:
            matrix = p.ndim > 1 and p.numel() > max(p.shape)
            fading = 1 / config.l1_scale if config.l1_scale else 0.0
            return config.weight_decay * (id(p) in decayed), config.l1 / rows * matrix, fading

        self.updaters = [
            self._updater(p, state, decay(p))
            for p, state in zip(self.parameters, self.state, strict=True)
        ]
        self.decay = average or 0.0
        self.averages = [(p, p.detach().clone()) for p in self.parameters] if average else []
        self.state += [mean for _, mean in self.averages]

    def _updater(self, p: Tensor, state: Tensor, decay: update.Decay) -> update.Updater:
        if self.config.name == "muon" and muon.suits(p):
            return partial(update.update_expression, muon.rule(p), p, state[:1], decay)
        return update.updater(self._rule(0)[0], p, state, decay)

    def rate(self, step: int) -> float:
        if self.config.schedule == "linear" and self.epochs:
            return self.config.lr * (1 - step / (self.epochs * self.updates_per_epoch))
        return self.config.lr / (1 + self.config.decrease * step)

    def _rule(self, step: int) -> tuple[update.Rule, update.Constants]:
        rate = self.rate(step)
        match self.config:
            case schema.SgdConfig(momentum=momentum, nesterov=nesterov, momentum_delay=delay):
                momentum *= step >= delay * self.updates_per_epoch
                rates = (rate, rate * momentum) if nesterov else (0.0, rate)
                return update.SGD, (*rates, momentum)
            case schema.AdagradConfig(epsilon=epsilon):
                return update.ADAGRAD, (rate, epsilon)
            case schema.AdadeltaConfig(decay=decay, epsilon=epsilon):
                return update.ADADELTA, (rate, decay, epsilon)
            case schema.AdamConfig(beta1=beta1, beta2=beta2, epsilon=epsilon):
                first, second = 1 - beta1 ** (step + 1), math.sqrt(1 - beta2 ** (step + 1))
                return update.ADAM, (rate, second / first, beta1, beta2, epsilon * second)
        raise TypeError(f"no rule for {self.config}")

    def step(self, loss: Tensor, step: int) -> None:
        _, constants = self._rule(step)
        gradients = torch.autograd.grad(loss, self.parameters, allow_unused=True)
        used = [pair for pair in zip(self.updaters, gradients, strict=True) if pair[1] is not None]
        if self.config.clip:
            length = torch.cat([gradient.ravel() for _, gradient in used]).norm()
            factor = (self.config.clip / length).clamp(max=1)
            used = [(apply, gradient * factor) for apply, gradient in used]
        for apply, gradient in used:
            apply(gradient, constants)
        for parameter, mean in self.averages:
            # At first over the latest tenth of the updates, so that the start is soon forgotten.
            mean.lerp_(parameter.detach(), 1 - min(self.decay, (1 + step) / (10 + step)))

    @contextmanager
    def averaged(self) -> Iterator[None]:
        """Within the block, the model has the moving average of its weights, if one is kept."""
        latest = [parameter.detach().clone() for parameter, _ in self.averages]
        for parameter, mean in self.averages:
            parameter.data.copy_(mean)
        yield
        for (parameter, _), value in zip(self.averages, latest, strict=True):
            parameter.data.copy_(value)
