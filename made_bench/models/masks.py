"""MADE's masks, held as degrees rather than as matrices.

An input's degree is its position 1..D in the ordering. A hidden unit sees the units below it
whose degree is at most its own; an output sees those whose degree is less than its own.
"""

from dataclasses import dataclass

import numpy as np

from made_bench.kernels.jit import Indices
from made_bench.kernels.linear import Connections


@dataclass(frozen=True)
class Mask:
    """One ordering and one choice of hidden degrees, with every layer sorted by degree."""

    ordering: Indices  # the dimension at each position
    degrees: list[Indices]  # of the inputs, then of each hidden layer
    layers: list[Connections]  # into each hidden layer, then into the outputs
    direct: Connections


def draw_mask(
    random: np.random.RandomState,
    widths: list[int],  # D, then the hidden layers
    outputs_per_dim: int,
    *,
    shuffle: bool,
    stored_sorted: bool,
) -> Mask:
    """Hidden degrees are uniform from the least degree in the layer below to D - 1.

    A model with a single mask can keep its weights in sorted order (`stored_sorted`).
    """
    dims = widths[0]
    ordering = random.permutation(dims) if shuffle else np.arange(dims)
    degrees, places = [np.arange(1, dims + 1)], [ordering]
    for width in widths[1:]:
        drawn = random.randint(degrees[-1][0], max(dims, 2), width, dtype=np.int64)
        # Stable, to give one answer on every machine; a short type gets NumPy's radix sort.
        places.append(drawn.astype(np.min_scalar_type(dims)).argsort(kind="stable"))
        degrees.append(drawn[places[-1]])
    # Less than an output's position is at most the position before it.
    targets = [*degrees, np.arange(dims).repeat(outputs_per_dim)]
    places.append((ordering[:, None] * outputs_per_dim + np.arange(outputs_per_dim)).ravel())

    def connect(below: int, above: int) -> Connections:
        first = targets[above].searchsorted(degrees[below])
        return Connections(first, None if stored_sorted else (places[below], places[above]))

    layers = [connect(layer, layer + 1) for layer in range(len(widths))]
    return Mask(ordering, degrees, layers, direct=connect(0, -1))
