"""DeepNADE (Uria et al. 2014): order-agnostic NADE with a fully connected network."""

from itertools import pairwise
from typing import Annotated

import torch
from pydantic import Field, NonNegativeInt, PositiveInt
from torch import Tensor, nn
from torch.nn.utils.parametrize import register_parametrization

from made_bench.kernels.device import on_device, take
from made_bench.kernels.jit import Indices
from made_bench.kernels.linear import linear
from made_bench.kernels.tied import TiedActivation, tied_layer
from made_bench.models.base import Domain
from made_bench.models.centring import Centring
from made_bench.models.conditionals import RealDistribution, conditionals_for
from made_bench.models.layers import Layer, small_normal
from made_bench.models.orderless import Orderings, Orderless
from made_bench.models.walk import RunningSum, Walk


class DeepNADE(Orderless):
    """The last arguments change how the paper's network trains, and are off unless given.

    With `he_start`, hidden weights start at the scale of He et al. (2015). With `centred`, a
    first layer that reads the mask is trained in the basis of `Centring`.
    """

    def __init__(
        self,
        domain: Domain,
        *,
        hidden: Annotated[list[PositiveInt], Field(min_length=1)],
        activation: TiedActivation,
        input_mask: bool,
        pretrain_epochs: NonNegativeInt,
        valid_masks: PositiveInt,
        orderings: Orderings,
        distribution: RealDistribution | None,
        components: PositiveInt,
        scale_mean_gradient: bool,
        he_start: bool = False,
        centred: bool = False,
    ) -> None:
        conditionals = conditionals_for(domain, distribution, components, scale_mean_gradient)
        super().__init__(domain, conditionals, input_mask, valid_masks, orderings)
        self.activation = activation
        widths = [self.conditionals.inputs + domain.dims * input_mask, *hidden]
        self.layers = [
            Layer(small_normal(below, above), small_normal(above), activation)
            for below, above in pairwise(widths)
        ]
        for layer in self.layers if he_start else []:
            nn.init.normal_(layer.weight, std=(2 / len(layer.weight)) ** 0.5)
        self._decayed = [self.layers[0].weight]  # as stored, whatever the basis
        self.centring = Centring(conditionals) if centred and input_mask else None
        if self.centring:
            register_parametrization(self.layers[0], "weight", self.centring)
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
        if self.centring:
            self.centring.mean.copy_(self.conditionals.mean_features(rows, self.like)[:, None])

    def decayed_parameters(self) -> list[Tensor]:
        return [*self._decayed]

    def network_outputs(self, inputs: Tensor) -> Tensor:
        h = inputs
        for layer in self.layers[: self.depth]:
            h = layer.forward(h)
        return linear(h, self.V if h.shape[1] == len(self.V) else self.V[: h.shape[1]], self.b)

    def walk(self, rows: int) -> Walk:
        return RunningSum(self.layers[: self.depth], self.V, self.b, self.conditionals, rows)

    def ordered_conditionals(self, x: Tensor, ordering: Indices) -> Tensor:
        if self.depth == 1 and self.conditionals.regular and not x.isnan().any():
            x, conditionals = take(x, ordering), self.conditionals.reordered(ordering)
            return conditionals.log_prob(self._as_nade(conditionals.features(x), ordering), x)
        return super().ordered_conditionals(x, ordering)

    def _as_nade(self, features: Tensor, ordering: Indices) -> Tensor:
        """With one hidden layer an ordering is a NADE, whose bias takes in the mask's weights."""
        dims, first, order = self.domain.dims, self.layers[0], on_device(ordering, features)
        assert first.bias is not None
        weight, bias = first.weight, first.bias[None]
        if self.input_mask:
            bias = torch.cat([bias, weight.index_select(0, dims + order[:-1])]).cumsum(0)
        V = self.V[: bias.shape[1]].T.contiguous().view(dims, -1, bias.shape[1])
        W, V, b = (part.index_select(0, order) for part in (weight, V, self.b.view(dims, -1)))
        return tied_layer(features, W, bias.new_ones(len(bias), 1), bias, V, self.activation) + b
