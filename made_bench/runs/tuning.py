"""Choosing the ordering, the L1 penalty and the rate on validation, within a number of trials."""

import math
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from made_bench.config.models import orderings_of
from made_bench.config.overrides import Overrides, as_words
from made_bench.data.splits import Data
from made_bench.errors import Diverged
from made_bench.files import write_atomically
from made_bench.runs import runner
from made_bench.runs.folder import RunFolder
from made_bench.runs.jobs import L1, ORDERING, RATE, Job, run_name, training_values

# From the best point so far to the next ones. No penalty comes first: on few rows one can zero a
# whole network, and its neighbours then all tie.
STEPS = (L1, 0), (L1, 4), (L1, 1 / 4), (RATE, 1 / 3), (L1, 2), (L1, 1 / 2), (RATE, 3)
# Members with different orderings gain from mixing, which a trial of one model cannot show.
MIXING_GAIN = 0.005


def run(job: Job, data: Data, *, bar: bool = True) -> runner.Outcome:
    """Run `job`, with the best values that trials find for the keys that it leaves open."""
    if job.open_keys:
        job = _tuned(job, data, bar)
        _adopt_trial(job, data)
    return runner.run(job, data, bar=bar)


def _trials_dir(job: Job) -> str:
    return str(Path(job.environment.results_dir, "trials"))


def _adopt_trial(job: Job, data: Data) -> None:
    """A job of one model was trained as a trial. Its weights, which mark that, are copied last."""
    name = run_name(job.settings, data)
    trial = RunFolder(Path(_trials_dir(job), "runs", name))
    folder = RunFolder(Path(job.environment.results_dir, "runs", name))
    if trial.weights.exists():
        with folder.locked():
            files = trial.config, trial.encoding, trial.held_out, trial.curve, trial.weights
            for path in files if not folder.weights.exists() else ():
                write_atomically(folder.path / path.name, path.read_bytes())


def _tuned(job: Job, data: Data, bar: bool) -> Job:
    values = training_values(job.settings)
    best = {key: values[key] for key in job.open_keys}
    tried: list[Overrides] = []
    lowest, point = math.inf, best
    while point and len(tried) < job.trials:
        tried.append(point)
        if (loss := _trial(job, point, data, bar)) < lowest - job.settings.trainer.tolerance:
            best, lowest = point, loss
        point = next(_untried_neighbours(job, best, tried), {})
    changes = {key: value for key, value in best.items() if value != values[key]}
    return replace(_with(job, best), changes=job.changes | changes)


def _untried_neighbours(job: Job, point: Overrides, tried: list[Overrides]) -> Iterator[Overrides]:
    for ordering in orderings_of(job.settings.model) if ORDERING in point else ():
        if all(other[ORDERING] != ordering for other in tried):
            yield point | {ORDERING: ordering}
    for key, factor in (step for step in STEPS if step[0] in point):
        value = float(f"{point[key] * factor:.3g}")
        if not any(math.isclose(value, other[key], rel_tol=0.1) for other in tried):
            yield point | {key: value}


def _with(job: Job, point: Overrides) -> Job:
    def section(name: str) -> Overrides:
        return {key.split(".")[1]: point[key] for key in point if key.startswith(name)}

    model, optimizer = job.settings.model, job.settings.optimizer
    model = replace(model, arguments=model.arguments | section("model"))
    optimizer = optimizer and replace(optimizer, **section("optimizer"))
    return replace(job, settings=replace(job.settings, model=model, optimizer=optimizer))


def _trial(job: Job, point: Overrides, data: Data, bar: bool) -> float:
    """The validation NLL of one member. Its run is kept apart from those that were asked for.

    Its seed is fixed, so that a command's seeds share their trials and their settings.
    """
    trial, members = _with(job, point), job.settings.trainer.members
    trainer = replace(job.settings.trainer, members=None, refit=False)
    trial = replace(
        trial,
        settings=replace(trial.settings, trainer=trainer, seed=0),
        environment=replace(job.environment, results_dir=_trials_dir(job)),
        command=f"{job.command} {as_words(point)} trainer.members=null trainer.refit=false seed=0",
        score_test=False,
    )
    try:
        loss: float = runner.run(trial, data, bar=bar).result["valid_nll"]
    except Diverged:
        loss = math.inf
    print(f"{job.label}: trial {as_words(point)}, valid NLL {loss:.3f}", file=sys.stderr)
    mixed = (members or 1) > 1 and point.get(ORDERING) == "random" and math.isfinite(loss)
    return loss - MIXING_GAIN * abs(loss) if mixed else loss
