"""MADE (Germain et al. 2015): an autoencoder, masked so that one pass gives every conditional."""

from functools import partial
from itertools import pairwise
from typing import Any, Literal

import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from made_bench.errors import UserError
from made_bench.kernels.device import on_device, take
from made_bench.models.base import Domain, Ensemble
from made_bench.models.conditionals import RealDistribution, conditionals_for, places
from made_bench.models.layers import Activation, Layer, orthogonal
from made_bench.models.made_sampler import sample_in_one_pass
from made_bench.models.masks import Mask, draw_mask

MEMBER, UPDATE = 0, 1  # the two streams of masks
MAX_DIRECT_WEIGHTS = 2**28  # with their gradients and the optimiser's state, about 6 GB


class MADE(Ensemble):
    """With no hidden layer this is the fully visible sigmoid belief network (FVSBN).

    Training cycles through a list of `masks`, and scoring mixes them. With `unlimited` masks each
    update draws a new one, early stopping mixes `valid_masks` and scoring mixes `test_masks`.
    """

    scoring_settings = ("test_masks",)

    def __init__(
        self,
        domain: Domain,
        *,
        hidden: list[PositiveInt],
        activation: Activation,
        direct: bool,
        conditioning: bool,
        ordering: Literal["natural", "random"],
        masks: PositiveInt | Literal["unlimited"],
        valid_masks: PositiveInt,
        test_masks: PositiveInt,
        distribution: RealDistribution | None,
        components: PositiveInt,
    ) -> None:
        super().__init__(domain, members=test_masks if masks == "unlimited" else masks)
        self.masks, self.period = masks, None if masks == "unlimited" else masks
        self.valid_masks = valid_masks if masks == "unlimited" else masks
        self.shuffle = ordering == "random"
        self.conditionals = conditionals_for(
            domain, distribution, components, scale_mean_gradient=False
        )
        self.log_scale = self.conditionals.log_scale
        inputs, outputs = self.conditionals.inputs, self.conditionals.outputs
        self.widths = [inputs, *hidden]
        if (direct or not hidden) and inputs * outputs > MAX_DIRECT_WEIGHTS:
            raise UserError(
                f"direct connections would need {inputs * outputs:,} weights: "
                "use model=made model.direct=false, or model=deep_nade"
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
            shuffle=self.shuffle,
            stored_sorted=self.masks == 1,
        )

    def mask(self, member: int) -> Mask:
        if member not in self.member_cache:
            self.member_cache[member] = self.draw(MEMBER, member)
        mask: Mask = self.member_cache[member]
        return mask

    def outputs(self, x: Tensor, mask: Mask) -> Tensor:
        """The conditionals' parameters. Both they and `x` are in the mask's ordering."""
        y = x = mask.conditionals.features(x)
        for layer, connections in zip(self.layers, mask.layers, strict=True):
            y = layer.forward(y, connections)
        if self.direct:
            y = y + self.direct.forward(x, mask.direct)
        return y

    def _conditional_log_probs(self, x: Tensor, mask: Mask) -> Tensor:
        x = take(x, mask.ordering)
        return mask.conditionals.log_prob(self.outputs(x, mask), x)

    def member_conditionals(self, x: Tensor, member: int) -> tuple[Tensor, Tensor]:
        mask = self.mask(member)
        return self._conditional_log_probs(x, mask), on_device(mask.ordering, x)

    def loss(self, x: Tensor, step: int) -> Tensor:
        unlimited = self.masks == "unlimited"
        mask = self.draw(UPDATE, step) if unlimited else self.mask(step % self.members)
        return self._conditional_log_probs(x, mask).sum() / -len(x)

    def validation_loss(self, rows: Tensor) -> float:
        return -self.score(rows, partial(self.log_prob, members=self.valid_masks)).mean().item()

    @torch.no_grad()
    def initialise(self, rows: Tensor) -> None:
        """MADE's biases start at zero, but a mixture's components must start apart.

        FVSBN starts as the independent model: its loss is convex, and random weights are only
        noise that early stopping would leave in.
        """
        output, visible = self.layers[-1], len(self.layers) == 1
        if visible:
            output.weight.zero_()
        if output.bias is not None and (visible or not self.domain.binary):
            start = self.conditionals.initial_outputs(rows)
            by_position = places(self.conditionals.output_sizes, self.mask(0).ordering)
            output.bias.copy_(start[by_position] if self.masks == 1 else start)

    def member_sample(self, n: int, member: int, generator: torch.Generator) -> Tensor:
        return sample_in_one_pass(self.layers, self.direct, self.mask(member), n, generator)
