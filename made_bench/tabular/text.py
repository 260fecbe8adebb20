"""Parsing delimited text with pandas' C reader, so that no row is lost or shifted unnoticed."""

import csv
import itertools
import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from made_bench.errors import UserError
from made_bench.tabular.cells import Spelling
from made_bench.tabular.layout import Layout, open_text, quoting, split_lines


@contextmanager
def reading_text(path: Path) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise UserError(
            f"{path} is not {getattr(error, 'encoding', 'such')} text: name its encoding, "
            "as in dataset.encoding=cp1252 or dataset.encoding=utf-16"
        ) from None
    except (csv.Error, pd.errors.ParserError) as error:
        raise UserError(f"cannot read {path}: {str(error).strip()}") from None


def read_text(
    path: Path, layout: Layout, spelling: Spelling, rows: int, as_typed: Collection[int]
) -> Iterator[pd.DataFrame]:
    width = len(layout.names)

    require_even = cache(lambda: _require_even(path, layout))
    parsed = set(range(width)) - {*layout.textual, *as_typed}
    missing: Any = {i: ["", *spelling.missing] for i in parsed} | {width: [""]}
    with open_text(path, layout.encoding) as file, warnings.catch_warnings():
        warnings.simplefilter("ignore", pd.errors.ParserWarning)
        lines = split_lines(file, layout.sep, layout.quotes)
        for _ in itertools.islice(lines, layout.skip + layout.header):
            pass
        chunks = pd.read_csv(
            file,
            sep=r"\s+" if layout.sep == " " else layout.sep,
            decimal=layout.decimal,
            skipinitialspace=True,
            quoting=quoting(layout.quotes),
            header=None,
            names=range(width + 1),  # the last takes whatever is too much
            index_col=False,
            dtype={i: str for i in range(width) if i not in parsed},
            keep_default_na=False,
            na_values=missing,
            chunksize=rows,
            low_memory=False,
        )
        try:
            for frame in chunks:
                excess, last = frame[width], frame[width - 1]
                short = last.isna().any() or (last == "").any()
                if short or excess.notna().any() or _spans_lines(frame):
                    require_even()
                yield frame.iloc[:, :width]
        except pd.errors.ParserError:
            require_even()
            raise


def _spans_lines(frame: pd.DataFrame) -> bool:
    texts = (frame.iloc[:, i] for i, kind in enumerate(frame.dtypes) if kind.kind == "O")
    return any(cells.astype(str).str.contains("\n", regex=False).any() for cells in texts)


def _require_even(path: Path, layout: Layout) -> None:
    """pandas would pad a short line, can cut a long one, and lets a stray quote swallow rows."""
    width = len(layout.names)
    with open_text(path, layout.encoding) as file:
        lines, end = split_lines(file, layout.sep, layout.quotes), 0
        for index, row in enumerate(lines):
            start, end = end + 1, lines.line_num  # type: ignore[attr-defined]
            swallowed = end > start and "".join(row).count(layout.sep) >= (end - start) * (
                width - 1
            )
            if swallowed and layout.quotes is None:
                raise UserError(
                    f"{path}: a quote on line {start} runs to line {end}, past likely rows: "
                    "set dataset.quotes=false if it is plain text, or else dataset.quotes=true"
                )
            even = len(row) == width or not "".join(row[width:] or row).strip()
            if not even and index >= layout.skip + layout.header:
                raise UserError(
                    f"{path}: line {start} has {len(row)} cell(s), not {width}. "
                    f"Mend it, or check dataset.sep and dataset.skip ({layout})"
                )
