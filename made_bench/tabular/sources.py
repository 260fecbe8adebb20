"""Rows from a file or from memory, as DataFrames of a bounded size."""

import csv
import itertools
import warnings
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from made_bench.config.schema import DatasetConfig
from made_bench.data.formats import ARCHIVES, array_names, read_arrays, reading
from made_bench.errors import UserError
from made_bench.spreadsheet import unguarded
from made_bench.tabular.cells import Spelling
from made_bench.tabular.layout import Layout, find_layout, open_text, split_lines

CHUNK_CELLS = 2_000_000
MAX_COLUMNS = 10_000
UNREAD = (".xlsx", ".xls", ".ods", ".json", ".jsonl", ".zip", ".gz", ".pkl", ".feather", ".mat")

Frames = Iterator[pd.DataFrame]


@dataclass(frozen=True)
class Source:
    title: str  # for messages
    header: list[str]  # as typed; empty where a column has no name
    spelling: Spelling
    rows: int  # an estimate, for a text file
    # Given the rows of a chunk, and the positions of the columns to keep as they were typed.
    read: Callable[[int, Collection[int]], Frames]
    layout: Layout | None = None
    image: list[int] | None = None

    def __post_init__(self) -> None:
        if not 0 < len(self.header) <= MAX_COLUMNS:
            raise UserError(f"{self.title} has {len(self.header)} columns: give 1 to {MAX_COLUMNS}")
        name, count = Counter(self.names).most_common(1)[0]
        if count > 1:
            raise UserError(f"{self.title} has {count} columns named '{name}': rename them")

    @property
    def names(self) -> list[str]:
        """A column with no name goes by its position."""
        return [unguarded(" ".join(name.split())) or str(i) for i, name in enumerate(self.header)]

    @property
    def named(self) -> bool:
        return self.names != list(map(str, range(len(self.header))))

    def frames(self, as_typed: Collection[int] = (), copies: int = 1) -> Frames:
        """Columns are labelled by position, and rows by their number in the whole table."""
        start, rows = 0, max(1, CHUNK_CELLS // (copies * max(len(self.header), 20)))
        for frame in self.read(rows, as_typed):
            if len(frame):
                frame = frame.set_axis(range(frame.shape[1]), axis=1)
                yield frame.set_axis(range(start, start + len(frame)))
                start += len(frame)
        if not start:
            raise UserError(f"{self.title} has no rows")


def in_memory(table: Any, title: str, missing: Sequence[str] | None) -> Source:
    """A DataFrame, or an array of rows or of images."""
    image = None
    if not isinstance(table, pd.DataFrame):
        array = np.asanyarray(table)
        if np.ma.isMaskedArray(array):
            array = np.ma.filled(array.astype(np.float64), np.nan)
        if array.ndim == 3 and array.size:
            image, array = list(array.shape[1:]), array.reshape(len(array), -1)
        if array.ndim != (1 if array.dtype.names else 2) or not array.size:
            raise UserError(f"{title} has shape {array.shape}; it needs rows x columns")
        if array.dtype.kind == "c":
            raise UserError(f"{title} holds complex numbers")
        if array.dtype.kind == "b":
            array = array.view(np.uint8)
        elif array.dtype.kind == "S":
            array = np.char.decode(array)
        elif array.dtype == np.float16 or not array.dtype.isnative:  # pandas takes neither
            array = array.astype(np.float64)
        table = pd.DataFrame(array, copy=False)

    def read(rows: int, _: Collection[int]) -> Frames:
        return (table.iloc[start : start + rows] for start in range(0, len(table), rows))

    header = list(map(str, table.columns))
    return Source(title, header, Spelling(missing or ()), len(table), read, image=image)


def open_file(path: Path, options: DatasetConfig, expected: Collection[str] = ()) -> Source:
    """`expected` are the names that a text file's header may have."""
    suffix = path.suffix.lower()
    if suffix in UNREAD:
        raise UserError(f"{path}: save it as CSV, TSV, Parquet, .npy, .npz or .h5")
    if suffix in ARCHIVES:
        names = [options.array] if options.array else array_names(path)
        if len(names) != 1:
            raise UserError(f"{path} has the arrays {', '.join(names)}: choose dataset.array=NAME")
        return in_memory(read_arrays(path, names)[0][0], str(path), options.missing)
    if suffix == ".npy":
        with reading(path):
            array = np.load(path, mmap_mode="r")
        return in_memory(array, str(path), options.missing)
    if suffix in (".parquet", ".pq"):
        return _parquet(path, options)
    with _reading_text(path):
        layout = find_layout(path, options, expected)
    spelling = Spelling(options.missing or (), layout.decimal)

    def read(rows: int, as_typed: Collection[int]) -> Frames:
        with _reading_text(path):
            yield from _read_text(path, layout, spelling, rows, as_typed)

    rows = int(path.stat().st_size / layout.bytes_per_row)
    return Source(str(path), layout.names, spelling, rows, read, layout)


def _parquet(path: Path, options: DatasetConfig) -> Source:
    from pyarrow import parquet, types

    with reading(path):
        file = parquet.ParquetFile(path)

    def dtype(kind: Any) -> pd.ArrowDtype | None:
        """Integers stay so beside a missing cell, and no chunk's types differ from another's."""
        return None if types.is_dictionary(kind) else pd.ArrowDtype(kind)

    def read(rows: int, _: Collection[int]) -> Frames:
        with reading(path):
            for batch in file.iter_batches(rows):
                yield batch.to_pandas(types_mapper=dtype, ignore_metadata=True)

    spelling = Spelling(options.missing or ())
    return Source(str(path), file.schema_arrow.names, spelling, file.metadata.num_rows, read)


@contextmanager
def _reading_text(path: Path) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise UserError(
            f"{path} is not {getattr(error, 'encoding', 'such')} text: name its encoding, "
            "as in dataset.encoding=cp1252 or dataset.encoding=utf-16"
        ) from None
    except (csv.Error, pd.errors.ParserError) as error:
        raise UserError(f"cannot read {path}: {str(error).strip()}") from None


def _read_text(
    path: Path, layout: Layout, spelling: Spelling, rows: int, as_typed: Collection[int]
) -> Frames:
    width = len(layout.names)

    @cache
    def require_even() -> None:
        """pandas would pad a short line with missing cells, and can cut a long one."""
        with open_text(path, layout.encoding) as file:
            lines = enumerate(split_lines(file, layout.sep), 1)
            for number, row in itertools.islice(lines, layout.skip, None):
                if (len(row) < width and "".join(row).strip()) or "".join(row[width:]).strip():
                    raise UserError(
                        f"{path}: line {number} has {len(row)} cell(s) and line {layout.skip + 1} "
                        f"has {width}. Mend it, or check dataset.sep and dataset.skip ({layout})"
                    )

    parsed = set(range(width)) - {*layout.textual, *as_typed}
    missing: Any = {i: ["", *spelling.missing] for i in parsed} | {width: [""]}
    with open_text(path, layout.encoding) as file, warnings.catch_warnings():
        warnings.simplefilter("ignore", pd.errors.ParserWarning)
        for _ in itertools.islice(split_lines(file, layout.sep), layout.skip + layout.header):
            pass
        chunks = pd.read_csv(
            file,
            sep=r"\s+" if layout.sep == " " else layout.sep,
            decimal=layout.decimal,
            skipinitialspace=True,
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
                if excess.notna().any() or last.isna().any() or (last == "").any():
                    require_even()
                yield frame.iloc[:, :width]
        except pd.errors.ParserError:
            require_even()
            raise
