"""An order-agnostic network as cells are revealed, a dimension at a time."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from torch import Tensor

from made_bench.kernels.device import on_device
from made_bench.models.conditionals import Conditionals
from made_bench.models.layers import Layer


class Walk(Protocol):
    """It starts with nothing observed. The network's inputs are features, then any mask."""

    def by_dim(self, per_input: Tensor) -> Sequence[Tensor]:
        """The rows for each dimension's features and its mask."""

    def outputs(self, dim: int) -> Tensor:
        """The parameters of `dim`, (B, P), given what has been revealed."""

    def reveal(self, dim: int, inputs: Tensor) -> None:
        """`inputs` are those of `dim` alone, and zero in rows where it stays hidden."""

    def reveal_together(self, inputs: Tensor) -> None: ...


class RunningSum:
    """The first layer is a running sum, and only one dimension's outputs are computed a step."""

    def __init__(
        self, layers: list[Layer], V: Tensor, b: Tensor, conditionals: Conditionals, rows: int
    ) -> None:
        self.first, *self.upper = layers
        assert self.first.bias is not None
        dims, self.weight = np.arange(len(conditionals.input_sizes)), self.first.weight
        owners = np.r_[dims.repeat(conditionals.input_sizes), dims][: len(self.weight)]
        self._order = on_device(owners.argsort(kind="stable"), b)
        self._sizes = np.bincount(owners).tolist()
        self.a, self.W = self.first.bias.repeat(rows, 1), self.by_dim(self.weight)
        sizes = conditionals.output_sizes.tolist()
        self.V = V[: layers[-1].weight.shape[1]].T.contiguous().split_with_sizes(sizes)
        self.b = b.split_with_sizes(sizes)

    def by_dim(self, per_input: Tensor) -> Sequence[Tensor]:
        return per_input.index_select(0, self._order).split_with_sizes(self._sizes)

    def outputs(self, dim: int) -> Tensor:
        h = self.first.activate(self.a)
        for layer in self.upper:
            h = layer.forward(h)
        return self.b[dim].addmm(h, self.V[dim].T)

    def reveal(self, dim: int, inputs: Tensor) -> None:
        self.a.addmm_(inputs, self.W[dim])

    def reveal_together(self, inputs: Tensor) -> None:
        self.a.addmm_(inputs, self.weight)
