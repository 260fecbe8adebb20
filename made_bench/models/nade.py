"""Fixed-order NADE (Larochelle and Murray 2011) and its real-valued form (Uria et al. 2013)."""

from typing import Any, Literal

import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from made_bench.errors import UserError
from made_bench.kernels.tied import TiedActivation, ragged_tied_layer
from made_bench.models.base import Domain, Model
from made_bench.models.conditionals import RealDistribution, conditionals_for
from made_bench.models.layers import ACTIVATIONS, small_normal


class NADE(Model):
    """One hidden layer, whose weights are tied across the conditionals.

        h[d] = activation(rho[d] (c + sum over k < d of x[k] W[k]))
        outputs[d] = V[d] h[d] + b[d]

    With `rescale`, as in RNADE, rho is learned; otherwise it is 1. Parameters are stored by
    position in the ordering.
    """

    mixes_kinds = True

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
        self._by_dim = conditionals_for(domain, distribution, components, scale_mean_gradient)
        self.log_scale = self._by_dim.log_scale
        order = torch.randperm(dims) if ordering == "random" else torch.arange(dims)
        self.register_buffer("ordering", order)
        self.register_load_state_dict_post_hook(NADE._follow_ordering)  # type: ignore[no-untyped-call]
        self._follow_ordering()
        self.W, self.c = small_normal(self.conditionals.inputs, units), small_normal(1, units)
        self.V = small_normal(self.conditionals.outputs, units)
        self.b = nn.Parameter(torch.zeros(self.conditionals.outputs))
        if rescale:
            self.rho = nn.Parameter(torch.ones(dims, 1))
        else:
            self.register_buffer("rho", torch.ones(1, 1))

    def _follow_ordering(self, *_: Any) -> None:
        self.conditionals = self._by_dim.reordered(self.ordering.numpy(force=True))

    def outputs(self, x: Tensor) -> Tensor:
        """The conditionals' parameters. Both they and `x` are in the ordering."""
        sizes = self.conditionals.input_sizes, self.conditionals.output_sizes
        layer = self.W, self.rho, self.rho * self.c, self.V, self.activation
        return ragged_tied_layer(self.conditionals.features(x), *layer, *sizes) + self.b

    def _conditional_log_probs(self, x: Tensor, *, training: bool = False) -> Tensor:
        x = x.index_select(1, self.ordering)
        return self.conditionals.log_prob(self.outputs(x), x, training=training)

    def log_prob(self, x: Tensor) -> Tensor:
        return self._conditional_log_probs(x).sum(1)

    def log_prob_by_cell(self, x: Tensor) -> tuple[Tensor, Tensor | None]:
        cells = self._conditional_log_probs(x)
        return cells.sum(1), cells.index_select(1, self.ordering.argsort())

    def loss(self, x: Tensor, step: int) -> Tensor:
        return self._conditional_log_probs(x, training=True).sum() / -len(x)

    @torch.no_grad()
    def sample(self, n: int, generator: torch.Generator) -> Tensor:
        x = self.like.new_empty(n, self.domain.dims)
        a, rho = self.c.repeat(n, 1), self.rho.expand(self.domain.dims, 1)
        W = self.W.split(self.conditionals.input_sizes.tolist())
        V, b = (part.split(self.conditionals.output_sizes.tolist()) for part in (self.V, self.b))
        for d, dim in enumerate(self.ordering.tolist()):
            distribution, hidden = (
                self.conditionals.each[d],
                ACTIVATIONS[self.activation](rho[d] * a),
            )
            x[:, dim] = distribution.sample(b[d].addmm(hidden, V[d].T), generator)
            a.addmm_(distribution.features(x[:, dim, None]), W[d])
        return x

    @torch.no_grad()
    def initialise(self, rows: Tensor) -> None:
        start = self._by_dim.initial_outputs(rows).split(self._by_dim.output_sizes.tolist())
        self.b.copy_(torch.cat([start[dim] for dim in self.ordering.tolist()]))

    def decayed_parameters(self) -> list[Tensor]:
        return [self.W]
