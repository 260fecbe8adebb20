"""Between a table's cells and a model's rows."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from functools import cached_property

import numpy as np
import pandas as pd

from made_bench.data.encoding import FARTHEST, Array, Column, Encoding
from made_bench.errors import UserError
from made_bench.tabular.cells import TRUTH, Cells, Key, Spelling, is_numeric, tidied
from made_bench.tabular.sources import Source


def find_column(name: str, names: Sequence[str]) -> int | None:
    """By its name, in any case if that is not ambiguous."""
    if (name := tidied(name)) in names:
        return names.index(name)
    alike = [i for i, other in enumerate(names) if other.casefold() == name.casefold()]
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
        source.require_image(encoding.image)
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

    def frames(self, as_typed: Iterable[int] = (), copies: int = 1) -> Iterator[pd.DataFrame]:
        """The source's, with no label that is text parsed as a number."""
        pairs = zip(self.positions, self.encoding.columns, strict=True)
        worded = [i for i, column in pairs if column.labels and isinstance(column.labels[0], str)]
        return self.source.frames({*as_typed, *worded}, copies)

    @cached_property
    def _codes(self) -> list[dict[Key, int]]:
        return [_label_codes(column, self.source.spelling) for column in self.encoding.columns]

    def __call__(self, frame: pd.DataFrame) -> Array:
        """Bytes if the rows are binary and complete, else float32."""
        if self.encoding.binary and (bits := self._plain_bits(frame)) is not None:
            return bits
        x = np.empty((len(self.positions), len(frame)), np.float32)
        for dim, position in enumerate(self.positions):
            x[dim] = self.encode_column(dim, frame[position])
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

    def encode_column(self, dim: int, series: pd.Series) -> Array:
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
            codes, unseen = self._codes[dim], len(column.labels)
            texts = [text.casefold() for text in cells.texts] if cells.texts else cells.meanings
            keys = zip(texts, cells.meanings, strict=True)
            values = np.array([codes.get(key, codes.get(meaning, unseen)) for key, meaning in keys])
            unfit = (values == 2) & (column.kind == "binary")
            needed = " and ".join(map(str, column.labels[:2]))
        if unfit.any():
            raise UserError(
                f"{self.source.title}: column '{column.name}' takes only {needed}, "
                f"not {cells.describe_first(unfit)}"
            )
        return cells.per_row(values)


def _label_codes(column: Column, spelling: Spelling) -> dict[Key, int]:
    """By a label's text, and by its number unless another label has the same."""
    if column.kind != "categorical":
        return TRUTH
    cells = Cells(pd.Series(column.labels), Spelling(decimal=spelling.decimal))
    shared = Counter(cells.meanings)
    by_meaning = {key: code for code, key in enumerate(cells.meanings) if shared[key] == 1}
    return by_meaning | {text.casefold(): code for code, text in enumerate(cells.texts or [])}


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
        decimals = max(
            -int(Decimal(str(n)).as_tuple().exponent) for n in (column.step, column.shift)
        )
        steps = ((values - column.shift) / column.step).round()
        values = (column.shift + steps * column.step).round(min(decimals, 300)) + 0.0  # not -0
    if column.non_negative:
        values = values.clip(min=0)
    fits = column.integer and np.abs(values).max(initial=0) < 2**63
    return values.astype(np.int64) if fits else values
