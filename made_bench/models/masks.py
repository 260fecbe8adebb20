"""MADE's masks, held as degrees rather than as matrices.

An input's degree is its position 1..D in the ordering. A hidden unit sees the units below it
whose degree is at most its own; an output sees those whose degree is less than its own.
"""

from dataclasses import dataclass

import numpy as np

from made_bench.kernels.jit import Indices
from made_bench.kernels.linear import Connections
from made_bench.models.conditionals import Conditionals, places


@dataclass(frozen=True)
class Mask:
    """One ordering and one choice of hidden degrees, with every layer sorted by degree."""

    ordering: Indices  # the dimension at each position
    inputs: Indices  # the feature at each input
    conditionals: Conditionals  # by position
    degrees: list[Indices]  # of the inputs, then of each hidden layer
    layers: list[Connections]  # into each hidden layer, then into the outputs
    direct: Connections


def draw_mask(
    random: np.random.RandomState,
    conditionals: Conditionals,
    hidden: list[int],
    *,
    ordering: Indices | None,  # None: drawn
    even: bool,
    stored_sorted: bool,
) -> Mask:
    """Hidden degrees are uniform from the least degree in the layer below to D - 1: drawn, or
    `even`ly spread.

    A model with a single mask can keep its weights in sorted order (`stored_sorted`).
    """
    inputs, outputs = conditionals.input_sizes, conditionals.output_sizes
    dims = len(inputs)
    ordering = random.permutation(dims) if ordering is None else ordering
    degrees, stored = [np.arange(1, dims + 1).repeat(inputs[ordering])], [places(inputs, ordering)]
    for width in hidden:
        low, high = degrees[-1][0], max(dims, 2)
        if even:
            drawn = random.permutation(low + np.arange(width) * (high - low) // width)
        else:
            drawn = random.randint(low, high, width, dtype=np.int64)
        # Stable, to give one answer on every machine; a short type gets NumPy's radix sort.
        stored.append(drawn.astype(np.min_scalar_type(dims)).argsort(kind="stable"))
        degrees.append(drawn[stored[-1]])
    # Less than an output's position is at most the position before it.
    targets = [*degrees, np.arange(dims).repeat(outputs[ordering])]
    stored.append(places(outputs, ordering))

    def connect(below: int, above: int) -> Connections:
        first = targets[above].searchsorted(degrees[below])
        return Connections(first, None if stored_sorted else (stored[below], stored[above]))

    layers = [connect(layer, layer + 1) for layer in range(len(degrees))]
    return Mask(
        ordering,
        stored[0],
        conditionals.reordered(ordering),
        degrees,
        layers,
        direct=connect(0, -1),
    )
