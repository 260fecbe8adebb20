"""Filling missing cells from the order-agnostic conditional. Other cells stay as they are."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from made_bench.data.encoding import Array
from made_bench.errors import UserError
from made_bench.inference.fitted import ROWS_AT_ONCE, Fitted, require_whole
from made_bench.tabular.codec import Encoder, require_column
from made_bench.tabular.filling import put, written
from made_bench.tabular.sources import Source

MAX_DRAWS = 10_000


class Imputer:
    """The best guess for each cell or, with `draws`, that many joint draws for each row."""

    def __init__(
        self, fitted: Fitted, draws: int | None, seed: int | None, probabilities: Sequence[str]
    ) -> None:
        fitted.require_order_agnostic("impute")
        if draws is not None:
            require_whole("draws", draws, 1, MAX_DRAWS)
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
        for frame in encoder.frames(range(len(source.header)) if as_text else others, copies):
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
                rows = missing[:, dim]
                table[position] = put(table[position], rows, filled[rows, dim], encoder, dim)
            extra = {"draw": np.tile(np.arange(1, copies + 1), len(x))} if self.draws else {}
            for dim in self.classes:
                extra |= self._probabilities(x, dim)
            if taken := set(extra) & set(source.names):
                raise UserError(f"{source.title} already has a column '{min(taken)}': rename it")
            if as_text and source.spelling.decimal != ".":
                extra = {name: written(values, source) for name, values in extra.items()}
            whole = pd.DataFrame({key: series.array for key, series in table.items()} | extra)
            yield whole.set_axis([*source.header, *extra], axis=1)
