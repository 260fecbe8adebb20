"""Where the table is in a text file. CleverCSV finds the separator; options settle any doubt."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TextIO

from made_bench.config.schema import DatasetConfig
from made_bench.data.encoding import Encoding
from made_bench.errors import UserError
from made_bench.tabular.cells import CODE, NUMERAL, TRUTH, Spelling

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
    quotes: bool | None  # None: they quote, unless one seems to swallow rows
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


def quoting(quotes: bool | None) -> Literal[0, 3]:
    return csv.QUOTE_NONE if quotes is False else csv.QUOTE_MINIMAL


def split_lines(lines: Iterable[str], sep: str, quotes: bool | None) -> Iterator[Row]:
    csv.field_size_limit(2**30)
    if sep == " ":
        lines = (line.strip().replace("\t", " ") for line in lines)
    return csv.reader(lines, delimiter=sep, skipinitialspace=True, quoting=quoting(quotes))


def find_layout(path: Path, options: DatasetConfig, like: Encoding | None = None) -> Layout:
    """`like` is the training table: its names mark a header, and its decimal mark is usual."""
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
    rows = [[cell.strip() for cell in row] for row in split_lines(lines, sep, options.quotes)]
    rows = rows if whole_file else rows[:-1]  # the last may be cut inside quotes
    skip = _title_rows(rows) if options.skip is None else options.skip
    skip += sum(1 for _ in itertools.takewhile(lambda row: not any(row), rows[skip:]))
    if not (table := [row for row in rows[skip:] if any(row)]):
        raise UserError(f"{path} has no rows")

    first, is_missing = _first_row(table), Spelling(options.missing_words).is_missing
    below = [row + [""] * (len(first) - len(row)) for row in table[1:]]
    columns = [[row[i] for row in below if not is_missing(row[i])] for i in range(len(first))]
    header = options.header
    if header is None:
        expected = {name.casefold() for name in like.header} if like and like.named else set()
        named = sum(cell.casefold() in expected for cell in first)
        filled = ["" if is_missing(cell) else cell for cell in first]
        header = named > len(first) / 2 or first != table[0] or _is_header(path, filled, columns)
    if not header and options.skip is None and any(map(any, rows[:skip])):
        raise UserError(
            f"{path}: the first {skip} line(s) may be a title or may be data: "
            f"set dataset.skip={skip} or dataset.skip=0"
        )
    distinct = [set(column) for column in columns]
    for cells, cell in zip(distinct, first, strict=True):
        if not header and not is_missing(cell):
            cells.add(cell)
    decimal = options.decimal or _decimal_mark(path, set().union(*distinct), sep)
    decimal = decimal or (like.decimal if like and sep != "," else ".")
    textual = [i for i, cells in enumerate(distinct) if _is_textual(list(cells), decimal)]
    names = first if header else [""] * len(first)
    return Layout(
        sep,
        skip,
        header,
        decimal,
        encoding,
        options.quotes,
        names,
        textual,
        len("".join(lines)) / len(rows),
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


def _first_row(table: list[Row]) -> Row:
    """With a cell for each column. NumPy puts # before a header; R gives row names none."""
    first, *body = table
    if first[0] == "#" and body and len(first) == len(body[0]) + 1:
        return first[1:]
    row_names = {row[0] for row in body if len(row) == len(first) + 1 and "." not in row[0]}
    if body and len(row_names) == len(body) and any(row[-1] for row in body) and len(first) > 1:
        return ["", *first]
    return first


def _is_header(path: Path, first: Row, columns: list[Row]) -> bool:
    """Each column votes on whether its first cell is like the cells below it."""
    if first == [str(i) for i in range(len(first))] and len(first) > 2:
        return True  # as pandas writes an array
    names = data = 0
    for cell, below in zip(first, columns, strict=True):
        if not cell:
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


def _decimal_mark(path: Path, cells: set[str], sep: str) -> str | None:
    """The commoner one, or None if no cell has either."""
    marked = {
        mark: sorted(c for c in cells if re.fullmatch(rf"[-+]?\d*[{mark}]\d+([eE][-+]?\d+)?", c))
        for mark in ".,"
    }
    mark, numbers = max(marked.items(), key=lambda item: len(item[1]))
    thousands = all(re.fullmatch(r"[-+]?[1-9]\d{0,2}[.,]\d{3}", cell) for cell in numbers)
    if numbers and thousands and (mark == "," or sep == ";"):
        raise UserError(
            f"{path}: in '{numbers[0]}' the '{mark}' may mark decimals or thousands: "
            f"set dataset.decimal={mark} or save the numbers without thousands separators"
        )
    return mark if numbers else None


def _is_textual(cells: list[str], decimal: str) -> bool:
    numbers = Spelling(decimal=decimal).numbers(cells)
    return not cells or (numbers != numbers).any() or any(map(CODE.fullmatch, cells))
