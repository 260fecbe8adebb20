"""Writing frames to one file as they come. The file appears only when it is whole."""

import csv
import io
import sys
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute, parquet
from pyarrow import csv as arrow_csv

from made_bench.errors import UserError
from made_bench.files import atomically, is_writable
from made_bench.spreadsheet import FORMULA, guarded

TEXT = {".csv": ",", ".tsv": "\t"}
FORMATS = (*TEXT, ".parquet", ".npy")


def check_output(path: Path | None, inputs: Iterable[Path], formats: Iterable[str]) -> None:
    """Before any work is done. None stands for standard output."""
    if path is None:
        return
    if path.suffix.lower() not in formats:
        raise UserError(f"cannot write {path}: its name must end in one of {', '.join(formats)}")
    if path.exists() and any(other.exists() and path.samefile(other) for other in inputs):
        raise UserError(f"{path} is an input, and is never written over: choose another name")
    if path.is_dir() or not is_writable(path.parent):
        raise UserError(f"cannot write {path}: choose another place")


def is_text(path: Path | None) -> bool:
    return path is None or path.suffix.lower() in TEXT


def write_frames(
    frames: Iterator[pd.DataFrame],
    path: Path | None,
    *,
    header: bool = True,
    comma: str = ",",
    image: list[int] | None = None,
) -> None:
    """`comma` separates the cells of a .csv, and `image` is the shape of a row in an .npy."""
    frames = chain([next(frames)], frames)  # so that bad input leaves no new folder
    if path is None:
        _write_text(frames, sys.stdout.buffer, comma, header)
        return
    suffix = path.suffix.lower()
    with atomically(path) as file:
        if suffix in TEXT:
            _write_text(frames, file, TEXT[suffix].replace(",", comma), header)
        elif suffix == ".parquet":
            _write_parquet(frames, file)
        else:
            rows = np.concatenate([_numbers(frame) for frame in frames])
            np.save(file, rows.reshape(len(rows), *image) if image else rows)


def _numbers(frame: pd.DataFrame) -> np.ndarray:
    if worded := [str(name) for name, kind in frame.dtypes.items() if kind.kind not in "biuf"]:
        raise UserError(f"column '{worded[0]}' is text, which .npy cannot hold: write a .csv")
    values = frame.to_numpy()
    return frame.to_numpy(np.float64, na_value=np.nan) if values.dtype == object else values


def _to_arrow(frame: pd.DataFrame) -> pa.Table:
    columns = [pa.array(series, from_pandas=True) for _, series in frame.items()]
    return pa.table(columns, names=list(map(str, frame.columns)))


def _write_parquet(frames: Iterator[pd.DataFrame], file: BinaryIO) -> None:
    first = _to_arrow(next(frames))
    with parquet.ParquetWriter(file, first.schema) as writer:
        for table in chain([first], map(_to_arrow, frames)):
            try:
                writer.write_table(table.cast(first.schema))
            except pa.ArrowException as error:
                raise UserError(f"a column changes type ({error}): write a .csv") from None


def _write_text(frames: Iterator[pd.DataFrame], file: BinaryIO, sep: str, header: bool) -> None:
    def write_with_quotes(rows: Iterable[Iterable[str]]) -> None:
        """Arrow is far quicker, but would quote every text or none."""
        text = io.StringIO()
        csv.writer(text, delimiter=sep, lineterminator="\n").writerows(rows)
        file.write(text.getvalue().encode())

    options = arrow_csv.WriteOptions(include_header=False, delimiter=sep, quoting_style="none")
    for index, frame in enumerate(frames):
        if header and not index:
            write_with_quotes([[guarded(str(name)) for name in frame.columns]])
        columns, quoted = [], frame.shape[1] == 1  # where an empty cell would be an empty line
        for column in _to_arrow(frame).columns:
            if not (pa.types.is_primitive(column.type) or pa.types.is_decimal(column.type)):
                column, special = _as_text(column, sep)
                quoted |= special
            columns.append(column)
        if quoted:
            write_with_quotes(zip(*(c.cast(pa.string()).to_pylist() for c in columns), strict=True))
        else:
            arrow_csv.write_csv(pa.table(columns, names=[""] * len(columns)), file, options)


def _as_text(column: pa.ChunkedArray, sep: str) -> tuple[pa.ChunkedArray, bool]:
    """With formulas guarded, and whether any cell needs quotes."""
    if pa.types.is_nested(column.type):
        column = pa.chunked_array([list(map(str, column.to_pylist()))])
    distinct = compute.unique(column).cast(pa.string())
    column = column.cast(pa.string())

    def any_matches(pattern: str) -> bool:
        return bool(compute.any(compute.match_substring_regex(distinct, pattern)).as_py())

    if any_matches(f"^{FORMULA.pattern}"):
        safe = pa.array([text and guarded(text) for text in distinct.to_pylist()], pa.string())
        column = safe.take(compute.index_in(column, distinct))
    return column, any_matches(f'["\r\n{sep}]')
