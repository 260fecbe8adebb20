"""Another basis for the first layer of an order-agnostic network, in which it learns faster."""

import numpy as np
import torch
from torch import Tensor, nn

from made_bench.kernels.device import on_device
from made_bench.models.conditionals import Conditionals

# A mask's entries rise and fall together, with the number of observed cells. That one direction
# has a variance of D / 12 against 1 / 6 for the others, and would set the rate for all.
COMMON_SHARE, MASK_SCALE = 0.95, 0.3


class Centring(nn.Module):
    """From the weights of (x - mean) m and of a centred mask, to those of the paper's x m and m.

    The map is linear and invertible, so the network can compute what it could before.
    """

    mean: Tensor  # (features, 1)

    def __init__(self, conditionals: Conditionals) -> None:
        super().__init__()
        self.owners = np.arange(len(conditionals.input_sizes)).repeat(conditionals.input_sizes)
        self.register_buffer("mean", torch.zeros(conditionals.inputs, 1))

    def forward(self, weight: Tensor) -> Tensor:
        features, mask = weight.split([len(self.mean), len(weight) - len(self.mean)])
        mask = torch.add(-MASK_SCALE * COMMON_SHARE * mask.mean(0), mask, alpha=MASK_SCALE)
        mask.index_add_(0, on_device(self.owners, weight), -self.mean * features)
        return torch.cat([features, mask])
