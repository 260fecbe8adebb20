"""The interface that every model has, and the one place where ensemble members are mixed."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np
import torch
from torch import Tensor, nn

from made_bench.errors import UserError
from made_bench.models.distributions import Distribution

# Rows scored at once, so that memory does not grow with the split.
# Narrow rows, and a GPU, need more of them to outweigh the cost of each call.
CHUNK_ROWS, LARGE_CHUNK_ROWS, NARROW_DIMS = 512, 2048, 32


@dataclass(frozen=True)
class Variable:
    """One dimension. A categorical one holds a category's number; a missing cell holds NaN."""

    kind: Literal["binary", "categorical", "real"]
    categories: int = 0
    step: float = 0.0  # the grid that real values were rounded to


@dataclass(frozen=True)
class Domain:
    """What a model is built for: rows of `dims` values, all 0 or 1 if `binary`."""

    dims: int
    binary: bool
    variables: tuple[Variable, ...] = ()  # by default all binary, or all real
    incomplete_rows: int = 0  # in the data, with a missing cell
    image: tuple[int, ...] | None = None  # height and width, if each row is an image

    def __post_init__(self) -> None:
        alike = (Variable("binary" if self.binary else "real"),) * self.dims
        object.__setattr__(self, "variables", self.variables or alike)

    @property
    def kinds(self) -> set[str]:
        return {variable.kind for variable in self.variables}

    def require_binary(self, remedy: str = "use model=rnade or model=deep_nade") -> None:
        if not self.binary:
            raise UserError(f"this model is for binary data, and the data is real: {remedy}")


class Model(nn.Module, ABC):
    """A normalised distribution over rows. `log_prob` and `sample` are all that a model needs."""

    # Constructor arguments that change scoring but not training.
    scoring_settings: ClassVar[tuple[str, ...]] = ()
    mixes_kinds: ClassVar[bool] = False  # takes categorical columns, and binary beside real ones
    order_agnostic: ClassVar[bool] = False  # takes missing cells, and can fill them

    exact = True  # whether `reported_scores` are, rather than estimates
    parts = 0  # of `reported_scores`, if they are costly enough to be stored one by one

    like: Tensor  # an empty tensor that follows the model's device and precision

    def __init__(self, domain: Domain) -> None:
        super().__init__()
        if not self.mixes_kinds and domain.kinds not in ({"binary"}, {"real"}):
            raise UserError(
                f"the data has {' and '.join(sorted(domain.kinds))} columns, which this model "
                "cannot take: use model=deep_nade, model=made or model=nade"
            )
        self.require_complete(domain.incomplete_rows)
        self.domain = domain
        self.pretraining: list[int] = []  # the epochs of each stage before the full run
        self.register_buffer("like", torch.empty(0), persistent=False)

    @classmethod
    def scoring(cls, arguments: dict[str, Any]) -> dict[str, Any]:
        """The scoring settings that matter under these constructor arguments."""
        return {key: arguments[key] for key in cls.scoring_settings}

    def require_complete(self, incomplete_rows: int) -> None:
        if incomplete_rows and not self.order_agnostic:
            raise UserError(
                f"{incomplete_rows} row(s) are incomplete, and this model needs every cell: "
                "train with model=deep_nade, which takes missing cells"
            )

    @abstractmethod
    def log_prob(self, x: Tensor) -> Tensor:
        """The exact log p(x) of each row: (B, D) -> (B,)."""

    @abstractmethod
    def sample(self, n: int, generator: torch.Generator) -> Tensor:
        """`n` rows, (n, D), drawn with a generator on the model's device."""

    def log_prob_by_cell(self, x: Tensor) -> tuple[Tensor, Tensor | None]:
        """`log_prob`, and if the model has them, each cell's conditional log-probability."""
        return self.log_prob(x), None

    def predict(self, x: Tensor) -> list[tuple[Distribution, Tensor]]:
        """If order-agnostic: each dimension's distribution and outputs, given the known cells."""
        raise NotImplementedError

    def complete(self, x: Tensor, generator: torch.Generator) -> Tensor:
        """If order-agnostic: `x` with its missing cells drawn jointly, given the known ones."""
        raise NotImplementedError

    def loss(self, x: Tensor, step: int) -> Tensor:
        """The mean training loss of a batch. `step` counts updates from zero."""
        return -self.log_prob(x).mean()

    def validation_loss(self, rows: Tensor) -> float:
        """What early stopping watches. The same weights must give the same value."""
        return -self.score(rows).mean().item()

    def score_part(self, rows: Tensor, part: int) -> Tensor:
        raise NotImplementedError

    def reported_scores(self, rows: Tensor, parts: list[Tensor]) -> Tensor:
        """What a run reports for each row of a split, given each `score_part`."""
        return self.score(rows)

    def initialise(self, rows: Tensor) -> None:
        """Set the starting values that depend on the training rows."""

    def trained_apart(self) -> list[Model]:
        """The models that make up this one, and that each have a training of their own."""
        return [self]

    def begin_stage(self, stage: int) -> None:
        """Prepare a stage of pretraining or, at `len(self.pretraining)`, the full run."""

    def decayed_parameters(self) -> list[Tensor]:
        """The parameters that weight decay applies to."""
        return [parameter for parameter in self.parameters() if parameter.ndim > 1]

    def fit(self, rows: Tensor) -> None:
        """Under `optimizer=none`, an epoch: the closed-form fit, or one step of EM."""
        raise UserError("this model is trained by gradient descent: choose an optimizer")

    @torch.no_grad()
    def score(self, rows: Tensor, log_prob: Callable[[Tensor], Tensor] | None = None) -> Tensor:
        """`log_prob` of a whole split, in float64. Binary rows may be bytes."""
        scores = rows.new_empty(len(rows), dtype=torch.float64)
        large = self.like.is_cuda or self.domain.dims <= NARROW_DIMS
        size = LARGE_CHUNK_ROWS if large else CHUNK_ROWS
        for chunk, out in zip(rows.split(size), scores.split(size), strict=True):
            values = (log_prob or self.log_prob)(chunk.to(self.like))
            if values.shape != out.shape:
                raise UserError(f"log_prob gave shape {tuple(values.shape)} for {len(out)} rows")
            out.copy_(values)
        return scores


