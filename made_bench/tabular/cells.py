"""What a column's cells mean, however they were typed."""

import itertools
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from made_bench.data.encoding import Array, Label
from made_bench.spreadsheet import unguarded

Key = float | str  # equal for cells that mean the same

TRUTH: dict[Key, int] = {0.0: 0, "no": 0, "false": 0, 1.0: 1, "yes": 1, "true": 1}

# Meant as a number, though perhaps not readable as one: 1,234.5 or 12% or $5.
NUMERAL = re.compile(r"[-+\u2212$€£( ]*[.,]?\d[\d.,'\s]*([eE][-+]?\d+)?[%$€£)]?")
CODE = re.compile(r"0\d+|\d{16,}")  # digits that a number would not keep


@dataclass(frozen=True)
class Spelling:
    missing: Sequence[str] = ()  # beside the empty cell
    decimal: str = "."

    def numbers(self, texts: Sequence[str]) -> Array:
        """NaN where a text is no number."""
        if self.decimal != ".":
            swap = str.maketrans(f"{self.decimal}.", f".{self.decimal}")
            texts = [text.translate(swap) for text in texts]
        return np.array(pd.to_numeric(np.array(texts, object), errors="coerce"), np.float64)

    @cached_property
    def _missing_words(self) -> set[str]:
        return {"", *(word.casefold() if len(word) > 2 else word for word in self.missing)}

    def is_missing(self, text: str) -> bool:
        """Case matters only in the shortest words: Na is sodium."""
        return (text.casefold() if len(text) > 2 else text) in self._missing_words

    @cached_property
    def missing_numbers(self) -> Array:
        """Such as -999."""
        numbers = self.numbers(self.missing)
        finite: Array = numbers[np.isfinite(numbers)]
        return finite


def tidied(text: str) -> str:
    """Without padding or a formula's guard, and with accents composed."""
    return unguarded(unicodedata.normalize("NFC", " ".join(text.split())))


def is_numeric(series: pd.Series) -> bool:
    return series.dtype.kind in "iuf"


def _factorize(series: pd.Series) -> tuple[Array, Any]:
    try:
        return pd.factorize(series)
    except TypeError, NotImplementedError:  # lists or records, which are of use only as text
        return pd.factorize(pd.Series(map(str, series.tolist())).mask(series.isna().to_numpy()))


class Cells:
    """A column as its distinct values, and which of them each row has. Missing is -1."""

    def __init__(self, series: pd.Series, spelling: Spelling) -> None:
        self.series = series
        codes, distinct = _factorize(series)
        self.texts: list[str] | None = None  # unless the column has a numeric type
        self.read_as_missing: set[str] = set()
        numbers = distinct.to_numpy(np.float64) if is_numeric(series) else None
        if numbers is not None and not (series.dtype.kind != "f" and (abs(numbers) > 1e15).any()):
            present = ~np.isnan(numbers) & ~np.isin(numbers, spelling.missing_numbers)
        else:
            typed = distinct.tolist()
            texts = [tidied(str(value)) for value in typed]
            numbers = spelling.numbers(texts)
            for place, value in enumerate(typed):
                if isinstance(value, float):  # it has a point, whatever the file's decimal mark
                    numbers[place] = value
            present = ~np.array(list(map(spelling.is_missing, texts)), bool)
            present &= ~np.isin(numbers, spelling.missing_numbers)
            self.texts = list(itertools.compress(texts, present))
            self.read_as_missing = set(itertools.compress(texts, ~present)) - {""}
        self.numbers: Array = numbers[present]  # NaN for a word
        renumbered = np.append(np.where(present, present.cumsum() - 1, -1), -1)
        self.codes: Array = renumbered.astype(np.min_scalar_type(-len(renumbered)))[codes]

    def counts(self, rows: Array | slice = slice(None)) -> Array:
        codes = self.codes[rows]
        return np.bincount(codes[codes >= 0], minlength=len(self.numbers))

    def per_row(self, per_value: Sequence[float] | Array) -> Array:
        """NaN where the cell is missing."""
        values: Array = np.append(per_value, np.nan)[self.codes]
        return values

    @cached_property
    def meanings(self) -> list[Key]:
        """Each value as a number, if it is one."""
        if self.texts is None:
            return list(self.numbers.tolist())
        pairs = zip(self.texts, self.numbers.tolist(), strict=True)
        return [number if number == number else text.casefold() for text, number in pairs]

    @cached_property
    def coded(self) -> bool:
        return any(CODE.fullmatch(text) for text in self.texts or [])

    @cached_property
    def keys(self) -> list[Key]:
        """What tells categories apart. Among labels that are text, 3.1 is not 3.10."""
        return [label.casefold() if isinstance(label, str) else label for label in self.labels]

    @cached_property
    def whole(self) -> bool:
        return bool((np.isfinite(self.numbers) & (self.numbers == self.numbers.round())).all())

    @cached_property
    def labels(self) -> list[Label]:
        """Each value as it would be written back. All are of one type."""
        if self.texts is not None and pd.api.types.infer_dtype(self.series) == "boolean":
            return [text == "True" for text in self.texts]
        if self.texts is not None and (self.coded or not self.whole):
            return list(self.texts)
        return [int(number) if self.whole else number for number in self.numbers.tolist()]

    def describe_first(self, among: Array) -> str:
        """The first cell that has one of the values marked in `among`."""
        place = int(np.append(among, False)[self.codes].argmax())
        return f"'{self.series.iloc[place]}' in row {self.series.index[place] + 1}"
