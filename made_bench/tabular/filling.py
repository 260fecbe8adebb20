"""Putting a model's values into a column, in the form that its other cells have."""

from contextlib import suppress

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from made_bench.data.encoding import Array
from made_bench.tabular.codec import Encoder, decode
from made_bench.tabular.sources import Source


def written(values: Array, source: Source) -> Array:
    """As text, with the source's decimal mark."""
    texts = values.astype(str)
    if values.dtype.kind == "f" and len(texts):
        return np.char.replace(texts, ".", source.spelling.decimal)
    return texts


def put(series: pd.Series, rows: Array, x: Array, encoder: Encoder, dim: int) -> pd.Series:
    """`series` with the encoded values `x` in `rows`, and of its own type if that holds them."""
    column = encoder.encoding.columns[dim]
    if encoder.source.layout and series.dtype.kind in "iu" and column.kind == "real":
        series = series if column.integer else series.astype(np.float64)  # alike in every chunk
    if not rows.any():
        return series
    values = _in_kind(series, rows, x, encoder, dim)
    if series.dtype.kind == "f" and values.dtype.kind in "iuf":
        numbers = series.to_numpy(np.float64, copy=True, na_value=np.nan)
        numbers[rows] = values
        return pd.Series(numbers).astype(series.dtype)
    cells = series.to_numpy(object, copy=True)
    cells[rows] = values
    filled = pd.Series(cells, dtype=object)
    if isinstance(series.dtype, pd.CategoricalDtype):
        categories = list(dict.fromkeys([*series.dtype.categories, *values.tolist()]))
        return filled.astype(pd.CategoricalDtype(categories, series.dtype.ordered))
    if not rows.all() and infer_dtype(series) == infer_dtype(cells):
        with suppress(TypeError, ValueError, OverflowError):  # a value may be past the type's range
            return filled.astype(series.dtype)
    return filled.infer_objects()


def _in_kind(series: pd.Series, rows: Array, x: Array, encoder: Encoder, dim: int) -> Array:
    column, others = encoder.encoding.columns[dim], series[~rows]
    values, kind = decode(column, x), infer_dtype(others) if len(others) else "empty"
    if kind == "string" or (encoder.source.layout and series.dtype.kind == "O"):
        return written(values, encoder.source)
    if column.kind == "binary" and kind in ("boolean", "integer", "floating"):
        return x.astype(bool if kind == "boolean" else np.uint8)
    if column.kind == "real" or values.dtype != object:
        return values
    # A label's text stands for some other object here, such as an interval.
    objects = series.cat.categories.to_series() if kind == "categorical" else others
    objects = objects[~objects.astype(str).duplicated().to_numpy()]
    for code, own in zip(encoder.encode_column(dim, objects), objects, strict=True):
        for place in np.flatnonzero(x == code):
            values[place] = own
    return values
