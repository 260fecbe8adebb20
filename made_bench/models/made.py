"""MADE (Germain et al. 2015): an autoencoder, masked so that one pass gives every conditional."""

import math
from functools import partial
from itertools import pairwise
from typing import Annotated, Any, Literal

import numpy as np
import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from made_bench.errors import UserError
from made_bench.kernels.device import take
from made_bench.models.base import Domain, Ensemble
from made_bench.models.conditionals import RealDistribution, conditionals_for, places
from made_bench.models.layers import Activation, Layer, orthogonal
from made_bench.models.made_sampler import sample_in_one_pass
from made_bench.models.masks import Mask, draw_mask
from made_bench.models.ordering import greedy_ordering

MEMBER, UPDATE, FIRST = 0, 1, 2  # the two streams of masks, and a greedy ordering's start
MAX_PAIRS = 2**28  # as weights, with their gradients and the optimiser's state, about 6 GB
ORDERING_ROWS = 10_000  # are enough for its correlations


class MADE(Ensemble):
    """With no hidden layer this is the fully visible sigmoid belief network (FVSBN).

    Training cycles through a list of `masks`, and scoring mixes them. With `unlimited` masks each
    update draws a new one, early stopping mixes `valid_masks` and scoring mixes `test_masks`.

    The last arguments go beyond the paper, and are off unless given. With `centred`, inputs lose
    their training means and the model starts as the independent one.
    """

    scoring_settings = ("test_masks",)

    centre: Tensor | None  # (1, inputs)
    greedy: Tensor | None  # the dimension at each position

    def __init__(
        self,
        domain: Domain,
        *,
        hidden: list[PositiveInt],
        activation: Activation,
        direct: bool,
        conditioning: bool,
        ordering: Literal["natural", "random", "greedy"],
        masks: PositiveInt | Literal["unlimited"],
        valid_masks: PositiveInt,
        test_masks: PositiveInt,
        distribution: RealDistribution | None,
        components: PositiveInt,
        centred: bool = False,
        even_degrees: bool = False,
        dropout: Annotated[float, Field(ge=0, lt=1)] = 0.0,
    ) -> None:
        super().__init__(domain, members=test_masks if masks == "unlimited" else masks)
        self.masks = masks
        self.valid_masks = valid_masks if masks == "unlimited" else masks
        self.even_degrees, self.dropout = even_degrees, dropout
        self.ordering = None if ordering == "random" else np.arange(domain.dims)  # of every mask
        self.conditionals = conditionals_for(
            domain, distribution, components, scale_mean_gradient=False
        )
        self.log_scale = self.conditionals.log_scale
        inputs, outputs = self.conditionals.inputs, self.conditionals.outputs
        self.widths = [inputs, *hidden]
        self.register_buffer("centre", torch.zeros(1, inputs) if centred else None)
        self.register_buffer("greedy", torch.arange(domain.dims) if ordering == "greedy" else None)
        self.register_load_state_dict_post_hook(MADE._follow_greedy)  # type: ignore[no-untyped-call]
        pairs = inputs * (outputs if direct or not hidden else inputs * (ordering == "greedy"))
        if pairs > MAX_PAIRS:
            raise UserError(
                f"direct connections or a greedy ordering would need {pairs:,} values: use "
                "model=made model.direct=false model.ordering=random, or model=deep_nade"
            )

        def layer(shape: tuple[int, int], activation: Activation | None) -> Layer:
            companion = orthogonal(*shape) if conditioning else None
            bias = nn.Parameter(torch.zeros(shape[1]))
            return Layer(orthogonal(*shape), bias, activation, companion)

        self.layers = [layer(shape, activation) for shape in pairwise(self.widths)]
        self.layers.append(layer((self.widths[-1], outputs), None))
        self.network = nn.ModuleList(self.layers)
        self.direct = Layer(orthogonal(inputs, outputs), None) if direct and hidden else None

    @classmethod
    def scoring(cls, arguments: dict[str, Any]) -> dict[str, Any]:
        return super().scoring(arguments) if arguments["masks"] == "unlimited" else {}

    def draw(self, stream: int, index: int) -> Mask:
        return draw_mask(
            self.random_state(stream, index),
            self.conditionals,
            self.widths[1:],
            ordering=self.ordering,
            even=self.even_degrees,
            stored_sorted=self.masks == 1,
        )

    def mask(self, member: int) -> Mask:
        if member not in self.member_cache:
            self.member_cache[member] = self.draw(MEMBER, member)
        mask: Mask = self.member_cache[member]
        return mask

    def _centre(self, mask: Mask) -> Tensor | None:
        return None if self.centre is None else take(self.centre, mask.inputs)

    def outputs(self, x: Tensor, mask: Mask, dropout: float = 0.0) -> Tensor:
        """The conditionals' parameters. Both they and `x` are in the mask's ordering."""
        y = x = mask.conditionals.features(x)
        if (centre := self._centre(mask)) is not None:
            y = x = x - centre
        for layer, connections in zip(self.layers, mask.layers, strict=True):
            y = layer.forward(y, connections)
            if dropout and layer.activation:
                y = y * torch.rand_like(y).ge_(dropout).div_(1 - dropout)
        if self.direct:
            y = y + self.direct.forward(x, mask.direct)
        return y

    def _conditional_log_probs(self, x: Tensor, mask: Mask, dropout: float = 0.0) -> Tensor:
        x = take(x, mask.ordering)
        return mask.conditionals.log_prob(self.outputs(x, mask, dropout), x)

    def member_log_prob(self, x: Tensor, member: int) -> Tensor:
        return self._conditional_log_probs(x, self.mask(member)).sum(1)

    def member_log_prob_by_cell(self, x: Tensor, member: int) -> tuple[Tensor, Tensor | None]:
        cells = self._conditional_log_probs(x, mask := self.mask(member))
        return cells.sum(1), take(cells, mask.ordering.argsort())

    def loss(self, x: Tensor, step: int) -> Tensor:
        unlimited = self.masks == "unlimited"
        mask = self.draw(UPDATE, step) if unlimited else self.mask(step % self.members)
        return self._conditional_log_probs(x, mask, self.dropout).sum() / -len(x)

    def validation_loss(self, rows: Tensor) -> float:
        return -self.score(rows, partial(self.log_prob, members=self.valid_masks)).mean().item()

    @torch.no_grad()
    def initialise(self, rows: Tensor) -> None:
        """MADE's biases start at zero, but a mixture's components must start apart.

        FVSBN starts as the independent model: its loss is convex, and random weights are only
        noise that early stopping would leave in.
        """
        if self.greedy is not None:
            self._choose_ordering(rows)
        output, independent = self.layers[-1], len(self.layers) == 1 or self.centre is not None
        if self.centre is not None:
            self.centre.copy_(self.conditionals.mean_features(rows, self.like))
        for layer in (output, self.direct):
            if layer and independent:
                layer.weight.zero_()
        if output.bias is not None and (independent or not self.domain.binary):
            start = self.conditionals.initial_outputs(rows)
            by_position = places(self.conditionals.output_sizes, self.mask(0).ordering)
            output.bias.copy_(start[by_position] if self.masks == 1 else start)

    def _choose_ordering(self, rows: Tensor) -> None:
        some = rows[:: math.ceil(len(rows) / ORDERING_ROWS)].to(self.like)
        first = self.random_state(FIRST).randint(self.domain.dims)
        features, sizes = self.conditionals.features(some), self.conditionals.input_sizes
        self.greedy = torch.from_numpy(greedy_ordering(features, sizes, first)).to(rows.device)
        self._follow_greedy()

    def _follow_greedy(self, *_: Any) -> None:
        if self.greedy is not None:
            self.ordering, self.member_cache = self.greedy.numpy(force=True).copy(), {}

    def member_sample(self, n: int, member: int, generator: torch.Generator) -> Tensor:
        mask = self.mask(member)
        return sample_in_one_pass(self.layers, self.direct, mask, self._centre(mask), n, generator)
