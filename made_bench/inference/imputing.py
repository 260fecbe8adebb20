"""Filling missing cells from the order-agnostic conditional. Other cells stay as they are."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import torch
from pandas.api.types import infer_dtype, is_string_dtype
from torch import Tensor

from made_bench.data.encoding import Array, Column
from made_bench.errors import UserError
from made_bench.inference.fitted import ROWS_AT_ONCE, Fitted
from made_bench.tabular.codec import Encoder, decode, require_column
from made_bench.tabular.sources import Source

MAX_DRAWS = 10_000


class Imputer:
    """The best guess for each cell or, with `draws`, that many joint draws for each row."""

    def __init__(
        self, fitted: Fitted, draws: int | None, seed: int | None, probabilities: Sequence[str]
    ) -> None:
        fitted.require_order_agnostic("impute")
        if draws is not None and not 1 <= draws <= MAX_DRAWS:
            raise UserError(f"draws must be from 1 to {MAX_DRAWS}, not {draws}")
        self.fitted, self.draws, self.generator = fitted, draws, fitted.generator(seed)
        self.columns = fitted.encoding.columns
        names = [column.name for column in self.columns]
        self.classes = [require_column(str(name), names, "probabilities") for name in probabilities]
        for dim in self.classes:
            if self.columns[dim].kind == "real":
                raise UserError(f"column '{names[dim]}' is real, so it has no class probabilities")
        self.rows = self.filled = self.blank = 0

    def fill(self, x: Array) -> Array:
        """Encoded rows with no cell missing; with `draws`, each row that many times."""
        x = x.astype(np.float32).repeat(self.draws or 1, axis=0)
        rows = np.flatnonzero(np.isnan(x).any(1))
        for start in range(0, len(rows), ROWS_AT_ONCE):
            some = rows[start : start + ROWS_AT_ONCE]
            x[some] = self._complete(self.fitted.tensor(x[some])).numpy(force=True)
        return x

    def _complete(self, x: Tensor) -> Tensor:
        if self.draws:
            return self.fitted.model.complete(x, self.generator)
        guesses = [each.best_guess(outputs) for each, outputs in self.fitted.model.predict(x)]
        return torch.stack(guesses, dim=1).where(x.isnan(), x)

    def _probabilities(self, x: Array, dim: int) -> dict[str, Array]:
        """Of each label given the row's other cells, whether or not its own is missing."""
        hidden, column = self.fitted.tensor(x).clone(), self.columns[dim]
        hidden[:, dim] = torch.nan
        predictions = (self.fitted.model.predict(rows)[dim] for rows in hidden.split(ROWS_AT_ONCE))
        p = torch.cat([each.probabilities(outputs) for each, outputs in predictions])
        by_label = p.numpy(force=True).repeat(self.draws or 1, axis=0).T
        return {
            f"p({column.name}={label})": values
            for label, values in zip(column.labels, by_label, strict=True)
        }

    def frames(self, source: Source, *, as_text: bool = False) -> Iterator[pd.DataFrame]:
        """With `as_text`, the cells of a text file stay as they were typed."""
        encoder, copies = Encoder(self.fitted.encoding, source), self.draws or 1
        others = set(range(len(source.header))) - set(encoder.positions)
        for frame in source.frames(range(len(source.header)) if as_text else others, copies):
            x = encoder(frame)
            missing = np.isnan(x)
            if source.layout:  # a line of separators alone is no record, and none is made up
                unobserved = np.flatnonzero(missing.all(1))
                blank = unobserved[
                    (frame.take(unobserved).to_numpy(object, na_value="") == "").all(1)
                ]
                missing[blank] = False
                self.blank += len(blank)
            self.rows, self.filled = self.rows + len(x), self.filled + int(missing.sum())
            filled, missing = self.fill(x), missing.repeat(copies, axis=0)
            table = dict(frame.take(np.arange(len(x)).repeat(copies)).items())
            for dim, position in enumerate(encoder.positions):
                column, rows = self.columns[dim], missing[:, dim]
                values = decode(column, filled[rows, dim])
                table[position] = _put(table[position], rows, values, column, source)
            extra = {"draw": np.tile(np.arange(1, copies + 1), len(x))} if self.draws else {}
            for dim in self.classes:
                extra |= self._probabilities(x, dim)
            if taken := set(extra) & set(source.names):
                raise UserError(f"{source.title} already has a column '{min(taken)}': rename it")
            if as_text and source.spelling.decimal != ".":
                extra = {name: _as_text(values, source) for name, values in extra.items()}
            whole = pd.DataFrame({key: series.array for key, series in table.items()} | extra)
            yield whole.set_axis([*source.header, *extra], axis=1)


def _as_text(values: Array, source: Source) -> Array:
    texts = values.astype(str)
    if values.dtype.kind == "f" and len(texts):
        return np.char.replace(texts, ".", source.spelling.decimal)
    return texts


def _put(
    series: pd.Series, rows: Array, values: Array, column: Column, source: Source
) -> pd.Series:
    """`series` with `values` in `rows`, and of its own type if that can hold them."""
    if source.layout and series.dtype.kind in "iuf" and column.kind == "real":
        series = series if column.integer else series.astype(np.float64)  # alike in every chunk
    if not rows.any():
        return series
    if is_string_dtype(series[~rows]) and (source.layout or not rows.all()):
        values = _as_text(values, source)
    elif series.dtype.kind in "iuf" and values.dtype.kind in "iuf":
        numbers = series.to_numpy(np.float64, copy=True, na_value=np.nan)
        numbers[rows] = values
        fits = series.dtype.kind == "f" or values.dtype.kind != "f"
        return pd.Series(numbers).astype(series.dtype if fits else np.float64)
    cells = series.to_numpy(object, copy=True)
    cells[rows] = values
    filled = pd.Series(cells)
    if isinstance(series.dtype, pd.CategoricalDtype):
        known = series.dtype.categories
        added = pd.Index(values.tolist()).unique().difference(known)
        return filled.astype(pd.CategoricalDtype([*known, *added], series.dtype.ordered))
    same_type = infer_dtype(series) == infer_dtype(cells)
    return filled.astype(series.dtype) if same_type and not rows.all() else filled.infer_objects()
