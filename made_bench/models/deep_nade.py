"""Order-agnostic NADE (Uria et al. 2014): one network for the conditionals of every ordering."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Annotated

import torch
from pydantic import Field, NonNegativeInt, PositiveInt
from torch import Tensor, nn

from made_bench.kernels.linear import linear, on_device
from made_bench.kernels.tied import TiedActivation, tied_layer
from made_bench.models.base import Domain, Ensemble
from made_bench.models.distributions import RealDistribution, conditional
from made_bench.models.layers import Layer, small_normal

ORDERING, VALIDATION = 0, 1  # the two streams of random numbers


class DeepNADE(Ensemble):
    """Reads the observed values, and with `input_mask` which they are, and predicts the rest.

    Training draws n uniformly from 0..D-1 and n observed dimensions, and minimises

        D / (D - n) * sum over unobserved d of -log p(x[d] | observed),

    whose expectation is the NLL averaged over all orderings. Scoring is exact, and mixes
    `orderings` of them (EoNADE). Early stopping watches the training loss under at least
    `valid_masks` fixed masks, each validation row having as many.
    """

    scoring_settings = ("orderings",)

    def __init__(
        self,
        domain: Domain,
        *,
        hidden: Annotated[list[PositiveInt], Field(min_length=1)],
        activation: TiedActivation,
        input_mask: bool,
        pretrain_epochs: NonNegativeInt,
        valid_masks: PositiveInt,
        orderings: PositiveInt,
        distribution: RealDistribution | None,
        components: PositiveInt,
        scale_mean_gradient: bool,
    ) -> None:
        super().__init__(domain, members=orderings)
        self.activation, self.input_mask, self.valid_masks = activation, input_mask, valid_masks
        self.distribution = conditional(domain, distribution, components, scale_mean_gradient)
        widths = [domain.dims * (2 if input_mask else 1), *hidden]
        self.layers = [
            Layer(small_normal(below, above), small_normal(above), activation)
            for below, above in pairwise(widths)
        ]
        self.network = nn.ModuleList(self.layers)
        # As tall as the widest layer, since each is the top one at some stage of pretraining.
        self.V = small_normal(max(hidden), domain.dims * self.distribution.size)
        self.b = nn.Parameter(torch.zeros(domain.dims * self.distribution.size))
        self.depth = len(hidden)
        if pretrain_epochs and self.depth > 1:
            self.pretraining = [pretrain_epochs] * self.depth

    def begin_stage(self, stage: int) -> None:
        """Pretraining adds a hidden layer per stage, and draws the output weights anew."""
        if stage < len(self.pretraining):
            self.depth = stage + 1
            self.V.data.copy_(small_normal(*self.V.shape).data)

    @torch.no_grad()
    def initialise(self, rows: Tensor) -> None:
        self.b.copy_(self.distribution.initial_outputs(rows).ravel())

    def decayed_parameters(self) -> list[Tensor]:
        return [self.layers[0].weight]

    def outputs(self, x: Tensor, observed: Tensor) -> Tensor:
        """The parameters of each dimension given those where `observed` is 1: (B, D, P)."""
        h = torch.cat([x * observed, observed], dim=1) if self.input_mask else x * observed
        for layer in self.layers[: self.depth]:
            h = layer.forward(h)
        V = self.V if h.shape[1] == len(self.V) else self.V[: h.shape[1]]
        return linear(h, V, self.b).view(*x.shape, self.distribution.size)

    def orderless_log_prob(self, x: Tensor, observed: Tensor) -> Tensor:
        """Each row's unbiased estimate of its log-probability averaged over orderings."""
        unobserved = 1 - observed
        weights = unobserved * (self.domain.dims / unobserved.sum(1, keepdim=True))
        return (self.distribution.training_log_prob(self.outputs(x, observed), x) * weights).sum(1)

    def loss(self, x: Tensor, step: int) -> Tensor:
        return self.orderless_log_prob(x, draw_observed(x)).sum() / -len(x)

    def validation_loss(self, rows: Tensor) -> float:
        generator = torch.Generator(rows.device)
        generator.manual_seed(int(self.random_state(VALIDATION).randint(2**31, dtype="int64")))

        def estimate(x: Tensor) -> Tensor:
            return self.orderless_log_prob(x, draw_observed(x, generator))

        passes = -(-self.valid_masks // len(rows))
        return -self.score(rows.repeat(passes, 1), estimate).mean().item()

    def ordering(self, member: int) -> Tensor:
        """The dimension at each position."""
        drawn = self.random_state(ORDERING, member).permutation(self.domain.dims)
        return on_device(drawn, self.like)

    def member_log_prob(self, x: Tensor, member: int) -> Tensor:
        return self.ordered_log_prob(x, self.ordering(member))

    def ordered_log_prob(self, x: Tensor, ordering: Tensor) -> Tensor:
        """The exact log-probability under any one ordering."""
        x = x.index_select(1, ordering)
        if self.depth == 1:
            W, bias, V, b = self._as_nade(ordering)
            outputs = tied_layer(x, W, bias.new_ones(len(bias), 1), bias, V, self.activation) + b
        else:
            outputs = torch.stack(list(self._walk(x, ordering)), dim=1)
        return self.distribution.log_prob(outputs, x).sum(1)

    def member_sample(self, n: int, member: int, generator: torch.Generator) -> Tensor:
        ordering, x = self.ordering(member), self.like.new_empty(n, self.domain.dims)
        for d, outputs in enumerate(self._walk(x, ordering)):
            x[:, d] = self.distribution.sample(outputs, generator)
        return x[:, ordering.argsort()]

    def _as_nade(self, ordering: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """W, the first layer's bias, V and b by position. The mask's weights join the bias."""
        dims, first, top = self.domain.dims, self.layers[0], self.layers[self.depth - 1]
        assert first.bias is not None
        bias = first.bias[None]
        if self.input_mask:
            bias = torch.cat([bias, first.weight.index_select(0, dims + ordering[:-1])]).cumsum(0)
        V = self.V[: top.weight.shape[1]].T.contiguous().view(dims, self.distribution.size, -1)
        W, V, b = (
            part.index_select(0, ordering) for part in (first.weight, V, self.b.view(dims, -1))
        )
        return W, bias, V, b

    def _walk(self, x: Tensor, ordering: Tensor) -> Iterator[Tensor]:
        """Each position's outputs, (B, P). Column d of `x` is read after position d is yielded.

        The first layer is a running sum, and only one dimension's outputs are computed.
        """
        W, bias, V, b = self._as_nade(ordering)
        bias, a = bias.expand_as(W), x.new_zeros(len(x), W.shape[1])
        for d in range(self.domain.dims):
            h = self.layers[0].activate(a + bias[d])
            for layer in self.layers[1 : self.depth]:
                h = layer.forward(h)
            yield b[d].addmm(h, V[d].T)
            a.addr_(x[:, d].clone(), W[d])


def draw_observed(x: Tensor, generator: torch.Generator | None = None) -> Tensor:
    """Per row, a uniform count in 0..D-1 and a uniform set of that many dimensions, as 0 and 1.

    Those whose random key is below the key of a random dimension are such a set, with no sorting.
    """
    keys = torch.empty_like(x).uniform_(generator=generator)
    pivot = torch.randint(x.shape[1], (len(x), 1), generator=generator, device=x.device)
    return keys.lt_(keys.gather(1, pivot))
