"""A model of your own: a GRU that reads the bits from left to right.

python examples/gru.py    # checks that it is a distribution
made-bench train --config-dir examples model=gru dataset=mushrooms optimizer.lr=0.01
made-bench tables         # now has a row "gru"
"""

from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional

import made_bench


class GRU(made_bench.Model):
    def __init__(self, domain: made_bench.Domain, units: int) -> None:
        super().__init__(domain)
        domain.require_binary()
        self.embedding = nn.Embedding(2 * domain.dims, units)  # of a position and the bit before it
        self.gru = nn.GRU(units, units, batch_first=True)
        self.weight = nn.Parameter(torch.zeros(domain.dims, units))
        self.bias = nn.Parameter(torch.zeros(domain.dims))

    def logits(self, x: Tensor) -> Tensor:
        """Column d depends only on the columns of `x` before d."""
        previous = functional.pad(x[:, :-1], (1, 0)).long()
        positions = torch.arange(self.domain.dims, device=x.device)
        hidden: Tensor = self.gru(self.embedding(2 * positions + previous))[0]  # (B, D, units)
        return (hidden * self.weight).sum(2) + self.bias

    def log_prob(self, x: Tensor) -> Tensor:
        losses = functional.binary_cross_entropy_with_logits(self.logits(x), x, reduction="none")
        return -losses.sum(1)

    def sample(self, n: int, generator: torch.Generator) -> Tensor:
        x = self.bias.new_zeros(n, self.domain.dims)
        for d in range(self.domain.dims):
            x[:, d] = self.logits(x)[:, d].sigmoid().bernoulli(generator=generator)
        return x


if __name__ == "__main__":
    made_bench.check_contract(partial(GRU, units=8))
    print("GRU keeps the contract")
