"""Numba implementation of `tied_layer`. No rows x D x H tensor is ever built.

The forward pass deals rows to workers. The backward pass deals panels of hidden units, which
are independent once the outputs' gradient is known, and recomputes their activations.
"""

import numpy as np
from numba import prange
from numpy.typing import NDArray

from made_bench.kernels.jit import Floats, inline, jit, kernel
from made_bench.kernels.panels import block, cut_panel, multiply, new_panel, paste_panel, share
from made_bench.kernels.simd import (
    WIDTH,
    Vector,
    exp,
    if_less,
    load,
    read,
    scratch,
    splat,
    spread,
    store,
    total,
    write,
)

Layer = tuple[Floats, Floats, Floats, Floats]  # W, scale, bias, and V as (D * P, H)

ROW_BLOCK = 128  # rows whose running sums stay in cache together
V_BLOCK = 8192  # floats of V that stay in the first-level cache while those rows pass by


@inline
def _activate(z: Vector, sigmoid: bool) -> Vector:
    return 1.0 / (1.0 + exp(0.0 - z)) if sigmoid else if_less(z, 0.0, 0.0, z)


@inline
def _through_activation(dh: Vector, h: Vector, sigmoid: bool) -> Vector:
    return dh * h * (1.0 - h) if sigmoid else if_less(0.0, h, dh, 0.0)


@jit
def _copy_rows(matrix: Floats, start: int, stop: int, copy: Floats) -> None:
    for row in range(start, min(stop, len(matrix))):
        for column in range(0, matrix.shape[1], WIDTH):
            store(copy, row - start, column, read(matrix, row, column))


