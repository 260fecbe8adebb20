"""Numba implementation of `linear`: input i feeds the outputs from `first[i]` on.

Work is cut into panels of outputs (or of inputs, for their gradient). A panel visits only the
rows of the weight matrix that reach it, and no sum is split between workers, so results do not
depend on the number of threads.
"""

import numpy as np
from numba import prange

from made_bench.kernels.jit import Floats, Indices, jit, kernel
from made_bench.kernels.panels import block, multiply, new_panel, share
from made_bench.kernels.simd import (
    WIDTH,
    if_less,
    load,
    load_between,
    read,
    splat,
    store,
    write,
)


@jit
def _fan_in(first: Indices, stop: int) -> int:
    """How many inputs feed an output before `stop`."""
    count = 0
    while count < len(first) and first[count] < stop:
        count += 1
    return count


@jit
def _forward(
    x: Floats, weight: Floats, bias: Floats, first: Indices, relu: bool, y: Floats, columns: range
) -> None:
    inputs, outputs = weight.shape
    panel, product = new_panel(inputs), new_panel(len(x))
    floor = 0.0 if relu else -np.inf
    for column in columns:
        fan_in = _fan_in(first, min(column + WIDTH, outputs))
        for i in range(fan_in):
            store(panel, i, 0, load_between(weight, i, column, first[i], outputs))
        multiply(x[:, :fan_in], panel, product, outputs - column)
        offset = read(bias, 0, column)
        for row in range(len(x)):
            value = load(product, row, 0) + offset
            write(y, row, column, if_less(value, floor, floor, value))


@jit
def _through_relu(dy: Floats, y: Floats) -> Floats:
    passed = np.empty_like(dy)
    for row in range(len(dy)):
        for column in range(0, dy.shape[1], WIDTH):
            value = if_less(0.0, read(y, row, column), read(dy, row, column), 0.0)
            write(passed, row, column, value)
    return passed


@jit
def _weight_gradient(
    x: Floats, dy: Floats, first: Indices, dweight: Floats, dbias: Floats, columns: range
) -> None:
    inputs, outputs = dweight.shape
    panel, product = new_panel(len(x)), new_panel(inputs)
    for column in columns:
        column_sums = splat(0.0)
        for row in range(len(x)):
            value = read(dy, row, column)
            store(panel, row, 0, value)
            column_sums += value
        write(dbias, 0, column, column_sums)
        fan_in = _fan_in(first, min(column + WIDTH, outputs))
        multiply(x.T[:fan_in, :], panel, product, outputs - column)
        for i in range(fan_in):
            write(dweight, i, column, load_between(product, i, 0, first[i] - column, WIDTH))
        for i in range(fan_in, inputs):
            write(dweight, i, column, splat(0.0))


@jit
def _input_gradient(dy: Floats, weight: Floats, first: Indices, dx: Floats, columns: range) -> None:
    inputs, outputs = weight.shape
    panel, product = new_panel(outputs), new_panel(len(dy))
    for column in columns:
        start = first[column]
        for low in range(start, outputs, WIDTH):  # transposed a square at a time, to stay in cache
            high = min(low + WIDTH, outputs)
            for j in range(low, high):
                store(panel, j - start, 0, splat(0.0))
            for i in range(column, min(column + WIDTH, inputs)):
                source = weight[i]
                for j in range(max(low, first[i]), high):
                    panel[np.uintp(j - start), np.uintp(i - column)] = source[np.uintp(j)]
        multiply(dy[:, start:], panel, product, inputs - column)
        for row in range(len(dy)):
            write(dx, row, column, load(product, row, 0))


@kernel
def forward(
    x: Floats, weight: Floats, bias: Floats, first: Indices, relu: bool, y: Floats, workers: int
) -> None:
    # With rows enough to pay for a panel each, workers take rows: equal work, and each finds
    # the layer below in its own cache.
    by_rows = len(x) >= WIDTH * workers
    for worker in prange(workers):
        start, stop = block(worker, workers, len(x)) if by_rows else (0, len(x))
        columns = share(0, 1, y.shape[1]) if by_rows else share(worker, workers, y.shape[1])
        _forward(x[start:stop], weight, bias, first, relu, y[start:stop], columns)


@kernel
def backward(
    x: Floats,
    weight: Floats,
    first: Indices,
    rectified: Floats,
    dy: Floats,
    dx: Floats,
    dweight: Floats,
    dbias: Floats,
    workers: int,
) -> None:
    """`rectified` is the output after a ReLU, else empty; an empty `dx` is not computed."""
    if len(rectified):
        dy = _through_relu(dy, rectified)
    for worker in prange(workers):
        _weight_gradient(x, dy, first, dweight, dbias, share(worker, workers, dy.shape[1]))
        _input_gradient(dy, weight, first, dx, share(workers - 1 - worker, workers, dx.shape[1]))


@kernel
def gather(matrix: Floats, rows: Indices, columns: Indices, out: Floats) -> None:
    """out = matrix[rows][:, columns]"""
    for i in prange(len(rows)):
        source, target = matrix[rows[i]], out[i]
        for j in range(len(columns)):
            target[j] = source[np.uintp(columns[j])]
