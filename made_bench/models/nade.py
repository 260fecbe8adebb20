"""Fixed-order NADE (Larochelle and Murray 2011) and its real-valued form (Uria et al. 2013)."""

from typing import Literal

import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from made_bench.errors import UserError
from made_bench.kernels.tied import TiedActivation, tied_layer
from made_bench.models.base import Domain, Model
from made_bench.models.distributions import RealDistribution, conditional
from made_bench.models.layers import ACTIVATIONS, small_normal


class NADE(Model):
    """One hidden layer, whose weights are tied across the conditionals.

        h[d] = activation(rho[d] (c + sum over k < d of x[k] W[k]))
        outputs[d] = V[d] h[d] + b[d]

    With `rescale`, as in RNADE, rho is learned; otherwise it is 1. Parameters are stored by
    position in the ordering.
    """

    ordering: Tensor  # the dimension at each position
    rho: Tensor

    def __init__(
        self,
        domain: Domain,
        *,
        hidden: list[PositiveInt],
        activation: TiedActivation,
        ordering: Literal["natural", "random"],
        rescale: bool,
        distribution: RealDistribution | None,
        components: PositiveInt,
        scale_mean_gradient: bool,
    ) -> None:
        super().__init__(domain)
        if rescale and domain.binary:
            raise UserError(
                "RNADE is for real values, and the data is binary: "
                "use model=nade, model=made or model=deep_nade"
            )
        if len(hidden) != 1:
            raise UserError("NADE has one hidden layer: for more, use model=deep_nade")
        dims, (units,) = domain.dims, hidden
        self.activation = activation
        self.distribution = conditional(domain, distribution, components, scale_mean_gradient)
        order = torch.randperm(dims) if ordering == "random" else torch.arange(dims)
        self.register_buffer("ordering", order)
        self.W, self.c = small_normal(dims, units), small_normal(1, units)
        self.V = small_normal(dims, self.distribution.size, units)
        self.b = nn.Parameter(torch.zeros(dims, self.distribution.size))
        if rescale:
            self.rho = nn.Parameter(torch.ones(dims, 1))
        else:
            self.register_buffer("rho", torch.ones(1, 1))

    def outputs(self, x: Tensor) -> Tensor:
        """The conditionals' parameters, (B, D, P). Both they and `x` are in the ordering."""
        return tied_layer(x, self.W, self.rho, self.rho * self.c, self.V, self.activation) + self.b

    def log_prob(self, x: Tensor) -> Tensor:
        x = x.index_select(1, self.ordering)
        return self.distribution.log_prob(self.outputs(x), x).sum(1)

    def loss(self, x: Tensor, step: int) -> Tensor:
        x = x.index_select(1, self.ordering)
        return self.distribution.training_log_prob(self.outputs(x), x).sum() / -len(x)

    @torch.no_grad()
    def sample(self, n: int, generator: torch.Generator) -> Tensor:
        x = self.like.new_empty(n, self.domain.dims)
        a, rho = self.c.repeat(n, 1), self.rho.expand(self.domain.dims, 1)
        for d, dim in enumerate(self.ordering.tolist()):
            hidden = ACTIVATIONS[self.activation](rho[d] * a)
            x[:, dim] = self.distribution.sample(self.b[d].addmm(hidden, self.V[d].T), generator)
            a.addr_(x[:, dim], self.W[d])
        return x

    @torch.no_grad()
    def initialise(self, rows: Tensor) -> None:
        self.b.copy_(self.distribution.initial_outputs(rows)[self.ordering])

    def decayed_parameters(self) -> list[Tensor]:
        return [self.W]
