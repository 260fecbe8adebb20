"""MADE (Germain et al. 2015): an autoencoder, masked so that one pass gives every conditional."""

from functools import partial
from itertools import pairwise
from typing import Any, Literal

import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from made_bench.kernels.linear import on_device
from made_bench.models.base import Domain, Ensemble
from made_bench.models.distributions import RealDistribution, conditional
from made_bench.models.layers import Activation, Layer, orthogonal
from made_bench.models.made_sampler import sample_in_one_pass
from made_bench.models.masks import Mask, draw_mask

MEMBER, UPDATE = 0, 1  # the two streams of masks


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
        self.masks = masks
        self.valid_masks = valid_masks if masks == "unlimited" else masks
        self.shuffle = ordering == "random"
        self.widths = [domain.dims, *hidden]
        self.distribution = conditional(domain, distribution, components, scale_mean_gradient=False)
        outputs = domain.dims * self.distribution.size

        def layer(shape: tuple[int, int], activation: Activation | None) -> Layer:
            companion = orthogonal(*shape) if conditioning else None
            bias = nn.Parameter(torch.zeros(shape[1]))
            return Layer(orthogonal(*shape), bias, activation, companion)

        self.layers = [layer(shape, activation) for shape in pairwise(self.widths)]
        self.layers.append(layer((self.widths[-1], outputs), None))
        self.network = nn.ModuleList(self.layers)
        self.direct = Layer(orthogonal(domain.dims, outputs), None) if direct and hidden else None

    @classmethod
    def scoring(cls, arguments: dict[str, Any]) -> dict[str, Any]:
        return super().scoring(arguments) if arguments["masks"] == "unlimited" else {}

    def draw(self, stream: int, index: int) -> Mask:
        return draw_mask(
            self.random_state(stream, index),
            self.widths,
            self.distribution.size,
            shuffle=self.shuffle,
            stored_sorted=self.masks == 1,
        )

    def mask(self, member: int) -> Mask:
        if member not in self.member_cache:
            self.member_cache[member] = self.draw(MEMBER, member)
        mask: Mask = self.member_cache[member]
        return mask

    def outputs(self, x: Tensor, mask: Mask) -> Tensor:
        """The conditionals' parameters, (B, D, P). Both they and `x` are in the mask's ordering."""
        y = x
        for layer, connections in zip(self.layers, mask.layers, strict=True):
            y = layer.forward(y, connections)
        if self.direct:
            y = y + self.direct.forward(x, mask.direct)
        return y.view(*x.shape, self.distribution.size)

    def _conditional_log_probs(self, x: Tensor, mask: Mask) -> Tensor:
        x = x.index_select(1, on_device(mask.ordering, x))
        return self.distribution.log_prob(self.outputs(x, mask), x)

    def member_log_prob(self, x: Tensor, member: int) -> Tensor:
        return self._conditional_log_probs(x, self.mask(member)).sum(1)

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
            start = self.distribution.initial_outputs(rows)
            output.bias.copy_((start[self.mask(0).ordering] if self.masks == 1 else start).ravel())

    def member_sample(self, n: int, member: int, generator: torch.Generator) -> Tensor:
        mask = self.mask(member)
        return sample_in_one_pass(self.layers, self.direct, mask, self.distribution, n, generator)
