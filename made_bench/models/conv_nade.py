"""ConvNADE (Uria et al. 2016): order-agnostic NADE with a convolutional network."""

from itertools import pairwise
from typing import Annotated

import numpy as np
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from made_bench.errors import UserError
from made_bench.models.base import Domain
from made_bench.models.conditionals import conditionals_for
from made_bench.models.conv_walk import Windows, channels_last
from made_bench.models.orderless import Orderings, Orderless
from made_bench.models.walk import Walk

REACH = 21 / 28  # the share of an image's side that the paper's valid layers take off


def fitted_kernels(kernels: list[int], side: int) -> list[int]:
    """The kernels' sizes along an axis. If they do not fit it, they shrink in proportion."""
    taken = np.cumsum([0, *kernels]) - np.arange(len(kernels) + 1)
    if taken[-1] >= side:
        taken = np.rint(taken * int(REACH * side) / taken[-1])
    return [int(step) + 1 for step in np.diff(taken)]


class ConvNADE(Orderless):
    """Valid convolutions with `hidden` maps, then their mirror image in full ones, back to the
    image's size. With `dense` layers, a DeepNADE's logits are added to theirs.

    A full convolution is a transposed one, which spends no work on padding.
    """

    def __init__(
        self,
        domain: Domain,
        *,
        hidden: Annotated[list[PositiveInt], Field(min_length=1)],
        kernels: list[PositiveInt],
        dense: list[PositiveInt],
        input_mask: bool,
        valid_masks: PositiveInt,
        orderings: Orderings,
    ) -> None:
        if not domain.binary:
            raise UserError(
                "ConvNADE is for binary images: make each pixel 0 or 1, or use model=deep_nade"
            )
        if domain.image is None:
            raise UserError(
                "ConvNADE is for binary images: give their shape as dataset.image=[HEIGHT,WIDTH]"
            )
        if len(kernels) < len(hidden):
            raise UserError(f"model.kernels needs a size for each of the {len(hidden)} layers")
        conditionals = conditionals_for(domain, None, 1, scale_mean_gradient=False)
        super().__init__(domain, conditionals, input_mask, valid_masks, orderings)
        self.image, self.channels = domain.image, 1 + input_mask
        heights, widths = (fitted_kernels(kernels[: len(hidden)], side) for side in self.image)
        sizes = list(zip(heights, widths, strict=True))
        inputs, outputs = [self.channels, *hidden[:-1]], [1, *hidden[:-1]]
        self.valid = nn.ModuleList(map(nn.Conv2d, inputs, hidden, sizes, strict=True))
        self.full = nn.ModuleList(map(nn.ConvTranspose2d, hidden, outputs, sizes, strict=True))
        units = pairwise([self.channels * domain.dims, *dense, domain.dims])
        layers = [part for ends in units for part in (nn.ReLU(), nn.Linear(*ends))] if dense else []
        self.dense = nn.Sequential(*layers[1:]) if dense else None
        for name, parameter in self.named_parameters():
            (nn.init.zeros_ if name.endswith("bias") else nn.init.xavier_uniform_)(parameter)

    def network_outputs(self, inputs: Tensor) -> Tensor:
        h = channels_last(inputs.view(-1, self.channels, *self.image))
        *inner, last = *self.valid, *reversed(self.full)
        for layer in inner:
            h = layer(h).relu_()
        logits: Tensor = last(h).flatten(1)
        return logits + self.dense(inputs) if self.dense else logits

    def walk(self, rows: int) -> Walk:
        nothing = self.like.new_zeros(rows, self.channels, *self.image)
        return Windows(self.valid, self.full, self.dense, nothing)
