"""The ten-fold protocol of Uria et al. (2013): in each fold choose, refit, and only then test."""

import json
import shlex
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import fmean

from made_bench.config.models import build_model
from made_bench.config.overrides import Overrides, to_word
from made_bench.data.splits import FOLDS
from made_bench.errors import UserError
from made_bench.files import write_atomically
from made_bench.runs.folder import FORMAT, Row
from made_bench.runs.jobs import Job, Planner, digest_of, file_name, settings_hash, training_values
from made_bench.runs.runner import Outcome
from made_bench.runs.selection import Trial, ranked
from made_bench.runs.sweep import Failure
from made_bench.runs.weights import domain_of
from made_bench.statistics import T95_TEN_FOLDS, standard_error

Launch = Callable[[list[Job]], list[Outcome | Failure]]

# What all the folds' rows share.
SHARED = (
    *("model", "dataset", "recipe", "seed", "scoring", "exact", "outside_model", "model_source"),
    *("data_note", "data_published", "commit", "versions", "hardware"),
)


@dataclass
class Fold:
    number: int
    candidates: list[tuple[Overrides, Job]]
    trials: list[Trial] = field(default_factory=list)
    diverged: list[Failure] = field(default_factory=list)
    refit: Outcome | None = None

    @property
    def winner(self) -> Overrides:
        best = ranked(self.trials)[0][0]
        return next(point for point, job in self.candidates if job is best)


@dataclass
class Study:
    """One figure: a model on a data set, with one seed and one way of scoring."""

    words: dict[str, list[object]]  # the values that were typed for each key
    folds: list[Fold]

    @classmethod
    def plan(cls, planner: Planner, words: dict[str, list[object]], grid: list[Overrides]) -> Study:
        first = (job := planner.plan(grid[0])).settings
        if first.dataset.fold is None:
            raise UserError(
                f"{first.dataset.name} has a fixed split, not folds: use made-bench search, "
                "or dataset=red_wine, white_wine or parkinsons"
            )
        data = planner.data(first.dataset, job.environment)
        build_model(first.model, domain_of(data.encoding))  # one refusal, not one for each job
        folds = [Fold(number, []) for number in range(FOLDS)]
        for fold in folds:
            # No trials, since the grid is all that a fold chooses among.
            points = [point | {"dataset.fold": fold.number, "trials": 0} for point in grid]
            fold.candidates = [(point, planner.plan(point)) for point in points]
        return cls(words, folds)

    @property
    def jobs(self) -> list[Job]:
        return [job for _, job in self.folds[0].candidates]

    @property
    def grid(self) -> dict[str, list[object]]:
        """The values of each key that differs between candidates."""
        points = [training_values(job.settings) for job in self.jobs]
        keys = dict.fromkeys(key for point in points for key in point)
        values = {key: {repr(p.get(key)): p.get(key) for p in points} for key in keys}
        return {key: list(found.values()) for key, found in values.items() if len(found) > 1}

    def row(self) -> Row:
        """Every fold must have been refitted."""
        results = [fold.refit.result for fold in self.folds if fold.refit]
        assert len(results) == FOLDS
        first, job, grid = results[0], self.jobs[0], self.grid
        test_nlls = [result["test_nll"] for result in results]
        identity = digest_of(sorted(settings_hash(job.settings) for job in self.jobs))
        data_hash = digest_of([result["data_hash"] for result in results])
        names = [first["model"], first["dataset"], first["recipe"], f"seed{first['seed']}"]
        typed = [
            f"{key}={','.join(to_word(key, value).partition('=')[2] for value in values)}"
            for key, values in self.words.items()
            if not hasattr(job.environment, key)
        ]
        return {key: first[key] for key in SHARED} | {
            "run": file_name(names, identity, data_hash, first["scoring"]),
            "valid_nll": fmean(result["valid_nll"] for result in results),
            "test_nll": fmean(test_nlls),
            "test_standard_error": standard_error(test_nlls),
            "test_ci95": T95_TEN_FOLDS * standard_error(test_nlls),
            "settings": training_values(job.settings) | grid,
            "settings_hash": identity,
            "changes": job.changes | grid,
            "candidates": len(self.jobs),
            "data_name": first["dataset"],
            "data_hash": data_hash,
            "finished": max(result["finished"] for result in results),
            "command": shlex.join(["made-bench", "folds", *typed]),
            "folds": [
                {
                    "chosen": {key: result["settings"].get(key) for key in grid},
                    "diverged": len(fold.diverged),
                    **{key: result[key] for key in ("run", "epochs", "valid_nll", "test_nll")},
                }
                for fold, result in zip(self.folds, results, strict=True)
            ],
        }

    def save(self) -> tuple[Row, Path]:
        row = {"format": FORMAT} | self.row()
        path = Path(self.jobs[0].environment.results_dir, "folds", f"{row['run']}.json")
        write_atomically(path, json.dumps(row, indent=2) + "\n")
        return row, path


def run_studies(studies: list[Study], planner: Planner, launch: Launch) -> list[Failure]:
    """Fill in each fold, and return the failures that left one without a test score.

    A candidate that diverges loses. One that fails otherwise might have won, so its fold waits.
    """
    folds = [fold for study in studies for fold in study.folds]
    owners = [(fold, job) for fold in folds for _, job in fold.candidates]
    failures: list[Failure] = []
    for (fold, job), end in zip(owners, launch([job for _, job in owners]), strict=True):
        if isinstance(end, Outcome):
            fold.trials.append((job, end))
        else:
            (fold.diverged if end.diverged else failures).append(end)
    failures += [failure for fold in folds if not fold.trials for failure in fold.diverged]

    decided = [f for f in folds if 0 < len(f.trials) == len(f.candidates) - len(f.diverged)]
    refits = [planner.plan(fold.winner | {"trainer.refit": True}) for fold in decided]
    ends = launch([replace(job, score_test=True) for job in refits]) if refits else []
    for fold, end in zip(decided, ends, strict=True):
        if isinstance(end, Outcome):
            fold.refit = end
        else:
            failures.append(end)
    return failures
