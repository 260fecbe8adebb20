"""Between a table's cells and a model's rows."""

from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property

import numpy as np
import pandas as pd

from made_bench.data.encoding import FARTHEST, Array, Column, Encoding
from made_bench.errors import UserError
from made_bench.tabular.cells import TRUTH, Cells, Key, Spelling, is_numeric
from made_bench.tabular.sources import Source


def find_column(name: str, names: Sequence[str]) -> int | None:
    """By its name, in any case if that is not ambiguous."""
    if name in names:
        return names.index(name)
    alike = [i for i, other in enumerate(names) if other.casefold() == name.strip().casefold()]
    return alike[0] if len(alike) == 1 else None


def require_column(name: str, names: Sequence[str], key: str) -> int:
    if (place := find_column(name, names)) is None:
        raise UserError(f"{key}: there is no column '{name}'. Valid: {listed(names)}")
    return place


def listed(names: Sequence[str], most: int = 40) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" * (len(names) > most))


class Encoder:
    """Encodes the frames of one source. Columns are matched by name, or if nameless, in order."""

    def __init__(self, encoding: Encoding, source: Source) -> None:
        self.encoding, self.source = encoding, source
        self.names = source.names
        wanted = [column.name for column in encoding.columns]
        if not source.named:
            orders = [order for order in (encoding.header, wanted) if len(order) == len(self.names)]
            if not orders:
                raise UserError(
                    f"{source.title} has {len(self.names)} columns and no names, "
                    f"and the model was trained on {len(encoding.header)}"
                )
            self.names = orders[0]
        found = {name: find_column(name, self.names) for name in wanted}
        if absent := [f"'{name}'" for name, place in found.items() if place is None]:
            layout = f" (read with {source.layout})" if source.layout else ""
            raise UserError(
                f"{source.title} has no column {listed(absent, 5)}.\n"
                f"It has: {listed(self.names, 10)}{layout}"
            )
        self.positions = [place for place in found.values() if place is not None]

    @cached_property
    def _codes(self) -> list[dict[Key, int]]:
        spelling = Spelling(decimal=self.source.spelling.decimal)
        return [label_codes(column, spelling) for column in self.encoding.columns]

    def __call__(self, frame: pd.DataFrame) -> Array:
        """Bytes if the rows are binary and complete, else float32."""
        if self.encoding.binary and (bits := self._plain_bits(frame)) is not None:
            return bits
        x = np.empty((len(self.positions), len(frame)), np.float32)
        for dim, position in enumerate(self.positions):
            x[dim] = self._encode(dim, frame[position])
        complete_bits = self.encoding.binary and not np.isnan(x).any()
        return x.T.astype(np.uint8 if complete_bits else np.float32, order="C")

    def _plain_bits(self, frame: pd.DataFrame) -> Array | None:
        """The commonest large input, in a few operations for the whole frame."""
        if self.positions != list(range(frame.shape[1])):
            frame = frame[self.positions]
        plain = all(isinstance(kind, np.dtype) and kind.kind in "iub" for kind in set(frame.dtypes))
        if not plain or self.source.spelling.missing_numbers.size:
            return None
        values = frame.to_numpy()
        if values.min() < 0 or values.max() > 1:
            return None
        return np.array(values.astype(np.uint8, copy=False), order="C")

    def _encode(self, dim: int, series: pd.Series) -> Array:
        column, spelling = self.encoding.columns[dim], self.source.spelling
        if column.kind == "real" and is_numeric(series) and not spelling.missing_numbers.size:
            values = series.to_numpy(np.float64, na_value=np.nan)
            if not np.isinf(values).any():
                return column.standardise(values)
        cells = Cells(series, spelling)
        if column.kind == "real":
            unfit, needed = ~np.isfinite(cells.numbers), "finite numbers"
            values = column.standardise(cells.numbers)
        else:
            values = np.array([self._codes[dim].get(key, len(column.labels)) for key in cells.keys])
            unfit = (values == 2) & (column.kind == "binary")
            needed = " and ".join(map(str, column.labels[:2]))
        if unfit.any():
            raise UserError(
                f"{self.source.title}: column '{column.name}' takes only {needed}, "
                f"not {cells.describe_first(unfit)}"
            )
        return cells.per_row(values)


def label_codes(column: Column, spelling: Spelling) -> dict[Key, int]:
    if column.kind != "categorical":
        return TRUTH
    cells = Cells(pd.Series(column.labels), spelling)
    return {cells.keys[value]: code for code, value in enumerate(cells.codes)}


def decode(column: Column, x: Array) -> Array:
    """Labels, or values in their own units, on the column's grid and of its sign."""
    if column.kind != "real":
        bits = column.labels == [0, 1] and type(column.labels[0]) is int
        textual = isinstance(column.labels[0], str)
        labels = np.array(column.labels, np.uint8 if bits else object if textual else None)
        decoded: Array = labels[x.astype(np.intp)]
        return decoded
    values: Array = x.astype(np.float64).clip(-FARTHEST, FARTHEST) * column.scale + column.shift
    if column.step:
        decimals = -int(Decimal(str(column.step)).as_tuple().exponent)
        values = ((values / column.step).round() * column.step).round(decimals) + 0.0  # not -0
    if column.non_negative:
        values = values.clip(min=0)
    fits = column.integer and np.abs(values).max(initial=0) < 2**63
    return values.astype(np.int64) if fits else values
