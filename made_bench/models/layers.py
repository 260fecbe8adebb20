"""The linear layer of MADE and of order-agnostic NADE, and their activations."""

from collections.abc import Callable
from typing import Literal

import torch
from torch import Tensor, nn

from made_bench.kernels.linear import Connections, linear

Activation = Literal["relu", "softplus", "tanh", "sigmoid"]

ACTIVATIONS: dict[Activation, Callable[[Tensor], Tensor]] = {
    "relu": torch.relu,
    "softplus": nn.functional.softplus,
    "tanh": torch.tanh,
    "sigmoid": torch.sigmoid,
}


def small_normal(*shape: int) -> nn.Parameter:
    """The NADE papers' starting weights."""
    return nn.Parameter(0.01 * torch.randn(shape))


def orthogonal(*shape: int) -> nn.Parameter:
    """MADE's starting weights."""
    return nn.Parameter(nn.init.orthogonal_(torch.empty(shape)))


class Layer(nn.Module):
    """activation(x @ (W * M) + 1 @ (U * M) + b). The mask M never alters the stored weights.

    U, MADE's conditioning weights, makes the bias depend on the mask.
    """

    def __init__(
        self,
        weight: nn.Parameter,  # (inputs, outputs)
        bias: nn.Parameter | None,
        activation: Activation | None = None,
        conditioning: nn.Parameter | None = None,
    ) -> None:
        super().__init__()
        self.weight, self.bias, self.conditioning = weight, bias, conditioning
        self.activation = activation

    def forward(self, x: Tensor, connections: Connections | None = None) -> Tensor:
        if self.activation == "relu" and self.conditioning is None:
            return linear(x, self.weight, self.bias, connections, relu=True)
        return self.activate(self.pre_activation(x, connections))

    def pre_activation(self, x: Tensor, connections: Connections | None) -> Tensor:
        z = linear(x, self.weight, self.bias, connections)
        if self.conditioning is None:
            return z
        return z + linear(x.new_ones(1, x.shape[1]), self.conditioning, None, connections)

    def activate(self, z: Tensor) -> Tensor:
        return ACTIVATIONS[self.activation](z) if self.activation else z
