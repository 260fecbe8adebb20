"""Imputation and anomaly ranking beside scikit-learn, with default settings on every side.

python -m scripts.quality TABLE ... [--split valid] [--keys KEY=VALUE ...]
"""

import argparse
import tempfile
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from sklearn import impute
from sklearn.ensemble import IsolationForest
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.metrics import roc_auc_score

from made_bench.config import overrides
from made_bench.data.encoding import Array
from made_bench.data.splits import Data
from made_bench.inference.fitted import Fitted
from made_bench.inference.imputing import Imputer
from made_bench.inference.scoring import Scorer
from made_bench.runs.jobs import Planner
from made_bench.runs.tuning import run
from made_bench.tabular.codec import decode

ROWS = 3000  # of the split; a smaller one is repeated, with other cells hidden each time
HIDDEN = 0.2
PLANTED = 0.2  # of the cells of an anomalous row


class Numeric:
    """The table for scikit-learn: real columns standardised, categories as indicators or codes."""

    def __init__(self, data: Data, one_hot: bool = True) -> None:
        self.columns = data.encoding.columns
        self.real = np.array([column.kind == "real" for column in self.columns])
        self.deviation = np.where(self.real, np.nanstd(data.train.astype(float), axis=0), 1)
        self.widths = [
            len(column.labels) if one_hot and column.kind == "categorical" else 1
            for column in self.columns
        ]

    def expand(self, x: Array) -> Array:
        def part(values: Array, width: int) -> Array:
            return values if width == 1 else (values == np.arange(width)) + 0 * values  # NaN stays

        return np.hstack(
            list(map(part, (x / self.deviation).T[..., None], self.widths, strict=True))
        )

    def collapse(self, expanded: Array) -> Array:
        parts = np.split(expanded, np.cumsum(self.widths)[:-1], axis=1)
        x = np.array([part[:, 0] if part.shape[1] == 1 else part.argmax(1) for part in parts]).T
        last = [len(column.labels) - 1 for column in self.columns]
        return np.where(self.real, x * self.deviation, x.round().clip(0, last))


def imputation(data: Data, fitted: Fitted, truth: Array, rivals: bool) -> Iterator[list[str]]:
    """Each rival has the better of its figures under the two codings of categories."""
    form, random = Numeric(data), np.random.default_rng(0)
    forms = [form, Numeric(data, one_hot=False)] if max(form.widths) > 1 else [form]
    known = ~np.isnan(truth) & ~data.encoding.unseen(truth)
    hidden = known & (random.random(truth.shape) < HIDDEN)
    x = np.where(hidden, np.nan, truth)

    def ours() -> Array:
        """Rounded to each column's grid, as users get it."""
        filled = Imputer(fitted, None, 0, []).fill(x)
        for dim in np.flatnonzero(form.real):
            column = form.columns[dim]
            filled[:, dim] = column.standardise(decode(column, filled[:, dim]))
        return filled

    def rival(kind: Callable[[], impute.SimpleImputer]) -> list[Array]:
        return [f.collapse(kind().fit(f.expand(data.train)).transform(f.expand(x))) for f in forms]

    others = (impute.SimpleImputer, impute.KNNImputer, impute.IterativeImputer) if rivals else ()
    errors = [
        (np.array(filled) - truth) / form.deviation for filled in ([ours()], *map(rival, others))
    ]
    if (cells := hidden & ~form.real).any():
        yield ["error rate", *(f"{(e[:, cells] != 0).mean(1).min():.2%}" for e in errors)]
    if (cells := hidden & form.real).any():
        yield ["RMSE", *(f"{np.square(e[:, cells]).mean(1).min() ** 0.5:.3f}" for e in errors)]


def anomalies(data: Data, fitted: Fitted, rows: Array) -> Iterator[list[str]]:
    """Some cells of a row are replaced: by other rows' values, or by any within the range."""
    form, random = Numeric(data), np.random.default_rng(0)
    rows, train = (x[~np.isnan(x).any(1)].astype(np.float32) for x in (rows, data.train))
    forest = IsolationForest(random_state=0).fit(form.expand(train))
    low, high = train.min(0), train.max(0) + ~form.real
    anywhere = random.uniform(low, high, rows.shape)
    replacements = {
        "AUC, swapped": np.take_along_axis(train, random.integers(len(train), size=rows.shape), 0),
        "AUC, uniform": np.where(form.real, anywhere, np.floor(anywhere)),
    }
    for title, others in replacements.items():
        planted = np.where(random.random(rows.shape) < PLANTED, others, rows).astype(np.float32)
        x = np.concatenate([rows, planted[(planted != rows).any(1)]])
        scores = Scorer(fitted).log_prob(x), forest.score_samples(form.expand(x))
        yield [title, *(f"{roc_auc_score(np.arange(len(x)) < len(rows), s):.3f}" for s in scores)]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("tables", nargs="+", type=Path)
    parser.add_argument("--split", choices=["valid", "test"], default="test")
    parser.add_argument("--keys", nargs="*", default=[])
    parser.add_argument("--alone", action="store_true", help="only our imputation figures")
    arguments = parser.parse_args()
    warnings.filterwarnings("ignore", r"\[IterativeImputer\]")
    typed = overrides.single(overrides.parse(arguments.keys)) | {"dataset": "file"}
    lines = ["| table | | made-bench | simple | KNN | iterative |", "|---|---|--:|--:|--:|--:|"]
    ranking = ["", "| table | | made-bench | IsolationForest |", "|---|---|--:|--:|"]
    for path in arguments.tables:
        with tempfile.TemporaryDirectory() as results:
            planner = Planner(None, score_test=False)
            job = planner.plan(typed | {"dataset.path": str(path), "results_dir": results})
            data = planner.data(job.settings.dataset, job.environment)
            folder, result, _ = run(job, data)
            print(f"{path.stem}: {result['train_seconds']} s, valid NLL {result['valid_nll']:.3f}")
            fitted, split = Fitted.open(folder, {}), getattr(data, arguments.split)
        rows = split[np.arange(ROWS) % len(split)].astype(np.float32)
        for cells in imputation(data, fitted, rows, not arguments.alone):
            lines.append(f"| {path.stem} | {' | '.join(cells)} |")
        for cells in [] if arguments.alone else anomalies(data, fitted, rows):
            ranking.append(f"| {path.stem} | {' | '.join(cells)} |")
    print("\n".join(lines if arguments.alone else lines + ranking))


if __name__ == "__main__":
    main()
