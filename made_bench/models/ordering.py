"""An ordering that is chosen from the training rows."""

import numpy as np
import torch
from torch import Tensor

from made_bench.kernels.jit import Indices


def greedy_ordering(features: Tensor, sizes: Indices, first: int) -> Indices:
    """From dimension `first`, each next one is the best predicted, linearly, by those before it.

    Neighbouring pixels, and the bits of one category, thus come together. This is a Cholesky
    factorisation of the correlations that pivots on the least share of variance left.
    `features` is (rows, sum of sizes), where dimension d has sizes[d] adjacent columns.
    """
    correlations = _correlations(features).cpu()
    factor, done = torch.empty_like(correlations), 0
    left, starts = np.ones(len(factor)), sizes.cumsum() - sizes
    ordering = [first]
    while len(ordering) < len(sizes):
        for feature in range(starts[ordering[-1]], starts[ordering[-1]] + sizes[ordering[-1]]):
            residual = correlations[feature].addmv(
                factor[:done].T, factor[:done, feature], alpha=-1
            )
            factor[done] = residual / residual[feature].clamp(min=1e-6).sqrt()
            left -= factor[done].square().numpy()
            done += 1
        shares = np.add.reduceat(left, starts) / sizes
        shares[ordering] = np.inf
        ordering.append(int(shares.argmin()))
    return np.array(ordering)


def _correlations(features: Tensor) -> Tensor:
    centred = features - features.mean(0)
    scatter = centred.T @ centred
    scatter.diagonal().add_(1)  # so that constant and collinear features have some variance left
    scale = scatter.diagonal().rsqrt()
    return scatter.mul_(scale).mul_(scale[:, None])