@jit
def _sparse_forward(x: Floats, layer: Layer, sigmoid: bool, y: Floats) -> None:
    W, scale, bias, V = layer
    (dims, units), outputs = W.shape, len(V) // len(W)
    per_position = len(bias) > 1
    span = max(1, V_BLOCK // (outputs * units))
    a, h, v = scratch(len(x), units), scratch(1, units), scratch(span * outputs, units)
    a[:] = 0
    for start in range(0, dims, span):
        _copy_rows(V, start * outputs, (start + span) * outputs, v)
        for row in range(len(x)):
            stale = True
            for d in range(start, min(start + span, dims)):
                if stale:
                    k = d if per_position else 0
                    for u in range(0, units, WIDTH):
                        z = spread(scale, k, 0) * load(a, row, u) + read(bias, k, u)
                        store(h, 0, u, _activate(z, sigmoid))
                for p in range(outputs):
                    products = splat(0.0)
                    for u in range(0, units, WIDTH):
                        products += load(h, 0, u) * load(v, (d - start) * outputs + p, u)
                    y[row, np.uintp(d * outputs + p)] = total(products)
                # A zero leaves the hidden layer as it was, so a binary row needs one
                # activation per one, not one per position.
                stale = per_position
                if x[row, d] != 0:
                    stale = True
                    for u in range(0, units, WIDTH):
                        store(a, row, u, load(a, row, u) + spread(x, row, d) * read(W, d, u))


@jit
def _dense_forward(x: Floats, layer: Layer, sigmoid: bool, y: Floats) -> None:
    """With a row in each lane, a position's outputs are one product with a panel."""
    W, scale, bias, V = layer
    (dims, units), outputs = W.shape, len(V) // len(W)
    values, a, h, product = new_panel(dims), new_panel(units), new_panel(units), new_panel(outputs)
    for first in range(0, len(x), WIDTH):
        rows = min(WIDTH, len(x) - first)
        a[:], values[:] = 0, 0
        for row in range(rows):
            for d in range(dims):
                values[d, row] = x[first + row, d]
        for d in range(dims):
            k, value = min(d, len(bias) - 1), load(values, d, 0)
            for u in range(units):
                z = spread(scale, k, 0) * load(a, u, 0) + spread(bias, k, u)
                store(h, u, 0, _activate(z, sigmoid))
                store(a, u, 0, load(a, u, 0) + value * spread(W, d, u))
            multiply(V[d * outputs : (d + 1) * outputs, :], h, product, rows)
            for row in range(rows):
                for p in range(outputs):
                    y[first + row, np.uintp(d * outputs + p)] = product[p, row]


@jit
def _segment_ends(x: Floats) -> NDArray[np.int32]:
    """Each row's non-zero positions, then its last: where a run of equal activations ends."""
    ends = np.empty(x.shape, np.int32)
    for row in range(len(x)):
        count = 0
        for d in range(x.shape[1] - 1):
            ends[row, count] = d
            count += x[row, d] != 0
        ends[row, count] = x.shape[1] - 1
    return ends


@jit
def _sparse_backward(
    x: Floats, layer: Layer, sigmoid: bool, dy: Floats, gradients: Layer, columns: range
) -> None:
    W, scale, bias, V = layer
    dW, _, dbias, dV = gradients
    dims, ends = len(W), _segment_ends(x)
    w, v, dw, dv = new_panel(dims), new_panel(dims), new_panel(dims), new_panel(dims)
    dz = new_panel(dims)  # one row per segment
    for column in columns:
        cut_panel(W, column, w)
        cut_panel(V, column, v)
        dw[:], dv[:] = 0, 0
        db = splat(0.0)
        for row in range(len(x)):
            z, start, segments = read(bias, 0, column), 0, 0
            while start < dims:
                end = ends[row, np.uintp(segments)]
                h, dh = _activate(z, sigmoid), splat(0.0)
                for d in range(start, end + 1):
                    dh += spread(dy, row, d) * load(v, d, 0)
                    store(dv, d, 0, load(dv, d, 0) + spread(dy, row, d) * h)
                store(dz, segments, 0, _through_activation(dh, h, sigmoid))
                z += scale[0, 0] * x[row, np.uintp(end)] * load(w, end, 0)
                start, segments = end + 1, segments + 1
            later = splat(0.0)  # W[d] reaches every segment after d
            for segment in range(segments - 1, -1, -1):
                d = ends[row, np.uintp(segment)]
                store(dw, d, 0, load(dw, d, 0) + scale[0, 0] * x[row, np.uintp(d)] * later)
                later += load(dz, segment, 0)
            db += later
        paste_panel(dw, dW, column)
        paste_panel(dv, dV, column)
        write(dbias, 0, column, db)


@jit
def _dense_backward(
    x: Floats, layer: Layer, sigmoid: bool, dy: Floats, gradients: Layer, columns: range
) -> None:
    W, scale, bias, V = layer
    dW, dscale, dbias, dV = gradients
    rows, dims, outputs = len(x), len(W), len(V) // len(W)
    a, h, dh, da = new_panel(rows), new_panel(rows), new_panel(rows), new_panel(rows)
    v, dv, dw, earlier = new_panel(outputs), new_panel(outputs), new_panel(dims), new_panel(dims)
    for column in columns:
        a[:], da[:], units = 0, 0, W.shape[1] - column
        db = ds = splat(0.0)
        for d in range(dims):
            k = min(d, len(bias) - 1)
            s, b, w = spread(scale, k, 0), read(bias, k, column), read(W, d, column)
            for row in range(rows):
                store(h, row, 0, _activate(s * load(a, row, 0) + b, sigmoid))
            start, stop = d * outputs, (d + 1) * outputs
            multiply(dy[:, start:stop].T, h, dv, units)
            paste_panel(dv, dV[start:stop], column)
            cut_panel(V[start:stop], column, v)
            multiply(dy[:, start:stop], v, dh, units)
            if k == d:
                db = ds = splat(0.0)
            unreached = splat(0.0)
            for row in range(rows):
                dz = _through_activation(load(dh, row, 0), load(h, row, 0), sigmoid)
                db += dz
                ds += dz * load(a, row, 0)
                store(da, row, 0, load(da, row, 0) + s * dz)
                unreached += spread(x, row, d) * load(da, row, 0)
                store(a, row, 0, load(a, row, 0) + spread(x, row, d) * w)
            write(dbias, k, column, db)
            write(dscale, k, column, ds)
            store(earlier, d, 0, unreached)
        # W[d] reaches the positions after d: all of them, less those up to d.
        multiply(x.T[:dims, :], da, dw, units)
        for d in range(dims):
            write(dW, d, column, load(dw, d, 0) - load(earlier, d, 0))


@kernel
def sparse_forward(x: Floats, layer: Layer, sigmoid: bool, workers: int, y: Floats) -> None:
    """For few outputs per position."""
    for worker in prange(workers):
        first, stop = block(worker, workers, len(x))
        for start in range(first, stop, ROW_BLOCK):
            end = min(start + ROW_BLOCK, stop)
            _sparse_forward(x[start:end], layer, sigmoid, y[start:end])


@kernel
def dense_forward(x: Floats, layer: Layer, sigmoid: bool, workers: int, y: Floats) -> None:
    for worker in prange(workers):
        first, stop = block(worker, workers, len(x))
        _dense_forward(x[first:stop], layer, sigmoid, y[first:stop])


@kernel
def sparse_backward(
    x: Floats, layer: Layer, sigmoid: bool, workers: int, dy: Floats, gradients: Layer
) -> None:
    """For one output per position and one bias for all; the scale's gradient is left out."""
    for worker in prange(workers):
        _sparse_backward(
            x, layer, sigmoid, dy, gradients, share(worker, workers, layer[0].shape[1])
        )


@kernel
def dense_backward(
    x: Floats, layer: Layer, sigmoid: bool, workers: int, dy: Floats, gradients: Layer
) -> None:
    for worker in prange(workers):
        _dense_backward(x, layer, sigmoid, dy, gradients, share(worker, workers, layer[0].shape[1]))
