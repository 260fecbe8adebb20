"""A data set, ready to train on."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from made_bench.data.encoding import Array, Column, Encoding
from made_bench.errors import UserError

SPLITS = ("train", "valid", "test")
FOLDS = 10


@dataclass(frozen=True)
class Data:
    train: Array  # encoded: bytes if binary and complete, else float32
    valid: Array
    test: Array
    encoding: Encoding
    digest: str
    note: str
    published: bool = False  # whether these are the rows that the papers used
    own_units: bool = True  # the papers score standardised values instead
    report: list[str] = field(default_factory=list)  # on how a user's table was read
    fresh_rows: Callable[[int, int], Array] | None = None  # from a count and a seed, to train on

    def log_factors(self, rows: Array) -> Array | float:
        """What each row's reported score adds to the model's."""
        if self.encoding.binary or not self.own_units:
            return 0.0
        factors: Array = self.encoding.log_factors(rows).sum(1)
        return factors

    @property
    def incomplete_rows(self) -> int:
        splits = (x for x in (self.train, self.valid, self.test) if x.dtype != np.uint8)
        return sum(int(np.isnan(x).any(1).sum()) for x in splits)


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


def prepare(splits: list[Array], image: list[int] | None, *, note: str, published: bool) -> Data:
    """A named set, which is all binary or all real.

    As in the papers, real values are standardised by the mean and deviation of the rows that are
    not tested on, and are scored so.
    """
    names, identity = [str(dim) for dim in range(splits[0].shape[1])], digest(splits)
    if all(x.dtype == np.uint8 for x in splits):
        columns = [Column(name, "binary", [0, 1]) for name in names]
    else:
        reference = np.concatenate(splits[:2])
        shift, scale = reference.mean(0), reference.std(0)
        moments = zip(names, shift.tolist(), scale.tolist(), strict=True)
        columns = [Column(name, "real", shift=mean, scale=sd) for name, mean, sd in moments]
        splits = [((x - shift) / scale).astype(np.float32, "C") for x in splits]
    train, valid, test = splits
    encoding = Encoding(columns, names, image=image)
    return Data(train, valid, test, encoding, identity, note, published, own_units=False)


def cut_fold(rows: Array, fold: int) -> list[Array]:
    """Test on block `fold` of ten, and validate on the next. The last block takes the remainder."""
    block = np.minimum(np.arange(len(rows)) // max(1, len(rows) // FOLDS), FOLDS - 1)
    test, valid = block == fold, block == (fold + 1) % FOLDS
    return [rows[~(test | valid)], rows[valid], rows[test]]


def digest(arrays: list[Array], meaning: str = "") -> str:
    state = hashlib.sha256(meaning.encode())
    for array in arrays:
        state.update(repr(array.shape).encode())
        state.update(np.ascontiguousarray(array).data)
    return state.hexdigest()[:16]


def packed(rows: Array) -> Array:
    """Each binary row as one value that can be sorted and compared."""
    bits = np.packbits(rows, axis=1)
    return bits.view(f"V{bits.shape[1]}")[:, 0]


def fingerprint(arrays: list[Array]) -> str:
    """A digest that ignores the order of binary rows, in which copies of a set differ."""
    return digest(
        [np.sort(packed(x))[:, None].view(np.uint8) if x.dtype == np.uint8 else x for x in arrays]
    )
