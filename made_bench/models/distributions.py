"""One-dimensional conditionals. Each turns a network's outputs into a log-probability or a draw.

`outputs` has the shape of `x` and then a last axis of `size` parameters.
"""

import math
from abc import ABC, abstractmethod
from typing import Literal

import torch
from torch import Tensor
from torch.nn import functional

from made_bench.models.base import Domain

RealDistribution = Literal["mog"]

# Scales stay within e^-12 and e^12, in scoring and sampling alike, so that densities are finite.
MAX_LOG_SCALE = 12.0


class Distribution(ABC):
    size: int

    @abstractmethod
    def log_prob(self, outputs: Tensor, x: Tensor) -> Tensor: ...

    @abstractmethod
    def sample(self, outputs: Tensor, generator: torch.Generator) -> Tensor: ...

    @abstractmethod
    def initial_outputs(self, rows: Tensor) -> Tensor:
        """Starting values for the output biases: (N, D) -> (D, size)."""

    def training_log_prob(self, outputs: Tensor, x: Tensor) -> Tensor:
        """The value of `log_prob`, with the gradient that training should follow."""
        return self.log_prob(outputs, x)


class Bernoulli(Distribution):
    """p(x = 1) = sigmoid(output)"""

    size = 1

    def log_prob(self, outputs: Tensor, x: Tensor) -> Tensor:
        logits = outputs.squeeze(-1)
        return -functional.binary_cross_entropy_with_logits(logits, x, reduction="none")

    def sample(self, outputs: Tensor, generator: torch.Generator) -> Tensor:
        p = outputs.squeeze(-1).sigmoid()
        return (torch.empty_like(p).uniform_(generator=generator) < p).to(p.dtype)

    def initial_outputs(self, rows: Tensor) -> Tensor:
        # Summed in chunks, since torch would first widen all the bytes to 64 bits.
        ones = torch.stack([chunk.sum(0) for chunk in rows.split(4096)]).sum(0)
        return ((ones + 0.5) / (len(rows) + 1)).logit()[:, None]


class GaussianMixture(Distribution):
    """p(x) = sum_c softmax(logits)_c N(x; mean_c, exp(log_scale_c)^2)

    With `scale_mean_gradient`, training multiplies each mean's gradient by its component's
    standard deviation, so that narrow components move slowly (Uria et al. 2013).
    """

    def __init__(self, components: int, scale_mean_gradient: bool) -> None:
        self.components = components
        self.scale_mean_gradient = scale_mean_gradient
        self.size = 3 * components

    def _parameters(self, outputs: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        # Each (C, ...): torch vectorises reductions over a short axis only if it comes first.
        logits, mean, log_scale = outputs.movedim(-1, 0).contiguous().chunk(3)
        return logits, mean, functional.hardtanh(log_scale, -MAX_LOG_SCALE, MAX_LOG_SCALE)

    def _log_prob(self, outputs: Tensor, x: Tensor, scale_mean_gradient: bool) -> Tensor:
        logits, mean, log_scale = self._parameters(outputs)
        scale = log_scale.exp()
        if scale_mean_gradient and mean.requires_grad:
            mean.register_hook(scale.detach().mul)
        z = (mean - x) / scale
        joint = logits.log_softmax(0) - log_scale.addcmul(z, z, value=0.5)
        return joint.logsumexp(0) - 0.5 * math.log(2 * math.pi)

    def log_prob(self, outputs: Tensor, x: Tensor) -> Tensor:
        return self._log_prob(outputs, x, scale_mean_gradient=False)

    def training_log_prob(self, outputs: Tensor, x: Tensor) -> Tensor:
        return self._log_prob(outputs, x, self.scale_mean_gradient)

    def sample(self, outputs: Tensor, generator: torch.Generator) -> Tensor:
        logits, mean, log_scale = self._parameters(outputs)
        gumbel = -torch.empty_like(logits).exponential_(generator=generator).log()
        component = (logits + gumbel).argmax(0, keepdim=True)
        mean, log_scale = mean.gather(0, component)[0], log_scale.gather(0, component)[0]
        return mean + log_scale.exp() * torch.empty_like(mean).normal_(generator=generator)

    def initial_outputs(self, rows: Tensor) -> Tensor:
        """Equal weights, and means evenly spaced inside each column's range."""
        low, high = rows.aminmax(dim=0)
        spacing = (high - low)[:, None] / (self.components + 1)
        mean = low[:, None] + spacing * torch.arange(1, self.components + 1).to(rows)
        log_scale = spacing.log1p().expand_as(mean)
        return torch.cat([torch.zeros_like(mean), mean, log_scale], dim=1)


def conditional(
    domain: Domain, real: RealDistribution | None, components: int, scale_mean_gradient: bool
) -> Distribution:
    """Bernoulli for binary data, else the distribution named by `real`."""
    if real is None:
        domain.require_binary("use model=rnade or model=deep_nade, or add model.distribution=mog")
    return Bernoulli() if domain.binary else GaussianMixture(components, scale_mean_gradient)
