"""Rows from a file or from memory, as DataFrames of a bounded size."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from made_bench.config.schema import DatasetConfig
from made_bench.data.encoding import Encoding
from made_bench.data.formats import ARCHIVES, array_names, read_arrays, reading
from made_bench.errors import UserError
from made_bench.tabular.cells import Spelling, tidied
from made_bench.tabular.layout import Layout, find_layout
from made_bench.tabular.text import read_text, reading_text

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
        return [tidied(name) or str(i) for i, name in enumerate(self.header)]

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

    def require_image(self, shape: list[int] | None) -> None:
        """Another shape with as many pixels would scramble them."""
        if self.image and shape and self.image != shape:
            raise UserError(f"{self.title} holds images of shape {self.image}, not {shape}")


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
            raise UserError(
                f"{title} has shape {array.shape}, not rows x columns or images x height x width"
            )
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


def open_file(path: Path, options: DatasetConfig, like: Encoding | None = None) -> Source:
    """`like` is the encoding of the training table, if there is one."""
    suffix = path.suffix.lower()
    if suffix in UNREAD:
        raise UserError(f"{path}: save it as CSV, TSV, Parquet, .npy, .npz or .h5")
    if suffix in ARCHIVES:
        names = [options.array] if options.array else array_names(path)
        if len(names) != 1:
            raise UserError(f"{path} has the arrays {', '.join(names)}: choose dataset.array=NAME")
        return in_memory(read_arrays(path, names)[0][0], str(path), options.missing_words)
    if suffix == ".npy":
        with reading(path):
            array = np.load(path, mmap_mode="r")
        return in_memory(array, str(path), options.missing_words)
    if suffix in (".parquet", ".pq"):
        return _parquet(path, options)
    with reading_text(path):
        layout = find_layout(path, options, like)
    spelling = Spelling(options.missing_words, layout.decimal)

    def read(rows: int, as_typed: Collection[int]) -> Frames:
        with reading_text(path):
            yield from read_text(path, layout, spelling, rows, as_typed)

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

    spelling = Spelling(options.missing_words)
    return Source(str(path), file.schema_arrow.names, spelling, file.metadata.num_rows, read)
