"""The Python interface: `fit`, `load`, and the trained model that they return."""

import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from made_bench.config.compose import full_keys
from made_bench.data.encoding import Array
from made_bench.inference.fitted import Fitted
from made_bench.inference.imputing import Imputer
from made_bench.inference.sampling import sample_frames
from made_bench.inference.scoring import Scorer
from made_bench.runs.folder import Row
from made_bench.runs.jobs import FILE_DEFAULTS, Planner
from made_bench.runs.tuning import run
from made_bench.tabular.loading import load_tables
from made_bench.tabular.sources import Source, in_memory

Table = pd.DataFrame | Array


class Trained:
    """Takes DataFrames, whose columns are matched by name, or arrays, in the table's own units."""

    def __init__(self, fitted: Fitted) -> None:
        self._fitted = fitted
        self.model, self.folder = fitted.model, fitted.folder.path

    def __repr__(self) -> str:
        return f"made_bench.load({str(self.folder)!r})"

    @property
    def result(self) -> Row:
        """The run's `result.json`."""
        return self._fitted.folder.read_result()

    def _source(self, x: Table) -> Source:
        return in_memory(x, "x", self._fitted.encoding.missing)

    def log_prob(self, x: Table) -> Array:
        """The exact log-probability, or log-density, of each row's observed cells."""
        frames = Scorer(self._fitted).frames(self._source(x), brief=True)
        return np.concatenate([frame["log_prob"].to_numpy() for frame in frames])

    def score(self, x: Table) -> pd.DataFrame:
        """The columns that `made-bench score` writes."""
        scores = pd.concat(Scorer(self._fitted).frames(self._source(x), brief=False))
        return scores.set_axis(x.index) if isinstance(x, pd.DataFrame) else scores

    def sample(
        self, n: int, seed: int | None = None, given: Mapping[str, Any] | None = None
    ) -> Table:
        """A DataFrame if the training columns had names, else an array."""
        rows = pd.concat(sample_frames(self._fitted, n, seed, given or {}), ignore_index=True)
        return rows if self._fitted.encoding.named else np.array(rows, order="C")

    def impute(
        self,
        x: Table,
        draws: int | None = None,
        seed: int | None = None,
        probabilities: str | Sequence[str] = (),
    ) -> Table:
        """A copy of `x` with its missing cells filled; with `draws`, each row that many times.

        An array gives an array, unless `probabilities` adds columns to it.
        """
        classes = [probabilities] if isinstance(probabilities, str | int) else probabilities
        filled = pd.concat(Imputer(self._fitted, draws, seed, classes).frames(self._source(x)))
        if isinstance(x, pd.DataFrame):
            columns = [*x.columns, *filled.columns[x.shape[1] :]]
            return filled.set_axis(x.index.repeat(draws or 1)).set_axis(columns, axis=1)
        if classes:
            return filled.reset_index(drop=True)
        cells = np.array(filled.iloc[:, :-1] if draws else filled, order="C")
        return cells.reshape(-1, *np.shape(x)[1:]) if np.ndim(x) == 3 else cells


def load(run_dir: str | os.PathLike[str]) -> Trained:
    """Open a run's model on the CPU, with the scoring settings of its latest score."""
    return Trained(Fitted.open(Path(run_dir).expanduser().absolute(), {}))


def fit(
    data: Table | str | os.PathLike[str],
    model: str = FILE_DEFAULTS["model"],
    *,
    valid: Table | str | os.PathLike[str] | None = None,
    test: Table | str | os.PathLike[str] | None = None,
    **keys: Any,
) -> Trained:
    """Do what `made-bench train dataset=file` does, on a table in memory or in a file.

    `keys` are the command's. One that only one section has may go without it, as in
    `hidden=[64]`, `max_epochs=10` or `drop=["id"]`.
    """
    given = {"train": data, "valid": valid, "test": test}
    paths = {
        "dataset.path" if split == "train" else f"dataset.{split}": os.path.expanduser(table)
        for split, table in given.items()
        if isinstance(table, str | os.PathLike)
    }
    tables = {
        k: table for k, table in given.items() if not isinstance(table, str | os.PathLike | None)
    }
    typed = full_keys({"model": model, "dataset": "file"}, keys) | paths
    planner = Planner(
        None, load=lambda dataset, _: load_tables(dataset, tables), report_to=sys.stderr
    )
    job = planner.plan(typed)
    return load(run(job, planner.data(job.settings.dataset, job.environment)).folder)
