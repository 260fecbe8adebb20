"""Scoring a trained model, and adding the scores to its row."""

import math
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from made_bench.data.encoding import Array
from made_bench.data.splits import Data, packed
from made_bench.errors import Diverged, UserError
from made_bench.files import atomically
from made_bench.models.base import Model
from made_bench.runs.folder import Row, RunFolder, scores_of
from made_bench.statistics import interval95


def _save(path: Path, scores: Array) -> None:
    with atomically(path) as file:
        np.save(file, scores)


def stored_part(model: Model, rows: Array, split: str, part: int, folder: RunFolder) -> Tensor:
    """The scores under one ordering, which are computed only if their file is lacking."""
    path = folder.ordering_scores(split, part)
    with suppress(FileNotFoundError, ValueError, EOFError):
        if (stored := np.load(path)).shape == (len(rows),):
            return torch.from_numpy(stored)
    scores = model.score_part(torch.from_numpy(rows).to(model.like.device), part).cpu()
    _save(path, scores.numpy())
    return scores


def _log_probs(model: Model, data: Data, split: str, folder: RunFolder) -> Array:
    rows, title = getattr(data, split), f"scoring {split}"
    numbers = tqdm(range(model.parts), title, leave=False, disable=None, delay=2, unit=" orderings")
    parts = [stored_part(model, rows, split, part, folder) for part in numbers]
    on_device = torch.from_numpy(rows).to(model.like.device)
    scores: Array = model.reported_scores(on_device, parts).cpu().numpy()
    scores += data.log_factors(rows)
    if not math.isfinite(scores.sum()):
        row = np.flatnonzero(~np.isfinite(scores))[0]
        raise Diverged(f"row {row} of {split} scored {scores[row]}, so no score was written")
    if rows.dtype == np.uint8 and model.exact:
        _require_normalised(rows, scores, split)
    return scores


def _require_normalised(rows: Array, scores: Array, split: str) -> None:
    """Distinct rows cannot be likelier than 1 together. A model that leaks often makes them so."""
    distinct = np.unique(packed(rows), return_index=True)[1]
    if (log_total := np.logaddexp.reduce(scores[distinct])) > 1e-3:
        raise UserError(
            f"the probabilities of the distinct rows of {split} sum to e^{log_total:.3g}, above 1, "
            "so no score was written. Check the model with made_bench.check_contract"
        )


def evaluate(
    model: Model,
    data: Data,
    scoring: dict[str, Any],
    folder: RunFolder,
    *,
    test: bool,
    valid_nll: float | None = None,
) -> Row:
    """The NLL of the validation split and, if `test`, of the test split.

    A refitted model has seen the validation rows, so it brings the `valid_nll` from before.
    """
    if valid_nll is None:
        valid_nll = -float(_log_probs(model, data, "valid", folder).mean())
    score: Row = {"scoring": scoring, "valid_nll": valid_nll, "test_nll": None, "test_ci95": None}
    if test:
        log_probs = _log_probs(model, data, "test", folder)
        _save(folder.test_scores(scoring), log_probs)
        score |= {"test_nll": -float(log_probs.mean()), "test_ci95": interval95(log_probs)}
    return score | {"exact": model.exact}


def with_score(result: Row, score: Row) -> Row:
    """`result` headed by `score`. Scores under other scoring settings are kept."""
    earlier = scores_of(result) if "scoring" in result else []
    others = [other for other in earlier if other["scoring"] != score["scoring"]]
    return result | score | {"other_scores": others}
