"""Reading result rows: the committed ones in `rows/*.jsonl`, then those of runs and of folds."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import FiniteFloat, TypeAdapter, ValidationError

from made_bench.errors import UserError, describe
from made_bench.runs.folder import Row, RunFolder, check_format, scores_of

Curve = list[tuple[int, float]]  # epoch, validation loss


@dataclass(frozen=True)
class Score:
    """One run under one choice of scoring settings."""

    run: str
    model: str
    dataset: str
    recipe: str
    seed: int
    settings: dict[str, Any]
    settings_hash: str
    changes: dict[str, Any]
    outside_model: bool
    data_name: str
    data_hash: str
    data_note: str
    data_published: bool
    scoring: dict[str, Any]
    valid_nll: FiniteFloat
    test_nll: FiniteFloat
    test_ci95: FiniteFloat
    model_source: str | None = None  # a digest, for an outside model
    finished: str = ""
    exact: bool = True
    curve: Curve = field(default_factory=list)  # of a committed row
    folder: Path | None = None  # of a run
    folds: list[dict[str, Any]] = field(default_factory=list)  # of a mean over ten
    test_standard_error: float | None = None  # likewise

    def learning_curve(self) -> Curve:
        """The full run's, or none if its file is lost."""
        try:
            return curve_of(RunFolder(self.folder)) if self.folder else self.curve
        except UserError, OSError:
            return []


_SCORE = TypeAdapter(Score)


def curve_of(folder: RunFolder) -> Curve:
    return [(int(epoch["epoch"]), epoch["valid_loss"]) for epoch in folder.read_full_run()]


def scores_in(row: Row, source: Path | str, folder: Path | None = None) -> list[Score]:
    """A trial of a search has none, since its test set was never scored."""
    try:
        tested = [score for score in scores_of(row) if score["test_nll"] is not None]
        return [_SCORE.validate_python(row | score | {"folder": folder}) for score in tested]
    except KeyError, TypeError, ValidationError:
        raise UserError(f"{source} is damaged") from None


def _parsed(line: bytes, source: str) -> list[Score]:
    try:
        row = json.loads(line)
    except ValueError:
        raise UserError(f"{source} is damaged") from None
    return scores_in(check_format(row, source), source)


def _run(folder: RunFolder) -> list[Score]:
    return scores_in(folder.read_result(), folder.result, folder.path)


def _folds(path: Path) -> list[Score]:
    return _parsed(path.read_bytes(), str(path))


def _readers(results: Path, committed: bool) -> Iterator[Callable[[], list[Score]]]:
    for path in sorted(results.glob("rows/*.jsonl")) if committed else []:
        for number, line in enumerate(path.read_bytes().splitlines(), 1):
            if line.strip():
                yield partial(_parsed, line, f"{path}:{number}")
    for path in sorted(results.glob("runs/*/result.json")):
        yield partial(_run, RunFolder(path.parent))
    for path in sorted(results.glob("folds/*.json")):
        yield partial(_folds, path)


def read_scores(results: Path, *, committed: bool) -> tuple[list[Score], list[str]]:
    """Every test score, the committed ones first, and why any row was skipped."""
    scores, skipped = [], []
    for read in _readers(results, committed):
        try:
            scores += read()
        except (UserError, OSError) as error:
            skipped.append(describe(error))
    return scores, skipped
