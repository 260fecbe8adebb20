"""A linear layer whose mask, once its units are sorted by degree, is a staircase."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor

from made_bench.kernels import linear_cpu
from made_bench.kernels.device import on_device, take
from made_bench.kernels.jit import Floats, Indices, array, has_kernel, workers


@dataclass(frozen=True)
class Connections:
    """Which weights a layer uses. The layer's input and output are in sorted order."""

    first: Indices  # input i feeds the outputs from first[i] on; never decreases
    # Where the sorted inputs' rows and the sorted outputs' columns lie in the stored weights,
    # or None if the weights are stored sorted.
    places: tuple[Indices, Indices] | None = None


def linear(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    connections: Connections | None = None,
    *,
    relu: bool = False,
) -> Tensor:
    """x @ (weight * mask) + bias, with `weight` of shape (inputs, outputs); dense by default."""
    connections = connections or _dense(len(weight))
    if not has_kernel(x):
        return linear_expression(x, weight, bias, connections, relu)
    y: Tensor = _Linear.apply(x, weight, bias, connections, relu)
    return y


def linear_expression(
    x: Tensor, weight: Tensor, bias: Tensor | None, connections: Connections, relu: bool
) -> Tensor:
    """The rows and the mask are put in the weights' order, since the weights are the largest."""
    first, ranks = connections.first, np.arange(weight.shape[1])
    if connections.places:
        unsorted, ranks = map(_inverse, connections.places)
        x, first = take(x, unsorted), first[unsorted]
    if first.any():
        weight = weight * (on_device(ranks, x) >= on_device(first, x)[:, None])
    y = x @ weight if bias is None else torch.addmm(bias, x, weight)
    if connections.places:
        y = take(y, connections.places[1])
    return y.relu() if relu else y


def sort_weight(weight: Tensor, connections: Connections) -> Tensor:
    """A layer's weights in sorted order, not yet masked."""
    if connections.places is None:
        return weight
    rows, columns = connections.places
    return take(weight.index_select(0, on_device(rows, weight)), columns)


@cache
def _dense(inputs: int) -> Connections:
    return Connections(np.zeros(inputs, np.int64))


def _gather(weight: Floats, bias: Floats, rows: Indices, columns: Indices) -> tuple[Floats, Floats]:
    gathered = np.empty_like(weight)
    linear_cpu.gather(weight, rows, columns, gathered)
    return gathered, bias.take(columns, axis=1)


def _inverse(permutation: Indices) -> Indices:
    inverse = np.empty_like(permutation)
    inverse[permutation] = np.arange(len(permutation))
    return inverse


class _Linear(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        x: Tensor,
        weight: Tensor,
        bias: Tensor | None,
        connections: Connections,
        relu: bool,
    ) -> Tensor:
        inputs, w = array(x), array(weight)
        if inputs.shape[1:] != w.shape[:1]:
            raise ValueError(f"a layer of {len(w)} inputs was given shape {inputs.shape}")
        b = np.zeros((1, w.shape[1]), np.float32) if bias is None else array(bias)[None]
        threads = workers(len(inputs) * w.size)
        if connections.places:
            w, b = _gather(w, b, *connections.places)
        outputs = np.empty((len(inputs), w.shape[1]), np.float32)
        linear_cpu.forward(inputs, w, b, connections.first, relu, outputs, threads)
        ctx.state = inputs, w, connections, outputs if relu else outputs[:0], threads
        return torch.from_numpy(outputs)

    @staticmethod
    def backward(ctx: Any, dy: Tensor) -> tuple[Tensor | None, ...]:
        x, w, connections, rectified, threads = ctx.state
        needs_x, _, needs_bias, *_ = ctx.needs_input_grad
        dx = np.empty((len(x), len(w) if needs_x else 0), np.float32)
        dw, db = np.empty_like(w), np.empty((1, w.shape[1]), np.float32)
        linear_cpu.backward(x, w, connections.first, rectified, array(dy), dx, dw, db, threads)
        if connections.places:
            dw, db = _gather(dw, db, *map(_inverse, connections.places))
        return (
            torch.from_numpy(dx) if needs_x else None,
            torch.from_numpy(dw),
            torch.from_numpy(db[0]) if needs_bias else None,
            None,
            None,
        )
