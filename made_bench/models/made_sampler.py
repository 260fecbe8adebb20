"""Sampling from MADE at the cost of one forward pass rather than D.

Each unit is computed once, as soon as its last input is known.
"""

import numpy as np
import torch
from torch import Tensor

from made_bench.kernels.jit import Indices
from made_bench.kernels.linear import Connections, sort_weight
from made_bench.models.layers import Layer
from made_bench.models.masks import Mask


def sample_in_one_pass(
    layers: list[Layer],
    direct: Layer | None,
    mask: Mask,
    centre: Tensor | None,
    n: int,
    generator: torch.Generator,
) -> Tensor:
    dims, conditionals = len(mask.ordering), mask.conditionals
    # ready[l][d] units of layer l can be computed from the first d values.
    ready = [degrees.searchsorted(np.arange(dims), "right") for degrees in mask.degrees]
    ready.append(conditionals.output_sizes.cumsum())
    units = [layer.weight.new_empty(len(layer.weight), n) for layer in layers]
    *hidden, output = (
        _Incremental(layer, mask.layers[i], units[i], ready[i], ready[i + 1])
        for i, layer in enumerate(layers)
    )
    shortcut = _Incremental(direct, mask.direct, units[0], ready[0], ready[-1]) if direct else None
    units[0].copy_(units[0].new_zeros(()) if centre is None else -centre.T)
    features, columns = units[0].T.split(conditionals.input_sizes.tolist(), dim=1), []
    for d, distribution in enumerate(conditionals.each):
        for layer, above in zip(hidden, units[1:], strict=True):
            if (new := layer.new_units(d)).stop > new.start:
                above[new] = layer(d)
        outputs = output(d) + shortcut(d) if shortcut else output(d)  # (P, n)
        columns.append(distribution.sample(outputs.T, generator))
        features[d].add_(distribution.features(columns[d][:, None]))
    return torch.stack([columns[position] for position in mask.ordering.argsort()]).T


class _Incremental:
    """A layer evaluated a position at a time, on inputs of shape (units, n) that are filling up."""

    SPAN = 32  # positions that share one large product with all that came before them

    def __init__(
        self, layer: Layer, connections: Connections, inputs: Tensor, seen: Indices, ready: Indices
    ) -> None:
        self.layer, self.inputs = layer, inputs
        self.seen, self.bounds = seen.tolist(), [0, *ready.tolist()]
        self.weight = sort_weight(layer.weight, connections).T  # (outputs, inputs)
        self.bias = layer.pre_activation(inputs.new_zeros(1, len(inputs)), connections).T
        self.start = -1

    def new_units(self, d: int, span: int = 1) -> slice:
        return slice(self.bounds[d], self.bounds[min(d + span, len(self.seen))])

    def __call__(self, d: int) -> Tensor:
        """The units whose last input is among the first d values."""
        start = d - d % self.SPAN
        old = self.seen[start]
        if start != self.start:
            self.start, span = start, self.new_units(start, self.SPAN)
            self.sums = self.bias[span].addmm(self.weight[span, :old], self.inputs[:old])
        new, recent = self.new_units(d), slice(old, self.seen[d])
        sums = self.sums[new.start - self.bounds[start] : new.stop - self.bounds[start]]
        return self.layer.activate(sums.addmm(self.weight[new, recent], self.inputs[recent]))
