"""How a table's columns became a model's dimensions. It is stored with each run."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Kind = Literal["binary", "categorical", "real"]
KINDS: tuple[str, ...] = get_args(Kind)
Label = bool | int | float | str

FARTHEST = 1e15  # scales from the centre; beyond it float32 arithmetic would overflow


@dataclass(frozen=True)
class Column:
    """A model sees a label's place in `labels`, or (value - shift) / scale, and NaN if missing.

    A category that is not in `labels` is `len(labels)`.
    """

    name: str
    kind: Kind
    labels: list[Label] = field(default_factory=list)
    unseen: float = 0.0  # the probability reserved for all other categories together
    shift: float = 0.0
    scale: float = 1.0
    step: float = 0.0  # values lie at `shift` plus multiples of this
    integer: bool = False
    non_negative: bool = False

    def standardise(self, values: Array) -> Array:
        standardised: Array = ((values - self.shift) / self.scale).clip(-FARTHEST, FARTHEST)
        return standardised


@dataclass(frozen=True)
class Encoding:
    columns: list[Column]
    header: list[str]  # every column of the training table, modelled or not
    named: bool = False  # if not, the columns' names are their positions
    identifiers: list[str] = field(default_factory=list)  # copied beside scores
    missing: list[str] | None = None  # the words that stood for a missing cell
    decimal: str = "."  # the training file's mark
    image: list[int] | None = None  # height and width, if each row is an image

    @cached_property
    def binary(self) -> bool:
        return all(column.kind == "binary" for column in self.columns)

    @cached_property
    def _limits(self) -> Array:
        return np.array([len(column.labels) or np.inf for column in self.columns])

    def unseen(self, x: Array) -> Array:
        """Which cells hold a category that training did not see."""
        unseen: Array = x == self._limits
        return unseen

    def log_factors(self, x: Array) -> Array:
        """What each cell adds to a model's log-probability, to give one of the table's own row.

        That is the Jacobian of a real value's scaling, and a category's share of the reserve.
        """
        scale, reserve = np.array([(column.scale, column.unseen) for column in self.columns]).T
        usual = np.log1p(-reserve) - np.log(scale)
        factors = np.where(self.unseen(x), np.log(np.where(reserve > 0, reserve, 1)), usual)
        return np.where(np.isnan(x), 0.0, factors)
