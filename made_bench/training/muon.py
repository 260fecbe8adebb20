"""Muon (Jordan et al. 2024): a step that is equally long in every direction of a matrix."""

import torch
from torch import Tensor

from made_bench.kernels.update import Constants, Rule, Step

# Of the odd quintic whose five applications take singular values to about 1.
QUINTIC, ITERATIONS = (3.4445, -4.775, 2.0315), 5
STEP_SIZE = 0.2  # the root mean square of a step at rate 1, which is about Adam's
LEAST_SIDE = 8  # a layer with fewer inputs or outputs has too few directions to equalise


def suits(weight: Tensor) -> bool:
    return weight.ndim > 1 and min(weight.shape[:2]) > LEAST_SIDE


def orthogonalised(matrix: Tensor) -> Tensor:
    """U V^T, roughly, where matrix = U S V^T: by the Newton-Schulz iteration."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    a, b, c = QUINTIC
    x: Tensor = matrix / (matrix.norm() + 1e-7)
    for _ in range(ITERATIONS):
        gram = x @ x.T
        x = torch.addmm(x, gram.addmm(gram, gram, beta=b, alpha=c), x, beta=a)
    return x


def rule(weight: Tensor) -> Rule:
    """Nesterov momentum, under Adam's constants. A convolution has one row for each map."""

    def formula(g: Tensor, mean: Tensor, unused: Tensor, constants: Constants) -> Step:
        rate, _, momentum, *_ = constants
        mean = g.lerp(mean, momentum)
        direction = orthogonalised(g.lerp(mean, momentum).view(len(weight), -1))
        return rate * STEP_SIZE * max(direction.shape) ** 0.5 * direction.ravel(), mean, unused

    return Rule(formula, slots=1)
