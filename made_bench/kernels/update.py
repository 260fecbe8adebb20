"""The optimisers' update rules, applied in one pass over memory.

A rule is written once. It runs on tensors as it stands, and on the CPU it is compiled for
vectors. It takes the gradient, its running values and the step's constants, and returns the
amount to subtract from the weight and the new running values.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import torch
from numba import prange
from numba.extending import register_jitable
from torch import Tensor

from made_bench.kernels.jit import Floats, array, has_kernel, inline, kernel, workers
from made_bench.kernels.simd import WIDTH, Vector, absolute, if_less, read, write

Values = Any  # a tensor or a vector
Step = tuple[Values, Values, Values]
Constants = tuple[float, ...]
# The weights of the L2 and L1 penalties, and how the latter's slope fades: l1 / (1 + fading |w|)
Decay = tuple[float, float, float]

# Running values that decay below this become zero, because denormals are slow to compute with.
NEGLIGIBLE = 1e-30
WORK_PER_WEIGHT = 16  # in multiply-adds


@dataclass(frozen=True)
class Rule:
    formula: Callable[[Values, Values, Values, Constants], Step]
    slots: int  # how many running values it keeps per weight: 1 or 2


_formula = register_jitable(forceinline=True)


@_formula
def _sgd(g: Values, velocity: Values, unused: Values, constants: Constants) -> Step:
    gradient_rate, velocity_rate, momentum = constants
    velocity = momentum * velocity + g
    return gradient_rate * g + velocity_rate * velocity, velocity, unused


@_formula
def _adagrad(g: Values, squares: Values, unused: Values, constants: Constants) -> Step:
    rate, epsilon = constants
    squares = squares + g * g
    return rate * g / (squares + epsilon).sqrt(), squares, unused


@_formula
def _adadelta(g: Values, squares: Values, step_squares: Values, constants: Constants) -> Step:
    rate, decay, epsilon = constants
    squares = decay * squares + (1 - decay) * g * g
    step = g * ((step_squares + epsilon) / (squares + epsilon)).sqrt()
    return rate * step, squares, decay * step_squares + (1 - decay) * step * step


@_formula
def _adam(g: Values, mean: Values, squares: Values, constants: Constants) -> Step:
    rate, correction, beta1, beta2, epsilon = constants  # epsilon carries a bias correction too
    mean = beta1 * mean + (1 - beta1) * g
    squares = beta2 * squares + (1 - beta2) * g * g
    return rate * correction * mean / (squares.sqrt() + epsilon), mean, squares


SGD, ADAGRAD = Rule(_sgd, slots=1), Rule(_adagrad, slots=1)
ADADELTA, ADAM = Rule(_adadelta, slots=2), Rule(_adam, slots=2)


Updater = Callable[[Tensor, Constants], None]  # takes a gradient and the step's constants


def updater(rule: Rule, weight: Tensor, state: Tensor, decay: Decay) -> Updater:
    """What steps `weight` and its `state`, (slots, weights), in place."""
    if not (has_kernel(weight) and weight.is_contiguous()):
        return partial(update_expression, rule, weight, state, decay)
    run, w, running = _compiled(rule), array(weight).reshape(1, -1), array(state)
    threads = workers(w.size * WORK_PER_WEIGHT)
    return lambda gradient, constants: run(
        w, array(gradient).reshape(w.shape), running, constants, decay, threads
    )


@torch.no_grad()
def update_expression(
    rule: Rule, weight: Tensor, state: Tensor, decay: Decay, gradient: Tensor, constants: Constants
) -> None:
    l2, l1, fading = decay
    gradient = gradient.add(weight, alpha=l2) if l2 else gradient
    gradient = (
        gradient.addcdiv(weight.sign(), 1 + fading * weight.abs(), value=l1) if l1 else gradient
    )
    step, *running = rule.formula(gradient.reshape(-1), state[0], state[-1], constants)
    weight -= step.view(weight.shape)
    torch.stack(running[: rule.slots], out=state)


@inline
def _flush(value: Vector) -> Vector:
    return if_less(absolute(value), NEGLIGIBLE, 0.0, value)


@cache
def _compiled(rule: Rule) -> Callable[..., None]:
    formula, last = rule.formula, rule.slots - 1

    def run(
        w: Floats, g: Floats, state: Floats, constants: Constants, decay: Decay, workers: int
    ) -> None:
        l2, l1, fading = decay
        part = (w.size // (workers * WIDTH) + 1) * WIDTH
        for worker in prange(workers):
            for i in range(worker * part, min((worker + 1) * part, w.size), WIDTH):
                weight = read(w, 0, i)
                gradient = read(g, 0, i) + l2 * weight
                if l1:
                    slope = if_less(weight, 0.0, -l1, if_less(0.0, weight, l1, 0.0))
                    gradient += slope / (1.0 + fading * absolute(weight))
                step, first, second = formula(
                    gradient, read(state, 0, i), read(state, last, i), constants
                )
                write(w, 0, i, _flush(weight - step))
                write(state, 0, i, _flush(first))
                if last:
                    write(state, last, i, _flush(second))

    run.__qualname__ = formula.__name__  # names the cache file
    return kernel(run)
