"""The inner loop of every matrix product: a matrix times a panel, which is one vector wide."""

import numpy as np

from made_bench.kernels.jit import Floats, inline, jit
from made_bench.kernels.simd import (
    WIDTH,
    first_lanes,
    load,
    read,
    scratch,
    splat,
    spread,
    store,
    write,
)

TILE = 6  # rows whose sums are held in registers at once


@jit
def new_panel(rows: int) -> Floats:
    """A panel with room for the last, partial tile of a product."""
    return scratch(rows + TILE, WIDTH)


@jit
def cut_panel(matrix: Floats, column: int, panel: Floats) -> None:
    """panel = matrix[:, column : column + WIDTH], padded with zeros."""
    for row in range(len(matrix)):
        store(panel, row, 0, read(matrix, row, column))


@jit
def paste_panel(panel: Floats, matrix: Floats, column: int) -> None:
    """matrix[:, column : column + WIDTH] = panel, less its padding."""
    for row in range(len(matrix)):
        write(matrix, row, column, load(panel, row, 0))


@jit
def multiply(matrix: Floats, panel: Floats, product: Floats, columns: int) -> None:
    """product = matrix @ panel in the first `columns` columns, for a matrix with any strides."""
    if columns <= WIDTH // 4:
        _multiply(matrix, panel, product, WIDTH // 4)
    elif columns <= WIDTH // 2:
        _multiply(matrix, panel, product, WIDTH // 2)
    else:
        _multiply(matrix, panel, product, WIDTH)


@inline
def _multiply(matrix: Floats, panel: Floats, product: Floats, lanes: int) -> None:
    last = len(matrix) - 1
    for i in range(0, len(matrix), TILE):
        i1, i2, i3 = min(i + 1, last), min(i + 2, last), min(i + 3, last)
        i4, i5 = min(i + 4, last), min(i + 5, last)
        sum0 = sum1 = sum2 = sum3 = sum4 = sum5 = splat(0.0)
        for k in range(matrix.shape[1]):
            row = load(panel, k, 0)
            sum0 = first_lanes(sum0 + spread(matrix, i, k) * row, lanes)
            sum1 = first_lanes(sum1 + spread(matrix, i1, k) * row, lanes)
            sum2 = first_lanes(sum2 + spread(matrix, i2, k) * row, lanes)
            sum3 = first_lanes(sum3 + spread(matrix, i3, k) * row, lanes)
            sum4 = first_lanes(sum4 + spread(matrix, i4, k) * row, lanes)
            sum5 = first_lanes(sum5 + spread(matrix, i5, k) * row, lanes)
        store(product, i, 0, sum0)
        store(product, i + 1, 0, sum1)
        store(product, i + 2, 0, sum2)
        store(product, i + 3, 0, sum3)
        store(product, i + 4, 0, sum4)
        store(product, i + 5, 0, sum5)


@jit
def share(worker: int, workers: int, columns: int) -> range:
    """The first columns of a worker's panels, dealt in turn because their costs grow or shrink."""
    return range(np.int64(worker) * WIDTH, columns, workers * WIDTH)


@jit
def block(worker: int, workers: int, rows: int) -> tuple[int, int]:
    """Where a worker's rows start and stop."""
    return rows * int(np.int64(worker)) // workers, rows * int(np.int64(worker) + 1) // workers
