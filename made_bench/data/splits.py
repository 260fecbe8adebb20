"""A data set, ready to train on."""

import hashlib
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from made_bench.errors import UserError

Array = NDArray[Any]

SPLITS = ("train", "valid", "test")
FOLDS = 10


@dataclass(frozen=True)
class Scaling:
    """Models see real values as (x - shift) / scale."""

    shift: list[float]
    scale: list[float]

    def encode(self, x: Array) -> Array:
        encoded: Array = ((x - np.array(self.shift)) / np.array(self.scale)).astype(np.float32, "C")
        return encoded

    def decode(self, x: Array) -> Array:
        decoded: Array = x * np.array(self.scale) + np.array(self.shift)
        return decoded

    @property
    def log_jacobian(self) -> float:
        """Add this to a log-density of scaled values to get one in the original units."""
        return -float(np.log(self.scale).sum())


@dataclass(frozen=True)
class Data:
    train: Array  # bytes if binary, else scaled float32
    valid: Array
    test: Array
    scaling: Scaling | None  # None if binary
    log_jacobian: float  # what reported scores add to the model's
    digest: str  # of the values before scaling
    note: str
    published: bool  # whether these are the rows that the papers used

    @property
    def binary(self) -> bool:
        return self.scaling is None

    @property
    def dims(self) -> int:
        return int(self.train.shape[1])


def check_array(array: Array, where: str) -> Array:
    """`array` as bytes if it holds only 0 and 1, else as float64."""
    if array.dtype.kind not in "biuf":
        raise UserError(f"{where} holds {array.dtype} values, not numbers")
    if array.ndim != 2 or not array.size:
        raise UserError(f"{where} has shape {array.shape}; it needs rows x columns")
    low, high = array.min(), array.max()
    if not (np.isfinite(low) and np.isfinite(high)):
        row, column = np.argwhere(~np.isfinite(array))[0]
        raise UserError(f"{where}[{row}, {column}] is {array[row, column]}; values must be finite")
    if low >= 0 and high <= 1:
        as_bytes = np.ascontiguousarray(array, np.uint8)
        if array.dtype.kind != "f" or np.array_equal(array, as_bytes):
            return as_bytes
    return np.ascontiguousarray(array, np.float64)


def prepare(
    splits: list[Array], source: str, *, note: str, published: bool, paper_scaling: bool = False
) -> Data:
    """Check the three splits and scale real values by the training split's mean and deviation.

    Scores stay in the original units, except under the papers' scaling, which also counts the
    validation rows (they come from the training folds) and scores the scaled values.
    """
    splits = [check_array(x, f"{source}: {name}") for name, x in zip(SPLITS, splits, strict=True)]
    train, valid, test = splits
    if len({x.shape[1] for x in splits}) > 1:
        widths = ", ".join(str(x.shape[1]) for x in splits)
        raise UserError(f"{source}: train, valid and test have {widths} columns")
    if len(test) < 2:
        raise UserError(f"{source}: test needs at least two rows, to give an interval")
    digest = _digest(splits)
    if train.dtype == np.uint8:
        for name, x in zip(SPLITS, splits, strict=True):
            if x.dtype != np.uint8:
                raise UserError(f"{source}: train is binary, but {name} has other values")
        return Data(train, valid, test, None, 0.0, digest, note, published)
    reference = np.concatenate([train, valid]) if paper_scaling else train
    _require_continuous(reference, source)
    scaling = Scaling(reference.mean(0).tolist(), reference.std(0).tolist())
    log_jacobian = 0.0 if paper_scaling else scaling.log_jacobian
    train, valid, test = map(scaling.encode, splits)
    return Data(train, valid, test, scaling, log_jacobian, digest, note, published)


def _require_continuous(rows: Array, source: str) -> None:
    """On a point, or on a plane, a density can grow without limit, and its score means nothing."""
    for column, values in enumerate(rows.T):
        distinct, counts = np.unique(values, return_counts=True)
        if len(distinct) == 2 and np.isin(rows, distinct).all():
            raise UserError(
                f"{source} has only {distinct[0]:g} and {distinct[1]:g}: recode them as 0 and 1"
            )
        if len(distinct) <= 2 or (len(distinct) <= 20 and len(distinct) < len(rows) / 4):
            fault = f"takes only {len(distinct)} value(s)"
        elif counts.max() > max(5, len(rows) / 5):
            fault = (
                f"is {distinct[counts.argmax()]:g} in {counts.max() / len(rows):.0%} of the rows"
            )
        else:
            continue
        raise UserError(
            f"{source}: column {column} {fault}, so it has no density. "
            "Columns must be all 0/1 or all continuous: drop it, or add noise to it"
        )
    if len(rows) > rows.shape[1] > 1:
        variances, directions = np.linalg.eigh(np.corrcoef(rows.T))
        if variances[0] < 1e-11:
            column = np.abs(directions[:, 0]).argmax()
            raise UserError(f"{source}: column {column} is a linear function of others: drop it")


def cut_fold(rows: Array, fold: int) -> list[Array]:
    """Test on block `fold` of ten, and validate on the next. The last block takes the remainder."""
    block = np.minimum(np.arange(len(rows)) // max(1, len(rows) // FOLDS), FOLDS - 1)
    test, valid = block == fold, block == (fold + 1) % FOLDS
    return [rows[~(test | valid)], rows[valid], rows[test]]


def _digest(arrays: list[Array]) -> str:
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(repr(array.shape).encode())
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()[:16]


def packed(rows: Array) -> Array:
    """Each binary row as one value that can be sorted and compared."""
    bits = np.packbits(rows, axis=1)
    return bits.view(f"V{bits.shape[1]}")[:, 0]


def fingerprint(arrays: list[Array]) -> str:
    """A digest that ignores the order of binary rows, in which copies of a set differ."""
    return _digest(
        [np.sort(packed(x))[:, None].view(np.uint8) if x.dtype == np.uint8 else x for x in arrays]
    )
