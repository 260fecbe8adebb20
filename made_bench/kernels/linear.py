"""A linear layer whose mask, once its units are sorted by degree, is a staircase."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor

from made_bench.kernels import linear_cpu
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
    weight, bias = sort_layer(weight, bias, connections)
    if connections.first.any():
        columns = torch.arange(weight.shape[1], device=x.device)
        weight = weight * (columns >= on_device(connections.first, x)[:, None])
    y = x @ weight if bias is None else torch.addmm(bias, x, weight)
    return y.relu() if relu else y


def sort_layer(
    weight: Tensor, bias: Tensor | None, connections: Connections
) -> tuple[Tensor, Tensor | None]:
    """A layer's parameters in sorted order, not yet masked."""
    if connections.places is None:
        return weight, bias
    rows, columns = (on_device(places, weight) for places in connections.places)
    weight = weight.index_select(0, rows).index_select(1, columns)
    return weight, None if bias is None else bias.index_select(0, columns)


def on_device(indices: Indices, like: Tensor) -> Tensor:
    return torch.from_numpy(indices).to(like.device, non_blocking=True)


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
