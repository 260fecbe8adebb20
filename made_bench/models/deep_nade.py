"""Order-agnostic NADE (Uria et al. 2014): one network for the conditionals of every ordering."""

from itertools import pairwise
from typing import Annotated

import torch
from pydantic import Field, NonNegativeInt, PositiveInt
from torch import Tensor, nn

from made_bench.kernels.jit import Indices
from made_bench.kernels.linear import linear, on_device
from made_bench.kernels.tied import TiedActivation, tied_layer
from made_bench.models.base import Domain, Ensemble
from made_bench.models.conditionals import RealDistribution, conditionals_for, take
from made_bench.models.distributions import Distribution, draw_category
from made_bench.models.layers import Layer, small_normal
from made_bench.models.walk import Walk

ORDERING, VALIDATION = 0, 1  # the two streams of random numbers


class DeepNADE(Ensemble):
    """Reads the observed values, and with `input_mask` which they are, and predicts the rest.

    Training draws n uniformly from 0..D-1 and n observed dimensions, and minimises

        D / (D - n) * sum over unobserved d of -log p(x[d] | observed),

    whose expectation is the NLL averaged over all orderings. Scoring is exact, and mixes
    `orderings` of them (EoNADE). Early stopping watches the training loss under at least
    `valid_masks` fixed masks, each validation row having as many.

    Missing cells are left out of all this, as if they came last in every ordering.
    """

    scoring_settings = ("orderings",)
    order_agnostic = True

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
        self.conditionals = conditionals_for(domain, distribution, components, scale_mean_gradient)
        self.has_gaps = bool(domain.incomplete_rows) or "categorical" in domain.kinds
        widths = [self.conditionals.inputs + domain.dims * input_mask, *hidden]
        self.layers = [
            Layer(small_normal(below, above), small_normal(above), activation)
            for below, above in pairwise(widths)
        ]
        self.network = nn.ModuleList(self.layers)
        # As tall as the widest layer, since each is the top one at some stage of pretraining.
        self.V = small_normal(max(hidden), self.conditionals.outputs)
        self.b = nn.Parameter(torch.zeros(self.conditionals.outputs))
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
        self.b.copy_(self.conditionals.initial_outputs(rows))

    def decayed_parameters(self) -> list[Tensor]:
        return [self.layers[0].weight]

    def _inputs(self, x: Tensor, observed: Tensor) -> Tensor:
        features = self.conditionals.features(x) * self.conditionals.per_feature(observed)
        return torch.cat([features, observed], dim=1) if self.input_mask else features

    def outputs(self, x: Tensor, observed: Tensor) -> Tensor:
        """The parameters of each dimension given those where `observed` is 1. `x` has no NaN."""
        h = self._inputs(x, observed)
        for layer in self.layers[: self.depth]:
            h = layer.forward(h)
        return linear(h, self.V if h.shape[1] == len(self.V) else self.V[: h.shape[1]], self.b)

    def orderless_log_prob(
        self, x: Tensor, observed: Tensor, known: Tensor | None = None
    ) -> Tensor:
        """Each row's unbiased estimate of its log-probability averaged over orderings."""
        if known is None:
            targets = 1 - observed
            weights = targets * (self.domain.dims / targets.sum(1, keepdim=True))
        else:
            x, targets = x.nan_to_num(), known - observed
            weights = targets * (known.sum(1) / targets.sum(1).clamp(min=1))[:, None]
        log_probs = self.conditionals.log_prob(self.outputs(x, observed), x, training=True)
        return (log_probs * weights).sum(1)

    def _estimate(self, x: Tensor, generator: torch.Generator | None = None) -> Tensor:
        known = self.conditionals.known(x) if self.has_gaps else None
        return self.orderless_log_prob(x, draw_observed(x, generator, known), known)

    def loss(self, x: Tensor, step: int) -> Tensor:
        return self._estimate(x).sum() / -len(x)

    def validation_loss(self, rows: Tensor) -> float:
        generator = torch.Generator(rows.device)
        generator.manual_seed(int(self.random_state(VALIDATION).randint(2**31, dtype="int64")))
        repeated = rows.repeat(-(-self.valid_masks // len(rows)), 1)
        return -self.score(repeated, lambda x: self._estimate(x, generator)).mean().item()

    def ordering(self, member: int) -> Indices:
        """The dimension at each position."""
        return self.random_state(ORDERING, member).permutation(self.domain.dims)

    def member_conditionals(self, x: Tensor, member: int) -> tuple[Tensor, Tensor]:
        ordering = self.ordering(member)
        return self.ordered_conditionals(x, ordering), on_device(ordering, x)

    def ordered_conditionals(self, x: Tensor, ordering: Indices) -> Tensor:
        """The exact log-probability at each position of any one ordering; 0 for a missing cell."""
        if self.depth == 1 and self.conditionals.regular and not x.isnan().any():
            x, conditionals = take(x, ordering), self.conditionals.reordered(ordering)
            return conditionals.log_prob(self._as_nade(conditionals.features(x), ordering), x)
        known, x = self.conditionals.known(x), x.nan_to_num()
        walk, outputs = self._walk(len(x)), {}
        inputs = walk.by_dim(self._inputs(x, known).T)
        for dim in ordering:
            outputs[dim] = walk.outputs(dim)
            walk.reveal(dim, inputs[dim].T)
        flat = torch.cat([outputs[dim] for dim in range(len(ordering))], dim=1)
        return take(self.conditionals.log_prob(flat, x) * known, ordering)

    def _walk(self, rows: int) -> Walk:
        return Walk(self.layers[: self.depth], self.V, self.b, self.conditionals, rows)

    def _as_nade(self, features: Tensor, ordering: Indices) -> Tensor:
        """With one hidden layer an ordering is a NADE, whose bias takes in the mask's weights."""
        dims, first, order = self.domain.dims, self.layers[0], on_device(ordering, features)
        assert first.bias is not None
        bias = first.bias[None]
        if self.input_mask:
            bias = torch.cat([bias, first.weight.index_select(0, dims + order[:-1])]).cumsum(0)
        V = self.V[: bias.shape[1]].T.contiguous().view(dims, -1, bias.shape[1])
        W, V, b = (part.index_select(0, order) for part in (first.weight, V, self.b.view(dims, -1)))
        return tied_layer(features, W, bias.new_ones(len(bias), 1), bias, V, self.activation) + b

    def member_sample(self, n: int, member: int, generator: torch.Generator) -> Tensor:
        nothing = self.like.new_full((n, self.domain.dims), torch.nan)
        return self._member_complete(nothing, member, generator)

    @torch.no_grad()
    def predict(self, x: Tensor) -> list[tuple[Distribution, Tensor]]:
        """These are the same for every ordering in which the dimension follows the known cells."""
        outputs = self.outputs(x.nan_to_num(), self.conditionals.known(x))
        by_dim = outputs.split(self.conditionals.output_sizes.tolist(), dim=1)
        return list(zip(self.conditionals.each, by_dim, strict=True))

    @torch.no_grad()
    def complete(self, x: Tensor, generator: torch.Generator) -> Tensor:
        """A member is drawn by its probability of the known cells, and then draws the rest."""
        weights = torch.stack([self.member_log_prob(x, k) for k in range(self.members)])
        chosen, x = draw_category(weights, 0, generator)[0], x.clone()
        for member in chosen.unique().tolist():
            x[chosen == member] = self._member_complete(x[chosen == member], member, generator)
        return x

    def _member_complete(self, x: Tensor, member: int, generator: torch.Generator) -> Tensor:
        missing, columns = x.isnan(), list(x.T)
        walk, ordering = self._walk(len(x)), self.ordering(member)
        walk.reveal_together(self._inputs(x.nan_to_num(), self.conditionals.known(x)))
        for dim in ordering[missing.any(0).numpy(force=True)[ordering]]:
            distribution, new = self.conditionals.each[dim], missing[:, dim, None]
            drawn = distribution.sample(walk.outputs(dim), generator)
            columns[dim] = drawn.where(new[:, 0], columns[dim])
            features = distribution.features(drawn[:, None]) * new
            walk.reveal(dim, torch.cat([features, new], dim=1) if self.input_mask else features)
        return torch.stack(columns, dim=1)


def draw_observed(
    x: Tensor, generator: torch.Generator | None = None, known: Tensor | None = None
) -> Tensor:
    """Per row, a uniform count in 0..D-1 and a uniform set of that many dimensions, as 0 and 1.

    Those whose random key is below the key of a random dimension are such a set, with no sorting.
    Given `known`, the same holds of each row's known cells.
    """
    keys = torch.empty_like(x).uniform_(generator=generator)
    if known is None:
        pivot = torch.randint(x.shape[1], (len(x), 1), generator=generator, device=x.device)
    else:
        keys += 1 - known
        pivot = (torch.empty_like(x).uniform_(generator=generator) + known).argmax(1, keepdim=True)
    return keys.lt_(keys.gather(1, pivot).clamp_(max=1))
