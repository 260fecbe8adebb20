"""Cutting validation and test rows from one table."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from made_bench.data.encoding import Array
from made_bench.tabular.cells import Cells

HELD_OUT = 0.1  # of the rows, for each of validation and test
MAX_VALID_ROWS = 5000  # more would slow each epoch and hardly sharpen early stopping


def duplicate_groups(columns: Iterable[Cells], rows: Array) -> Array:
    """A number for each of `rows`, shared by those that are equal in every column."""
    groups = np.zeros(len(rows), np.int64)
    for cells in columns:
        meanings = cells.numbers if cells.texts is None else np.array(cells.meanings, object)
        codes = np.append(pd.factorize(meanings)[0] + 1, 0)[cells.codes[rows]]
        groups = pd.factorize(groups * (len(meanings) + 1) + codes)[0]
        if groups.max() == len(rows) - 1:
            break
    return groups


def cut(groups: Array, seed: int, *, valid: bool, test: bool) -> list[Array]:
    """Whether each row is for training, for validation and for testing. No group is divided."""
    sizes, share = np.bincount(groups), max(2, round(HELD_OUT * len(groups)))
    order = np.random.RandomState(seed).permutation(len(sizes))
    # A group that would be most of a held-out split goes to training.
    order = order[np.argsort(sizes[order] > max(1, share // 2), kind="stable")]
    before = np.empty_like(sizes)
    before[order] = sizes[order].cumsum() - sizes[order]
    tested = before[groups] < share * test
    validated = ~tested & (before[groups] < tested.sum() + min(share, MAX_VALID_ROWS) * valid)
    return [~(tested | validated), validated, tested]
