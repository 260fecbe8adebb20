"""The NADE family in plain PyTorch, with weights copied from one of our models."""

import math
from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

from made_bench.models.deep_nade import DeepNADE
from made_bench.models.nade import NADE


def bernoulli(logits: Tensor, x: Tensor) -> Tensor:
    return -functional.binary_cross_entropy_with_logits(logits, x, reduction="none")


def gaussian_mixture(outputs: Tensor, x: Tensor) -> Tensor:
    logits, mean, log_scale = outputs.chunk(3, dim=-1)
    scale = log_scale.exp()
    if mean.requires_grad:
        mean.register_hook(lambda gradient: gradient * scale.detach())
    joint = logits.log_softmax(-1) - log_scale - 0.5 * ((x[..., None] - mean) / scale).square()
    return joint.logsumexp(-1) - 0.5 * math.log(2 * math.pi)


class PlainNade(nn.Module):
    """Takes rows that are already in the model's ordering."""

    def __init__(self, ours: NADE, *, loop: bool) -> None:
        super().__init__()
        V, b = (part.unflatten(0, (ours.domain.dims, -1)) for part in (ours.V, ours.b))
        self.W, self.c, self.V, self.b, self.rho = (
            nn.Parameter(source.detach().clone(), source.requires_grad)
            for source in (ours.W, ours.c, V, b, ours.rho)
        )
        self.binary, self.outputs = ours.domain.binary, self._loop if loop else self._cumsum

    def _loop(self, x: Tensor) -> Tensor:
        a, logits = self.c.expand(len(x), -1), []
        for column, w, v in zip(x.T, self.W, self.V[:, 0], strict=True):
            logits.append(a.sigmoid() @ v)
            a = a.addr(column, w)
        return torch.stack(logits, dim=1)[..., None]

    def _cumsum(self, x: Tensor) -> Tensor:
        terms = x.T[:-1, :, None] * self.W[:-1, None]
        a = torch.cat([self.c.expand(1, len(x), -1), terms]).cumsum(0)
        hidden = a.sigmoid() if self.binary else (self.rho[:, None] * a).relu()
        return torch.bmm(hidden, self.V.mT).transpose(0, 1)

    def log_prob(self, x: Tensor) -> Tensor:
        outputs = self.outputs(x) + self.b
        return (bernoulli(outputs[..., 0], x) if self.binary else gaussian_mixture(outputs, x)).sum(
            1
        )


def orderless_outputs(model: DeepNADE, x: Tensor, observed: Tensor) -> Tensor:
    h = torch.cat([x * observed, observed], dim=1)
    for layer in model.layers:
        h = functional.linear(h, layer.weight.T, layer.bias).relu()
    return model.b.addmm(h, model.V)


def pass_per_step(
    outputs: Callable[[Tensor, Tensor], Tensor], x: Tensor, ordering: list[int]
) -> Tensor:
    """An ordering's log-probability, by one forward pass per dimension."""
    observed, total = torch.zeros_like(x), x.new_zeros(len(x))
    for d in ordering:
        total += bernoulli(outputs(x, observed)[:, d], x[:, d])
        observed[:, d] = 1
    return total
