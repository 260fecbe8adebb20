"""The papers' baselines that are fitted in closed form or by EM."""

import math
from typing import Annotated

import torch
from pydantic import Field, PositiveInt
from torch import Tensor

from made_bench.errors import UserError
from made_bench.models.base import CHUNK_ROWS, Domain, Model
from made_bench.models.distributions import Bernoulli

PseudoCount = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class BernoulliMixture(Model):
    """p(x) = sum_c pi_c prod_d Bernoulli(x[d]; mu[c, d]), by EM with add-`alpha` smoothing."""

    log_weights: Tensor  # (C,)
    logits: Tensor  # (C, D)

    def __init__(self, domain: Domain, *, components: PositiveInt, alpha: PseudoCount) -> None:
        super().__init__(domain)
        domain.require_binary()
        self.alpha = alpha
        self.register_buffer("log_weights", torch.full((components,), -math.log(components)))
        self.register_buffer("logits", torch.randn(components, domain.dims))

    def initialise(self, rows: Tensor) -> None:
        """Components start as random departures from the marginals."""
        self.logits += Bernoulli().initial_outputs(rows).T

    def _joint(self, x: Tensor) -> Tensor:
        """log p(x, c): (B, C)"""
        all_zero = torch.nn.functional.logsigmoid(-self.logits).sum(1)
        return torch.addmm(self.log_weights + all_zero, x, self.logits.T)

    def log_prob(self, x: Tensor) -> Tensor:
        return self._joint(x).logsumexp(1)

    def fit(self, rows: Tensor) -> None:
        ones = torch.zeros_like(self.logits, dtype=torch.float64)
        counts = ones.new_zeros(len(ones), 1)
        for chunk in rows.split(CHUNK_ROWS):
            # In float64, since the zeros are counted by subtraction.
            responsibility = self._joint(chunk.to(self.like)).softmax(1).double()
            ones.addmm_(responsibility.T, chunk.double())
            counts += responsibility.sum(0)[:, None]
        zeros = (counts - ones).clamp(min=0)
        self.logits.copy_((ones + self.alpha).log() - (zeros + self.alpha).log())
        self.log_weights.copy_((counts[:, 0] + self.alpha).log().log_softmax(0))

    def sample(self, n: int, generator: torch.Generator) -> Tensor:
        chosen = self.log_weights.exp().multinomial(n, replacement=True, generator=generator)
        return Bernoulli().sample(self.logits[chosen, :, None], generator)


class ChowLiu(Model):
    """The tree of greatest mutual information, with add-`alpha` smoothing (Chow and Liu 1968)."""

    ordering: Tensor  # parents before their children
    parent: Tensor  # the root is its own
    logits: Tensor  # (2, D): of x[d] = 1 when its parent is 0, and when it is 1

    def __init__(self, domain: Domain, *, alpha: PseudoCount) -> None:
        super().__init__(domain)
        domain.require_binary()
        self.alpha = alpha
        self.register_buffer("ordering", torch.arange(domain.dims))
        self.register_buffer("parent", torch.zeros(domain.dims, dtype=torch.int64))
        self.register_buffer("logits", torch.zeros(2, domain.dims))

    def fit(self, rows: Tensor) -> None:
        from scipy.sparse import csgraph  # slow to import, and needed only here

        dims = self.domain.dims
        both = rows.new_zeros(dims, dims, dtype=torch.float64)
        for chunk in rows.split(CHUNK_ROWS):
            both.addmm_(chunk.T.double(), chunk.double())
        ones = both.diagonal()
        only_i, only_j = ones[:, None] - both, ones - both
        neither = len(rows) - both - only_i - only_j
        # counts[a, b, i, j] rows have x[i] = a and x[j] = b.
        counts = torch.stack([neither, only_j, only_i, both]).view(2, 2, dims, dims) + self.alpha
        joint = counts / counts.sum((0, 1))
        independent = joint.sum(1, keepdim=True).log() + joint.sum(0, keepdim=True).log()
        information = (joint * (joint.log() - independent)).sum((0, 1))
        # It is below log 2, so every cost is positive, as SciPy requires of an edge.
        tree = csgraph.minimum_spanning_tree(1 - information.cpu().numpy())
        ordering, parent = csgraph.breadth_first_order(tree, 0, directed=False)
        self.ordering.copy_(torch.from_numpy(ordering))
        self.parent.copy_(torch.from_numpy(parent.clip(min=0)))
        family = counts[:, :, self.parent, torch.arange(dims)]  # (parent's value, own value, D)
        family[:, :, 0] = family[:, :, 0].sum(0)
        self.logits.copy_(family[:, 1].log() - family[:, 0].log())

    def log_prob(self, x: Tensor) -> Tensor:
        logits = torch.where(x.index_select(1, self.parent) > 0, self.logits[1], self.logits[0])
        return Bernoulli().log_prob(logits[..., None], x).sum(1)

    def sample(self, n: int, generator: torch.Generator) -> Tensor:
        x = self.like.new_zeros(n, self.domain.dims)
        for d in self.ordering.tolist():
            logits = self.logits[x[:, self.parent[d]].long(), d]
            x[:, d] = Bernoulli().sample(logits[:, None], generator)
        return x


class Gaussian(Model):
    """One Gaussian with a full covariance, by maximum likelihood."""

    mean: Tensor
    cholesky: Tensor

    def __init__(self, domain: Domain) -> None:
        super().__init__(domain)
        if domain.binary:
            raise UserError("a Gaussian is for real values, and the data is binary: use model=made")
        self.register_buffer("mean", torch.zeros(domain.dims))
        self.register_buffer("cholesky", torch.eye(domain.dims))

    def fit(self, rows: Tensor) -> None:
        covariance = torch.atleast_2d(rows.double().T.cov(correction=0))
        cholesky, failed = torch.linalg.cholesky_ex(covariance)
        # Rounding can leave a singular covariance just positive, and its score meaningless.
        if failed or (cholesky.diagonal() < 1e-5 * covariance.diagonal().sqrt()).any():
            raise UserError("no Gaussian fits: a column is a linear function of the others")
        self.mean.copy_(rows.double().mean(0))
        self.cholesky.copy_(cholesky)

    def log_prob(self, x: Tensor) -> Tensor:
        z: Tensor = torch.linalg.solve_triangular(self.cholesky, (x - self.mean).T, upper=False)
        log_normaliser = (self.cholesky.diagonal() * math.sqrt(2 * math.pi)).log().sum()
        return -0.5 * z.square().sum(0) - log_normaliser

    def sample(self, n: int, generator: torch.Generator) -> Tensor:
        z = self.like.new_empty(n, self.domain.dims).normal_(generator=generator)
        return self.mean + z @ self.cholesky.T
