"""What each column becomes, or why it is left out."""

import re
from collections.abc import Callable

import numpy as np

from made_bench.data.encoding import Array
from made_bench.errors import UserError
from made_bench.tabular.cells import NUMERAL, TRUTH, Cells

MAX_CATEGORIES = 5000
MAX_CODES = 10  # whole numbers of up to this many values, which repeat, are categories
FEW = 20  # distinct values are too few to tell an identifier by

_DAY = r"\d{1,4}[-/.]\d{1,2}[-/.]\d{2,4}|\d{4}-\d\d"
_MONTH = r"(\w+,? )?(\d\d?[- ])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-., ]+\d+"
_DATE = re.compile(rf"({_DAY}|{_MONTH}|\d\d?:\d\d)(\b|T)", re.IGNORECASE)
_NAMES_AN_IDENTIFIER = re.compile(
    r"(?i:(^|[\W_])(id|uuid|key|number|no|nr)\.?$)|[a-z]I[Dd]$"
    r"|^(index|Unnamed: \d+|__index_level_\d+__)$"  # as pandas writes an index
)


def classify(name: str, cells: Cells, where: str, position: str) -> str:
    """A kind, or the reason to leave the column out. `position` names it in a remedy."""
    counts, worded = cells.counts(), np.isnan(cells.numbers)
    filled = counts.sum()
    distinct = len(counts) if cells.texts is None else len(set(cells.keys))
    if distinct <= 1:
        return "constant" if distinct else "empty"
    if distinct <= len(TRUTH) and {TRUTH.get(key) for key in cells.keys} == {0, 1}:
        return "binary"
    texts = cells.texts or []
    if cells.series.dtype.kind in "mM" or _share(_DATE.match, texts, counts, worded) > 0.9:
        return "date"
    many_codes = distinct > max(FEW, filled / 3) and (worded.any() or cells.whole)
    if many_codes and _NAMES_AN_IDENTIFIER.search(name):
        return "identifier"
    if worded.any():
        if counts[~worded].sum() / filled + _share(NUMERAL.fullmatch, texts, counts, worded) > 0.5:
            raise UserError(
                f"{where}: column '{name}' holds numbers, but {cells.describe_first(worded)} is "
                f"not one.\nMend it, or list it in dataset.missing, or add "
                f"dataset.drop=[{position}] or dataset.categorical=[{position}]"
            )
    elif not cells.zero_padded and cells.series.dtype != "category":
        if cells.whole and distinct == filled >= FEW and np.ptp(cells.numbers) == filled - 1:
            return "identifier"  # a count of the rows
        codes = cells.whole and distinct <= min(MAX_CODES, filled / 4)
        return "categorical" if codes else "real"

    varied = distinct == filled or distinct > min(MAX_CATEGORIES, max(FEW, filled / 2))
    sentences = _share(lambda text: text.count(" ") >= 4, texts, counts, worded) > 0.5
    if sentences and (varied or (counts == 1).mean() > 1 / 3):
        return "free text"
    return "identifier" if varied else "categorical"


def _share(holds: Callable[[str], object], texts: list[str], counts: Array, among: Array) -> float:
    """Of the filled cells, those `among` the distinct values of which something holds."""
    return sum(counts[i] for i in np.flatnonzero(among) if holds(texts[i])) / int(counts.sum())
