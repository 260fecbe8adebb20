"""One-dimensional conditionals. Each turns a network's outputs into a log-probability or a draw.

`outputs` has the shape of `x` and then a last axis of `size` parameters.
"""

from abc import ABC, abstractmethod

import torch
from torch import Tensor
from torch.nn import functional


class Distribution(ABC):
    size: int
    inputs = 1  # the features that a network reads for one value

    @abstractmethod
    def log_prob(self, outputs: Tensor, x: Tensor) -> Tensor: ...

    @abstractmethod
    def sample(self, outputs: Tensor, generator: torch.Generator) -> Tensor: ...

    @abstractmethod
    def best_guess(self, outputs: Tensor) -> Tensor:
        """The likeliest category, or the mean of a real value."""

    @abstractmethod
    def initial_outputs(self, rows: Tensor) -> Tensor:
        """Starting values for the output biases: (N, D) -> (D, size). Missing cells are NaN."""

    def probabilities(self, outputs: Tensor) -> Tensor:
        """If discrete: those of 0, 1 and so on, along the last axis."""
        raise NotImplementedError

    def features(self, x: Tensor) -> Tensor:
        """(B, D) -> (B, D * inputs)"""
        return x

    def training_log_prob(self, outputs: Tensor, x: Tensor) -> Tensor:
        """The value of `log_prob`, with the gradient that training should follow."""
        return self.log_prob(outputs, x)


def draw_category(logits: Tensor, dim: int, generator: torch.Generator) -> Tensor:
    """By the Gumbel-max trick. The axis `dim` is kept, with length one."""
    gumbel = -torch.empty_like(logits).exponential_(generator=generator).log()
    return (logits + gumbel).argmax(dim, keepdim=True)


def _count(rows: Tensor, value: int) -> Tensor:
    # In chunks, since torch would first widen all the bytes to 64 bits.
    return torch.stack([(chunk == value).sum(0) for chunk in rows.split(4096)]).sum(0)


class Bernoulli(Distribution):
    """p(x = 1) = sigmoid(output)"""

    size = 1

    def log_prob(self, outputs: Tensor, x: Tensor) -> Tensor:
        logits = outputs.squeeze(-1)
        return -functional.binary_cross_entropy_with_logits(logits, x, reduction="none")

    def sample(self, outputs: Tensor, generator: torch.Generator) -> Tensor:
        p = outputs.squeeze(-1).sigmoid()
        return (torch.empty_like(p).uniform_(generator=generator) < p).to(p.dtype)

    def best_guess(self, outputs: Tensor) -> Tensor:
        return (outputs.squeeze(-1) > 0).to(outputs.dtype)

    def probabilities(self, outputs: Tensor) -> Tensor:
        return torch.cat([-outputs, outputs], dim=-1).sigmoid()

    def initial_outputs(self, rows: Tensor) -> Tensor:
        ones = _count(rows, 1)
        return ((ones + 0.5) / (ones + _count(rows, 0) + 1)).logit()[:, None]


class Categorical(Distribution):
    """p(x = k) = softmax(outputs)_k, for k below `size`.

    The value `size` is a category that training never saw. It has no features and adds nothing
    here: the data's encoding holds the probability that is reserved for it.
    """

    def __init__(self, categories: int) -> None:
        self.size = self.inputs = categories

    def features(self, x: Tensor) -> Tensor:
        return (x[..., None] == torch.arange(self.size, device=x.device)).to(x.dtype).flatten(1)

    def log_prob(self, outputs: Tensor, x: Tensor) -> Tensor:
        log_probs = functional.pad(outputs.log_softmax(-1), (0, 1))
        return log_probs.gather(-1, x.long()[..., None]).squeeze(-1)

    def sample(self, outputs: Tensor, generator: torch.Generator) -> Tensor:
        return draw_category(outputs, -1, generator).squeeze(-1).to(outputs.dtype)

    def best_guess(self, outputs: Tensor) -> Tensor:
        return outputs.argmax(-1).to(outputs.dtype)

    def probabilities(self, outputs: Tensor) -> Tensor:
        return outputs.softmax(-1)

    def initial_outputs(self, rows: Tensor) -> Tensor:
        codes = rows.nan_to_num(self.size).long().T
        counts = torch.stack([column.bincount(minlength=self.size + 1) for column in codes])
        return (counts[:, :-1] + 0.5).log().log_softmax(1)
