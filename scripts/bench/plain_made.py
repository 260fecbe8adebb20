"""MADE as others run it: dense layers times 0/1 matrices, in plain PyTorch, zuko and Pyro.

Each takes its weights and masks from one of our models, so that all give the same numbers.
"""

import math
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import pyro.nn
import torch
import zuko.nn
from torch import Tensor, nn
from torch.nn import functional

from made_bench.kernels.device import on_device
from made_bench.models.made import MADE
from made_bench.models.masks import Mask

Degrees = list[Tensor]  # of the inputs, then of each hidden layer
Network = tuple[nn.Module, list[Any]]  # all but the direct connections; its masked layers


class MaskedLinear(nn.Linear):
    mask: Tensor

    def forward(self, input: Tensor) -> Tensor:
        return functional.linear(input, self.weight * self.mask, self.bias)


def _plain(dims: int, units: int) -> Network:
    layers = [MaskedLinear(dims, units), MaskedLinear(units, dims), MaskedLinear(dims, dims, False)]
    return nn.Sequential(layers[0], nn.ReLU(), layers[1]), layers


def _zuko(dims: int, units: int) -> Network:
    adjacency = torch.ones(dims, dims).tril(-1).bool()
    network = zuko.nn.MaskedMLP(adjacency, [units])
    return network, [network[0], network[2], zuko.nn.MaskedLinear(adjacency, bias=False)]


def _pyro(dims: int, units: int) -> Network:
    network = pyro.nn.AutoRegressiveNN(dims, [units], param_dims=[1])
    direct = pyro.nn.MaskedLinear(dims, dims, torch.ones(dims, dims), bias=False)
    return network, [*network.layers, direct]


def stored_degrees(model: MADE, mask: Mask) -> Degrees:
    """The degree of each row of our weight matrices."""
    return [
        on_device(degrees[layer.places[0].argsort()] if layer.places else degrees, model.like)
        for degrees, layer in zip(mask.degrees, mask.layers, strict=True)
    ]


class DenseMade(nn.Module):
    def __init__(self, ours: MADE, library: Callable[[int, int], Network]) -> None:
        super().__init__()
        self.network, self.layers = library(*ours.widths)
        self.direct = self.layers[-1]
        for layer, source in zip(self.layers, [*ours.layers, ours.direct], strict=True):
            assert source is not None
            layer.weight.data.copy_(source.weight.data.T)
            if source.bias is not None:
                layer.bias.data.copy_(source.bias.data)
        self.degrees: Degrees | None = None

    def use(self, degrees: Degrees) -> None:
        if degrees is not self.degrees:
            self.degrees, inputs = degrees, degrees[0]
            masks = [above[:, None] >= below for below, above in pairwise(degrees)]
            masks += [inputs[:, None] > degrees[-1], inputs[:, None] > inputs]
            for layer, mask in zip(self.layers, masks, strict=True):
                layer.mask = mask.float()

    def forward(self, x: Tensor) -> Tensor:
        logits: Tensor = self.network(x) + self.direct(x)
        return logits

    def log_prob(self, x: Tensor, members: list[Degrees]) -> Tensor:
        log_probs = []
        for degrees in members:
            self.use(degrees)
            losses = [
                functional.binary_cross_entropy_with_logits(self(rows), rows, reduction="none")
                for rows in x.split(2000)
            ]
            log_probs.append(-torch.cat([loss.sum(1) for loss in losses]))
        return torch.stack(log_probs).logsumexp(0) - math.log(len(members))

    def sample(self, n: int, degrees: Degrees, generator: torch.Generator) -> Tensor:
        self.use(degrees)
        x = torch.zeros(n, len(degrees[0]), device=generator.device)
        for d in degrees[0].argsort().tolist():
            uniform = torch.rand(n, generator=generator, device=x.device)
            x[:, d] = (uniform < self(x)[:, d].sigmoid()).float()
        return x


def dense_mades(ours: MADE) -> dict[str, DenseMade]:
    libraries = {"PyTorch": _plain, "zuko": _zuko, "Pyro": _pyro}
    if ours.widths[1] < ours.widths[0]:
        del libraries["Pyro"]  # it refuses a hidden layer narrower than the input
    return {name: DenseMade(ours, library).to(ours.like) for name, library in libraries.items()}
