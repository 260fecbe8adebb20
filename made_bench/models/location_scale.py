"""Conditionals for real values with a single mode: x = location + scale * z.

`steps` is the grid that each dimension was rounded to. No scale is below half a step, so none
can collapse onto a repeated value.
"""

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from made_bench.kernels.device import on_device
from made_bench.models.distributions import Distribution

# Scales stay within e^-12 and e^12, in scoring and sampling alike, so that densities are finite.
MAX_LOG_SCALE = 12.0

Parameters = Sequence[Tensor]  # a location, a log-scale, then any that shape z


def bounded(log_scale: Tensor) -> Tensor:
    return functional.hardtanh(log_scale, -MAX_LOG_SCALE, MAX_LOG_SCALE)


def log_deviation(rows: Tensor) -> Tensor:
    """Of each column, or 0 where it has none."""
    variance = (rows - rows.nanmean(0)).square().nanmean(0)
    return (0.5 * variance.log()).nan_to_num(0, 0, 0)


class LocationScale(Distribution):
    """With `scale_mean_gradient`, training multiplies each location's gradient by its scale, so
    that narrow conditionals move slowly (Uria et al. 2013)."""

    size = 2
    log_normaliser: ClassVar[float]

    def __init__(self, steps: list[float], scale_mean_gradient: bool) -> None:
        self.least_log_scale = (torch.tensor(steps) / 2).log().numpy() if any(steps) else None
        self.scale_mean_gradient = scale_mean_gradient

    @abstractmethod
    def energy(self, z: Tensor, log_scale: Tensor, shape: Parameters) -> Tensor:
        """-log p(x), but for `log_normaliser`."""

    @abstractmethod
    def noise(self, like: Tensor, shape: Parameters, generator: torch.Generator) -> Tensor:
        """A draw of z."""

    def _unpack(self, parameters: Parameters) -> tuple[Tensor, Tensor, Parameters]:
        location, log_scale, *shape = parameters
        log_scale = bounded(log_scale)
        if self.least_log_scale is not None:
            log_scale = log_scale.maximum(on_device(self.least_log_scale, location))
        return location, log_scale, shape

    def energy_of(self, parameters: Parameters, x: Tensor, *, training: bool) -> Tensor:
        location, log_scale, shape = self._unpack(parameters)
        scale = log_scale.exp()
        if training and self.scale_mean_gradient and location.requires_grad:
            location.register_hook(scale.detach().mul)
        return self.energy((x - location) / scale, log_scale, shape)

    def draw(self, parameters: Parameters, generator: torch.Generator) -> Tensor:
        location, log_scale, shape = self._unpack(parameters)
        return location + log_scale.exp() * self.noise(location, shape, generator)

    def log_prob(self, outputs: Tensor, x: Tensor) -> Tensor:
        return -self.log_normaliser - self.energy_of(outputs.unbind(-1), x, training=False)

    def training_log_prob(self, outputs: Tensor, x: Tensor) -> Tensor:
        return -self.log_normaliser - self.energy_of(outputs.unbind(-1), x, training=True)

    def sample(self, outputs: Tensor, generator: torch.Generator) -> Tensor:
        return self.draw(outputs.unbind(-1), generator)

    def best_guess(self, outputs: Tensor) -> Tensor:
        return outputs[..., 0]

    def initial_outputs(self, rows: Tensor) -> Tensor:
        """Each column's mean and deviation."""
        start = torch.stack([rows.nanmean(0).nan_to_num(), log_deviation(rows)], dim=1)
        return functional.pad(start, (0, self.size - 2))


class Gaussian(LocationScale):
    log_normaliser = 0.5 * math.log(2 * math.pi)

    def energy(self, z: Tensor, log_scale: Tensor, shape: Parameters) -> Tensor:
        return log_scale.addcmul(z, z, value=0.5)

    def noise(self, like: Tensor, shape: Parameters, generator: torch.Generator) -> Tensor:
        return like.new_empty(like.shape).normal_(generator=generator)


class FixedVariance(Gaussian):
    """The network gives the mean alone. `log_scale` is learned, and depends on no input."""

    size = 1

    def __init__(
        self, steps: list[float], scale_mean_gradient: bool, log_scale: Callable[[], Tensor]
    ) -> None:
        super().__init__(steps, scale_mean_gradient)
        self.log_scale = log_scale

    def _unpack(self, parameters: Parameters) -> tuple[Tensor, Tensor, Parameters]:
        return super()._unpack([*parameters, self.log_scale()])


class Laplace(LocationScale):
    log_normaliser = math.log(2)

    def energy(self, z: Tensor, log_scale: Tensor, shape: Parameters) -> Tensor:
        return log_scale + z.abs()

    def noise(self, like: Tensor, shape: Parameters, generator: torch.Generator) -> Tensor:
        up, down = like.new_empty(2, *like.shape).exponential_(generator=generator)
        return torch.sub(up, down)


class SinhArcsinh(Gaussian):
    """sinh(tail * asinh(z) - skew) is a standard normal (Jones and Pewsey 2009).

    Tails are heavier than a Gaussian's where `tail` is below 1. The bounds keep float32 finite.
    """

    size = 4
    MAX_SKEW, MIN_TAIL, MAX_TAIL = 3.0, 0.2, 1.5

    def _shape(self, shape: Parameters) -> tuple[Tensor, Tensor]:
        """The skew and the tail, which are a Gaussian's where the outputs are zero."""
        gaussian = math.log((1 - self.MIN_TAIL) / (self.MAX_TAIL - 1))
        tail = self.MIN_TAIL + (self.MAX_TAIL - self.MIN_TAIL) * (shape[1] + gaussian).sigmoid()
        return self.MAX_SKEW * (shape[0] / self.MAX_SKEW).tanh(), tail

    def energy(self, z: Tensor, log_scale: Tensor, shape: Parameters) -> Tensor:
        (skew, tail), angle = self._shape(shape), z.asinh()
        bent = tail * angle - skew
        log_slope = (tail * bent.cosh() / angle.cosh()).log()
        return super().energy(bent.sinh(), log_scale - log_slope, ())

    def _from_normal(self, normal: Tensor, shape: Parameters) -> Tensor:
        skew, tail = self._shape(shape)
        return ((normal.asinh() + skew) / tail).sinh()

    def noise(self, like: Tensor, shape: Parameters, generator: torch.Generator) -> Tensor:
        return self._from_normal(super().noise(like, (), generator), shape)

    def best_guess(self, outputs: Tensor) -> Tensor:
        """The mean, by Gauss-Hermite quadrature."""
        location, log_scale, shape = self._unpack(outputs.unbind(-1))
        nodes, weights = (on_device(v, outputs) for v in np.polynomial.hermite_e.hermegauss(32))
        z = self._from_normal(nodes, [parameter[..., None] for parameter in shape])
        return location + log_scale.exp() * (z @ weights) / weights.sum()
