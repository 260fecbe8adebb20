"""NADE's tied hidden layer and its read-out, for all positions at once.

    a[d] = sum over k < d of x[k] W[k]
    y[d] = V[d] activation(scale[d] a[d] + bias[d])

`scale` and `bias` have a row per position, or a single row that serves all.
"""

from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor

from made_bench.kernels import tied_cpu
from made_bench.kernels.device import on_device
from made_bench.kernels.jit import Indices, array, has_kernel, workers

TiedActivation = Literal["sigmoid", "relu"]

MAX_HIDDEN_ELEMENTS = 2**25  # of the rows x D x H tensor that the torch expression builds


def tied_layer(
    x: Tensor,  # (B, D)
    W: Tensor,  # (D, H)
    scale: Tensor,  # (D, 1) or (1, 1)
    bias: Tensor,  # (D, H) or (1, H), with as many rows as `scale`
    V: Tensor,  # (D, P, H)
    activation: TiedActivation,
) -> Tensor:  # (B, D, P)
    """The P outputs of every position. The kernel differentiates parameters, not `x`."""
    if not has_kernel(x) or x.requires_grad:
        return tied_expression(x, W, scale, bias, V, activation)
    y: Tensor = _Tied.apply(x, W, scale, bias, V, activation == "sigmoid")
    return y


def ragged_tied_layer(
    x: Tensor,  # (B, sum of inputs)
    W: Tensor,  # (sum of inputs, H)
    scale: Tensor,
    bias: Tensor,
    V: Tensor,  # (sum of outputs, H)
    activation: TiedActivation,
    inputs: Indices,  # how many each position has
    outputs: Indices,
) -> Tensor:  # (B, sum of outputs)
    """`tied_layer` for positions that differ in their numbers of inputs and of outputs.

    Each position is spread over slots of one output. Its outputs come first, with zeros for
    inputs, which leave the hidden layer as it was; its inputs start at the last of them.
    """
    if len(W) == len(inputs) and (outputs == outputs[0]).all():
        by_position = V.view(len(W), -1, V.shape[1])
        return tied_layer(x, W, scale, bias, by_position, activation).flatten(1)
    slots = outputs + inputs - 1
    position = np.arange(len(slots)).repeat(slots)
    within = np.arange(len(position)) - (slots.cumsum() - slots)[position]
    reads, writes = within >= outputs[position] - 1, within < outputs[position]
    source, target = (on_device((used.cumsum() - 1).clip(min=0), x) for used in (reads, writes))
    if len(scale) > 1:
        scale, bias = (rows.index_select(0, on_device(position, x)) for rows in (scale, bias))
    x = x.index_select(1, source) * on_device(reads.astype(np.int64), x)
    W, V = W.index_select(0, source), V.index_select(0, target)
    y = tied_layer(x, W, scale, bias, V[:, None], activation).flatten(1)
    return y.index_select(1, on_device(np.flatnonzero(writes), x))


def tied_expression(
    x: Tensor, W: Tensor, scale: Tensor, bias: Tensor, V: Tensor, activation: TiedActivation
) -> Tensor:
    outputs = []
    for rows in x.split(max(1, MAX_HIDDEN_ELEMENTS // W.numel())):
        terms = rows.T[:-1, :, None] * W[:-1, None]  # (D - 1, B, H)
        a = torch.nn.functional.pad(terms.cumsum(0), (0, 0, 0, 0, 1, 0))  # (D, B, H)
        hidden = getattr(torch, activation)(torch.addcmul(bias[:, None], scale[:, None], a))
        outputs.append(torch.bmm(hidden, V.mT).transpose(0, 1))
    return torch.cat(outputs)


class _Tied(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, x: Tensor, W: Tensor, scale: Tensor, bias: Tensor, V: Tensor, sigmoid: bool
    ) -> Tensor:
        (dims, outputs, hidden), rows = V.shape, len(x)
        if x.shape[1:] != (dims,):
            raise ValueError(f"a layer of {dims} inputs was given shape {tuple(x.shape)}")
        layer = array(W), array(scale), array(bias), array(V).reshape(-1, hidden)
        ctx.state = state = array(x), layer, sigmoid, workers(rows * V.numel())
        y = np.empty((rows, dims * outputs), np.float32)
        (tied_cpu.sparse_forward if outputs <= 2 else tied_cpu.dense_forward)(*state, y)
        return torch.from_numpy(y.reshape(rows, dims, outputs))

    @staticmethod
    def backward(ctx: Any, dy: Tensor) -> tuple[Tensor | None, ...]:
        rows, dims, outputs = dy.shape
        x, layer, sigmoid, threads = ctx.state
        W, scale, bias, V = layer
        # The scale's gradient comes per hidden unit, so that threads share nothing.
        dW, dscale, dbias, dV = map(np.empty_like, (W, bias, bias, V))
        sparse = outputs == 1 and len(scale) == 1 and not ctx.needs_input_grad[2]
        run = tied_cpu.sparse_backward if sparse else tied_cpu.dense_backward
        flat = array(dy).reshape(rows, dims * outputs)
        run(x, layer, sigmoid, threads, flat, (dW, dscale, dbias, dV))
        return (
            None,
            torch.from_numpy(dW),
            None if sparse else torch.from_numpy(dscale.sum(1, keepdims=True)),
            torch.from_numpy(dbias),
            torch.from_numpy(dV.reshape(dims, outputs, -1)),
            None,
        )
