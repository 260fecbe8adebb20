"""New rows, with the table's own names, labels and types."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
import torch

from made_bench.data.encoding import Array
from made_bench.errors import UserError
from made_bench.inference.fitted import ROWS_AT_ONCE, Fitted, require_whole
from made_bench.tabular.codec import Encoder, decode, listed, require_column
from made_bench.tabular.sources import in_memory

CELLS_AT_ONCE = 2_000_000
MAX_ROWS = 10**10


def sample_frames(
    fitted: Fitted, n: int, seed: int | None, given: Mapping[str, Any]
) -> Iterator[pd.DataFrame]:
    require_whole("n", n, 1, MAX_ROWS)
    columns, generator = fitted.encoding.columns, fitted.generator(seed)
    condition, typed = _condition(fitted, given) if given else (None, {})

    @torch.no_grad()
    def draw(rows: int) -> Array:
        if condition is None:
            return fitted.model.sample(rows, generator).numpy(force=True).T
        x = fitted.tensor(condition).repeat(rows, 1)
        return fitted.model.complete(x, generator).numpy(force=True).T

    for rows in _sizes(n, ROWS_AT_ONCE * max(1, CELLS_AT_ONCE // (ROWS_AT_ONCE * len(columns)))):
        x = np.concatenate([draw(size) for size in _sizes(rows, ROWS_AT_ONCE)], axis=1)
        decoded = {column.name: decode(column, x[dim]) for dim, column in enumerate(columns)}
        yield pd.DataFrame(decoded | typed)


def _sizes(total: int, most: int) -> Iterator[int]:
    return (min(most, total - start) for start in range(0, total, most))


def _condition(fitted: Fitted, given: Mapping[str, Any]) -> tuple[Array, dict[str, Any]]:
    """A row in which only the given cells are known, and the given real values as they are."""
    fitted.require_order_agnostic("sample given some cells")
    columns = fitted.encoding.columns
    names = [column.name for column in columns]
    dims = {require_column(str(name), names, "given"): value for name, value in given.items()}
    row = pd.DataFrame([[dims.get(dim) for dim in range(len(names))]], columns=names)
    source = in_memory(row, "given", fitted.encoding.missing)
    x, typed = Encoder(fitted.encoding, source)(next(source.frames())), {}
    for dim, value in dims.items():
        column = columns[dim]
        if np.isnan(x[0, dim]) or fitted.encoding.unseen(x)[0, dim]:
            valid = listed(list(map(str, column.labels))) or "a number"
            raise UserError(
                f"given: '{value}' is no value of column '{column.name}'. Valid: {valid}"
            )
        if column.kind == "real":
            number = float(value)
            typed[column.name] = int(number) if column.integer and number.is_integer() else number
    return x, typed