class Ensemble(Model):
    """A uniform mixture of members: masks or orderings that share their weights, or whole models.

    p(x) = (1 / K) sum_k p_k(x)

    What sets a member apart is drawn from a seed that is saved with the weights, so member k is
    the same in every process and in an ensemble of any size.
    """

    mixes_kinds = True

    member_seed: Tensor

    def __init__(self, domain: Domain, members: int) -> None:
        super().__init__(domain)
        self.members = members
        self.register_buffer("member_seed", torch.randint(2**31, ()))
        self.register_load_state_dict_post_hook(Ensemble._follow_seed)  # type: ignore[no-untyped-call]
        self._random = np.random.RandomState()
        self._follow_seed()

    def _follow_seed(self, *_: Any) -> None:
        self._seed = int(self.member_seed)
        self.member_cache: dict[int, Any] = {}

    def random_state(self, *key: int) -> np.random.RandomState:
        """Random numbers for `key`. NumPy guarantees that this generator's stream never changes."""
        self._random.seed([self._seed, *key])
        return self._random

    @abstractmethod
    def member_log_prob(self, x: Tensor, member: int) -> Tensor: ...

    @abstractmethod
    def member_log_prob_by_cell(self, x: Tensor, member: int) -> tuple[Tensor, Tensor | None]: ...

    @abstractmethod
    def member_sample(self, n: int, member: int, generator: torch.Generator) -> Tensor: ...

    def log_prob(self, x: Tensor, members: int | None = None) -> Tensor:
        return mix([self.member_log_prob(x, member) for member in range(members or self.members)])

    def log_prob_by_cell(self, x: Tensor) -> tuple[Tensor, Tensor | None]:
        """A cell's figure is the mean over the members."""
        log_probs, mean = [], torch.zeros_like(x)
        for member in range(self.members):
            log_prob, cells = self.member_log_prob_by_cell(x, member)
            if cells is None:
                return self.log_prob(x), None
            log_probs.append(log_prob)
            mean.add_(cells, alpha=1 / self.members)
        return mix(log_probs), mean

    @torch.no_grad()
    def sample(self, n: int, generator: torch.Generator) -> Tensor:
        chosen = torch.randint(self.members, (n,), generator=generator, device=self.like.device)
        x = self.like.new_empty(n, self.domain.dims)
        for member in chosen.unique().tolist():
            rows = chosen == member
            x[rows] = self.member_sample(int(rows.sum()), member, generator)
        return x


def mix(log_probs: list[Tensor]) -> Tensor:
    if len(log_probs) == 1:
        return log_probs[0]
    return torch.stack(log_probs).logsumexp(0) - math.log(len(log_probs))
