"""Order-agnostic NADE (Uria et al. 2014): one network for the conditionals of every ordering."""

from abc import abstractmethod
from functools import partial
from typing import Literal

import torch
from pydantic import PositiveInt
from torch import Tensor

from made_bench.kernels.device import take
from made_bench.kernels.jit import Indices
from made_bench.models.base import Domain, Ensemble, mix
from made_bench.models.conditionals import Conditionals
from made_bench.models.distributions import Distribution, draw_category
from made_bench.models.walk import Walk

Orderings = PositiveInt | Literal["single", "estimate"]

ORDERING, VALIDATION = 0, 1  # the two streams of random numbers
SINGLE_ORDERINGS = 10  # that the papers average for the score of a single one
ESTIMATE_MASKS = 16  # for each row


class Orderless(Ensemble):
    """Reads the observed values, and with `input_mask` which they are, and predicts the rest.

    Training draws n uniformly from 0..D-1 and n observed dimensions, and minimises

        D / (D - n) * sum over unobserved d of -log p(x[d] | observed),

    whose expectation is the NLL averaged over all orderings. Early stopping watches that loss
    under at least `valid_masks` fixed masks, each validation row having as many.

    `log_prob` is exact, and mixes `orderings` of them (EoNADE). With `single` or `estimate` it
    uses one, and a run reports the mean over orderings: exactly over ten, or by the loss above.

    Missing cells are left out of all this, as if they came last in every ordering.
    """

    scoring_settings = ("orderings",)
    order_agnostic = True

    def __init__(
        self,
        domain: Domain,
        conditionals: Conditionals,
        input_mask: bool,
        valid_masks: int,
        orderings: Orderings,
    ) -> None:
        super().__init__(domain, members=orderings if isinstance(orderings, int) else 1)
        self.conditionals, self.input_mask, self.valid_masks = conditionals, input_mask, valid_masks
        self.log_scale = conditionals.log_scale
        self.has_gaps = bool(domain.incomplete_rows) or "categorical" in domain.kinds
        self.orderings, self.exact = orderings, orderings != "estimate"
        self.parts = SINGLE_ORDERINGS if orderings == "single" else self.members * self.exact

    @abstractmethod
    def network_outputs(self, inputs: Tensor) -> Tensor:
        """From the observed features, then any mask, to the parameters of every dimension."""

    @abstractmethod
    def walk(self, rows: int) -> Walk: ...

    def _inputs(self, x: Tensor, observed: Tensor) -> Tensor:
        features = self.conditionals.features(x) * self.conditionals.per_feature(observed)
        return torch.cat([features, observed], dim=1) if self.input_mask else features

    def outputs(self, x: Tensor, observed: Tensor) -> Tensor:
        """The parameters of each dimension given those where `observed` is 1. `x` has no NaN."""
        return self.network_outputs(self._inputs(x, observed))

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

    def score_part(self, rows: Tensor, part: int) -> Tensor:
        return self.score(rows, partial(self.member_log_prob, member=part)).to(self.like.dtype)

    def reported_scores(self, rows: Tensor, parts: list[Tensor]) -> Tensor:
        if self.exact:
            return (
                torch.stack(parts).mean(0) if self.orderings == "single" else mix(parts)
            ).double()
        generator = torch.Generator(rows.device).manual_seed(0)  # the same masks for every model
        estimate = partial(self._estimate, generator=generator)
        return torch.stack([self.score(rows, estimate) for _ in range(ESTIMATE_MASKS)]).mean(0)

    def ordering(self, member: int) -> Indices:
        """The dimension at each position."""
        return self.random_state(ORDERING, member).permutation(self.domain.dims)

    def member_log_prob(self, x: Tensor, member: int) -> Tensor:
        return self.ordered_conditionals(x, self.ordering(member)).sum(1)

    def member_log_prob_by_cell(self, x: Tensor, member: int) -> tuple[Tensor, Tensor | None]:
        cells = self.ordered_conditionals(x, ordering := self.ordering(member))
        return cells.sum(1), take(cells, ordering.argsort())

    def ordered_conditionals(self, x: Tensor, ordering: Indices) -> Tensor:
        """The exact log-probability at each position of any one ordering; 0 for a missing cell."""
        known, x = self.conditionals.known(x), x.nan_to_num()
        walk, outputs = self.walk(len(x)), {}
        inputs = walk.by_dim(self._inputs(x, known).T)
        for dim in ordering:
            outputs[dim] = walk.outputs(dim)
            walk.reveal(dim, inputs[dim].T)
        flat = torch.cat([outputs[dim] for dim in range(len(ordering))], dim=1)
        return take(self.conditionals.log_prob(flat, x) * known, ordering)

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
        walk, ordering = self.walk(len(x)), self.ordering(member)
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
