"""Mixtures, as conditionals for real values."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from made_bench.kernels.device import on_device
from made_bench.models.distributions import Distribution, draw_category
from made_bench.models.location_scale import Gaussian, Laplace, Parameters, bounded


def _by_component(outputs: Tensor) -> tuple[Tensor, ...]:
    """Logits, locations and log-scales, each (C, ...).

    torch vectorises reductions over a short axis only if it comes first.
    """
    return outputs.movedim(-1, 0).contiguous().chunk(3)


def _draw_component(
    logits: Tensor, parameters: Parameters, generator: torch.Generator
) -> Parameters:
    component = draw_category(logits, 0, generator)
    return [parameter.gather(0, component)[0] for parameter in parameters]


class Mixture(Distribution):
    """p(x) = sum_c softmax(logits)_c component(x; location_c, log_scale_c)"""

    def __init__(self, component: Gaussian | Laplace, components: int) -> None:
        self.component, self.components = component, components
        self.size = 3 * components

    def _log_prob(self, outputs: Tensor, x: Tensor, training: bool) -> Tensor:
        logits, *parameters = _by_component(outputs)
        joint = logits.log_softmax(0) - self.component.energy_of(parameters, x, training=training)
        return joint.logsumexp(0) - self.component.log_normaliser

    def log_prob(self, outputs: Tensor, x: Tensor) -> Tensor:
        return self._log_prob(outputs, x, training=False)

    def training_log_prob(self, outputs: Tensor, x: Tensor) -> Tensor:
        return self._log_prob(outputs, x, training=True)

    def sample(self, outputs: Tensor, generator: torch.Generator) -> Tensor:
        logits, *parameters = _by_component(outputs)
        return self.component.draw(_draw_component(logits, parameters, generator), generator)

    def best_guess(self, outputs: Tensor) -> Tensor:
        logits, location, _ = _by_component(outputs)
        return (logits.softmax(0) * location).sum(0)

    def initial_outputs(self, rows: Tensor) -> Tensor:
        """Equal weights, and means evenly spaced inside each column's range."""
        low, high = rows.nan_to_num().aminmax(dim=0)  # zero is in the range, being its centre
        spacing = (high - low)[:, None] / (self.components + 1)
        mean = low[:, None] + spacing * torch.arange(1, self.components + 1).to(rows)
        log_scale = spacing.log1p().expand_as(mean)
        return torch.cat([torch.zeros_like(mean), mean, log_scale], dim=1)


class LogisticMixture(Distribution):
    """A mixture of logistics over t(x) = KNEE asinh(x / KNEE), averaged over one `step`, the
    grid that a dimension was rounded to:

        p(x) = (F(t(x + step / 2)) - F(t(x - step / 2))) / step

    This is a density, and it cannot exceed 1 / step however often a value repeats. Times the
    step, it is the probability of each point of the grid, and samples are such points. t is
    nearly linear within KNEE and logarithmic beyond, so that tails fall off as a power.
    """

    KNEE = 3.0
    MAX_SCALE = 2.0  # below KNEE, so that the mean exists
    MIN_STEP = 1e-5

    def __init__(self, components: int, steps: list[float]) -> None:
        self.components, self.size = components, 3 * components
        self.steps = np.maximum(steps, self.MIN_STEP)

    def features(self, x: Tensor) -> Tensor:
        return self.KNEE * (x / self.KNEE).asinh()

    def _parameters(self, outputs: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        logits, location, raw_scale = _by_component(outputs)
        return logits, location, self.MAX_SCALE * bounded(raw_scale).sigmoid()

    def log_prob(self, outputs: Tensor, x: Tensor) -> Tensor:
        logits, location, scale = self._parameters(outputs)
        step = on_device(self.steps, x)
        low, high = self.features(x - step / 2), self.features(x + step / 2)
        # Where the difference would be lost to rounding, the slope of t gives it.
        narrow = step / (x / self.KNEE).hypot(x.new_ones(()))
        width = torch.where(narrow < 0.01, narrow, high - low) / scale
        a = (low - location) / scale
        # sigmoid(b) - sigmoid(a) = sigmoid(b) sigmoid(-a) (1 - exp(a - b))
        tails = functional.softplus(-a - width) + functional.softplus(a)
        log_mass = (-(-width).expm1()).log() - tails
        return (logits.log_softmax(0) + log_mass).logsumexp(0) - step.log()

    def sample(self, outputs: Tensor, generator: torch.Generator) -> Tensor:
        logits, *parameters = self._parameters(outputs)
        location, scale = _draw_component(logits, parameters, generator)
        noise = torch.empty_like(location).uniform_(generator=generator).logit(eps=1e-7)
        step = on_device(self.steps, location)
        return (self.KNEE * ((location + scale * noise) / self.KNEE).sinh() / step).round() * step

    def best_guess(self, outputs: Tensor) -> Tensor:
        logits, location, scale = self._parameters(outputs)
        means = self.KNEE * (location / self.KNEE).sinh() / (scale / self.KNEE).sinc()
        return (logits.softmax(0) * means).sum(0)

    def initial_outputs(self, rows: Tensor) -> Tensor:
        """Equal weights, and locations at evenly spaced quantiles."""
        ranks = (torch.arange(self.components).to(rows) + 0.5) / self.components
        some = rows[:: 1 + len(rows) // 10_000]
        location = self.features(some.nanquantile(ranks, dim=0).nan_to_num()).T
        location = location + 0.1 * (ranks - 0.5)  # apart, even where quantiles coincide
        raw_scale = torch.full_like(location, -1.5)
        return torch.cat([torch.zeros_like(location), location, raw_scale], dim=1)
