"""What each column becomes, or why it is left out."""

import re
from collections.abc import Callable

import numpy as np

from made_bench.config.schema import DatasetConfig
from made_bench.data.encoding import KINDS, Array
from made_bench.errors import UserError
from made_bench.tabular.cells import NUMERAL, TRUTH, Cells
from made_bench.tabular.codec import require_column
from made_bench.tabular.sources import Source

MAX_CATEGORIES = 5000
MAX_CODES = 10  # whole numbers of up to this many values, which repeat, are categories
FEW = 20  # distinct values are too few to tell an identifier by

_DAY = r"\d{1,4}[-/]\d\d?[-/]\d{2,4}|\d{4}-\d\d|\d\d?\.\d\d?\.\d{4}|(\d\d){1,2}\.\d\d\.\d\d"
_MONTH = r"(\w+,? )?(\d\d?[- ])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-., ]+\d+"
_DATE = re.compile(rf"({_DAY}|{_MONTH}|\d\d?:\d\d)(\b|T)", re.IGNORECASE)
_QUANTITY = re.compile(rf"[<>~≤≥]?=? ?{NUMERAL.pattern} ?[^\d\s]{{0,6}}")  # 72 kg, or <0.5
_NAMES_AN_IDENTIFIER = re.compile(
    r"(?i:(^|[\W_])(id|uuid|key|number|nr)$|[\W_]no\.?$)|[a-z]I[Dd]$"
    r"|^(index|Unnamed: \d+|__index_level_\d+__)$"  # as pandas writes an index
)


def chosen_fates(names: list[str], options: DatasetConfig) -> dict[str, str]:
    """What the user's lists say, by name."""
    chosen: dict[str, str] = {}
    for key, fate in (("real", "real"), ("categorical", "categorical"), ("drop", "dropped")):
        for word in getattr(options, key) or []:
            by_position = word not in names and word.isdecimal() and int(word) < len(names)
            name = names[
                int(word) if by_position else require_column(word, names, f"dataset.{key}")
            ]
            if chosen.setdefault(name, fate) != fate:
                raise UserError(f"column '{name}' cannot be both {chosen[name]} and {fate}")
    return chosen


def decide_fates(
    source: Source, cells: dict[str, Cells], chosen: dict[str, str], options: DatasetConfig
) -> dict[str, str]:
    """By name, each column's kind, or why it is left out."""
    fates = {
        name: chosen.get(name)
        or _classify(name, column, source.title, name if str(i) in cells else str(i))
        for i, (name, column) in enumerate(cells.items())
    }
    # A matrix of bits, or an image, keeps every column: the rows would not be the same without.
    bits = set(fates.values()) & set(KINDS) <= {"binary"}
    for name in set(cells) - set(chosen):
        if bits and fates[name] == "constant" and cells[name].meanings[0] in (0.0, 1.0):
            fates[name] = "binary"
        elif source.image and not bits:
            fates[name] = "real"
    for name, column in cells.items():
        doubted = fates[name] == "categorical" and "NA" in column.read_as_missing
        codes = (re.fullmatch("[A-Z]{2}", text) for text in column.texts or [])
        if (
            doubted
            and "NA" not in (options.missing or [])
            and (code := next(filter(None, codes), None))
        ):
            raise UserError(
                f"{source.title}: in column '{name}', NA may be missing or a label like {code[0]}: "
                "set dataset.missing=[NA] if it is missing, or else dataset.usual_missing=[]"
            )
    return fates


def _classify(name: str, cells: Cells, where: str, position: str) -> str:
    """A kind, or the reason to leave the column out. `position` names it in a remedy."""
    counts, worded = cells.counts(), np.isnan(cells.numbers)
    filled = counts.sum()
    distinct = len(counts) if cells.texts is None else len(set(cells.keys))
    if distinct <= 1:
        return "constant" if distinct else "empty"
    if distinct <= len(TRUTH) and {TRUTH.get(key) for key in cells.meanings} == {0, 1}:
        return "binary"
    texts = cells.texts or []
    if cells.series.dtype.kind in "mM" or _share(_DATE.match, texts, counts, worded) > 0.9:
        return "date"
    many_codes = distinct > max(FEW, filled / 3) and (worded.any() or cells.whole)
    if many_codes and _NAMES_AN_IDENTIFIER.search(name):
        return "identifier"
    if worded.any():
        numerals = counts[~worded].sum() / filled + _share(NUMERAL.fullmatch, texts, counts, worded)
        quantities = sum(bool(_QUANTITY.fullmatch(text)) for text in texts)
        if numerals > 0.5 or quantities > max(MAX_CODES, 0.75 * len(texts)):
            raise UserError(
                f"{where}: column '{name}' holds numbers, but {cells.describe_first(worded)} is "
                f"not one.\nMend it, or list it in dataset.missing, or add "
                f"dataset.drop=[{position}] or dataset.categorical=[{position}]"
            )
    elif not cells.coded and cells.series.dtype != "category":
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
