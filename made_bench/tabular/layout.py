"""Where the table is in a text file. CleverCSV finds the separator; options settle any doubt."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from made_bench.config.schema import DatasetConfig
from made_bench.errors import UserError
from made_bench.tabular.cells import NUMERAL, TRUTH, ZERO_PADDED, Spelling

HEAD_CHARACTERS = 200_000  # read to judge the layout, and then at least ten lines
SNIFFED_LINES = 100
SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " "}

Row = list[str]


@dataclass(frozen=True)
class Layout:
    sep: str  # a space stands for any run of blanks
    skip: int
    header: bool
    decimal: str
    encoding: str
    names: list[str]  # as typed, or empty
    textual: list[int]  # the columns that must not be parsed as numbers
    bytes_per_row: float

    def __str__(self) -> str:
        sep = {"\t": "tab", " ": "space"}.get(self.sep, repr(self.sep))
        return (
            f"sep={sep} header={str(self.header).lower()} skip={self.skip} "
            f"decimal={self.decimal!r} encoding={self.encoding}"
        )


def open_text(path: Path, encoding: str) -> TextIO:
    return path.open(encoding="utf-8-sig" if encoding == "utf-8" else encoding, newline="")


def split_lines(lines: Iterable[str], sep: str) -> Iterator[Row]:
    csv.field_size_limit(2**30)
    if sep == " ":
        lines = (line.strip().replace("\t", " ") for line in lines)
    return csv.reader(lines, delimiter=sep, skipinitialspace=True)


def find_layout(path: Path, options: DatasetConfig, expected: Collection[str] = ()) -> Layout:
    """`expected` are names that mark a row as the header."""
    encoding = options.encoding or "utf-8"
    with open_text(path, encoding) as file:
        lines = file.readlines(HEAD_CHARACTERS) + list(itertools.islice(file, 10))
        whole_file = not file.read(1)
    if any("\0" in line for line in lines):
        raise UserError(
            f"{path} is not {encoding} text: if it is UTF-16, set dataset.encoding=utf-16"
        )
    sep = SEPARATORS.get(options.sep or "", options.sep) or _separator(lines[options.skip or 0 :])
    if len(sep) != 1 or sep in '"\r\n':
        raise UserError(f"dataset.sep={sep} must be one character, or tab, or space")
    rows = [[cell.strip() for cell in row] for row in split_lines(lines, sep)]
    rows = rows if whole_file else rows[:-1]  # the last may be cut inside quotes
    skip = _title_rows(rows) if options.skip is None else options.skip
    skip += sum(1 for _ in itertools.takewhile(lambda row: not any(row), rows[skip:]))
    if not (table := [row for row in rows[skip:] if any(row)]):
        raise UserError(f"{path} has no rows")

    first, missing = table[0], {"", *(options.missing or [])}
    below = [row + [""] * (len(first) - len(row)) for row in table[1:]]
    columns = [[row[i] for row in below if row[i] not in missing] for i in range(len(first))]
    header = options.header
    if header is None:
        named = {cell.casefold() for cell in first} & {name.casefold() for name in expected}
        header = bool(named) or _is_header(path, first, columns, missing)
    if not header and options.skip is None and any(map(any, rows[:skip])):
        raise UserError(
            f"{path}: the first {skip} line(s) may be a title or may be data: "
            f"set dataset.skip={skip} or dataset.skip=0"
        )
    distinct = [set(column) for column in columns]
    if not header:
        distinct = [cells | {cell} - missing for cells, cell in zip(distinct, first, strict=True)]
    decimal = options.decimal or _decimal_mark(path, set().union(*distinct))
    textual = [i for i, cells in enumerate(distinct) if _is_textual(list(cells), decimal)]
    names = first if header else [""] * len(first)
    return Layout(
        sep, skip, header, decimal, encoding, names, textual, len("".join(lines)) / len(rows)
    )


def _separator(lines: list[str]) -> str:
    from clevercsv import Detector  # slow to import, and not needed if the user names one

    sample = [line for line in lines if line.strip()][:SNIFFED_LINES]
    while len(sample) > 5 and sum(map(len, sample)) > 8000:
        sample.pop()
    dialect = Detector().detect("".join(sample), delimiters=list(",;\t| ")) if sample else None
    return str((dialect and dialect.delimiter) or ",")


def _title_rows(rows: list[Row]) -> int:
    """How many rows at the top are blank, or are text that fills too little to be the header."""
    width = Counter(len(row) for row in rows[::-1] if any(row)).most_common(1)
    filled = max((sum(map(bool, row)) for row in rows), default=0)

    def is_title(row: Row) -> bool:
        cells = sum(map(bool, row))
        short = len(row) < width[0][0] - 1 or cells == 1 < filled or cells < filled / 3
        return short and bool(row[0]) and not NUMERAL.fullmatch(row[0])

    return sum(1 for _ in itertools.takewhile(lambda row: not any(row) or is_title(row), rows))


def _is_header(path: Path, first: Row, columns: list[Row], missing: set[str]) -> bool:
    """Each column votes on whether its first cell is like the cells below it."""
    if first == [str(i) for i in range(len(first))] and len(first) > 2:
        return True  # as pandas writes an array
    names = data = 0
    for cell, below in zip(first, columns, strict=True):
        if cell in missing:
            continue
        labels = {text.casefold() for text in below}
        if NUMERAL.fullmatch(cell) or cell.casefold() in labels | set(TRUTH):
            data += 1
        elif sum(bool(NUMERAL.fullmatch(text)) for text in below) > len(below) / 2:
            names += 1
        else:
            names += len(labels) < len(below) / 10
    numbers = [int(cell) for cell in first if cell.isdecimal()]
    counting = len(numbers) > 1 and {b - a for a, b in itertools.pairwise(numbers)} == {1}
    if names > data or not data:
        return True
    if names or (counting and numbers[-1] > 2):  # such as years
        raise UserError(
            f"{path}: the first row ({', '.join(first[:4])}{', ...' * (len(first) > 4)}) may be "
            "names or may be data: set dataset.header=true or dataset.header=false"
        )
    return False


def _decimal_mark(path: Path, cells: set[str]) -> str:
    commas = sorted(cell for cell in cells if re.fullmatch(r"[-+]?\d*,\d+([eE][-+]?\d+)?", cell))
    points = [cell for cell in cells if re.fullmatch(r"[-+]?\d*\.\d+([eE][-+]?\d+)?", cell)]
    if len(commas) <= len(points):
        return "."
    if all(re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", cell) for cell in commas):
        raise UserError(
            f"{path}: in '{commas[0]}' the comma may mark decimals or thousands: "
            "set dataset.decimal=, or save the numbers without thousands separators"
        )
    return ","


def _is_textual(cells: list[str], decimal: str) -> bool:
    numbers = Spelling(decimal=decimal).numbers(cells)
    return not cells or (numbers != numbers).any() or any(map(ZERO_PADDED.fullmatch, cells))
