"""Choosing the L1 penalty and the ordering on validation, within a number of trials."""

import math
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from made_bench.config.overrides import Overrides, as_words
from made_bench.data.splits import Data
from made_bench.errors import Diverged
from made_bench.runs import runner
from made_bench.runs.jobs import L1, ORDERING, Job, training_values

FACTORS = (3, 1 / 3, 3**0.5, 3**-0.5)  # from the best penalty so far to the next ones
# Members with different orderings gain from mixing, which a trial of one model cannot show.
MIXING_GAIN = 0.005


def run(job: Job, data: Data, *, bar: bool = True) -> runner.Outcome:
    """Run `job`, with the best values that trials find for the keys that it leaves open."""
    return runner.run(_tuned(job, data, bar) if job.open_keys else job, data, bar=bar)


def _tuned(job: Job, data: Data, bar: bool) -> Job:
    values = training_values(job.settings)
    best = {key: values[key] for key in job.open_keys}
    tried: list[Overrides] = []
    lowest, point = math.inf, best
    while len(tried) < job.trials:
        tried.append(point)
        if (loss := _trial(job, point, data, bar)) < lowest:
            best, lowest = point, loss
        if not (point := next(_untried_neighbours(best, tried), {})):
            break
    return replace(_with(job, best), changes=job.changes | best)


def _untried_neighbours(point: Overrides, tried: list[Overrides]) -> Iterator[Overrides]:
    if ORDERING in point and len({other[ORDERING] for other in tried}) == 1:
        yield point | {ORDERING: "natural" if point[ORDERING] == "random" else "random"}
    penalties = [other.get(L1) for other in tried]
    for penalty in (float(f"{point[L1] * factor:.3g}") for factor in FACTORS if L1 in point):
        if not any(math.isclose(penalty, old or 0, rel_tol=0.1) for old in penalties):
            yield point | {L1: penalty}


def _with(job: Job, point: Overrides) -> Job:
    model, optimizer = job.settings.model, job.settings.optimizer
    if ORDERING in point:
        model = replace(model, arguments=model.arguments | {"ordering": point[ORDERING]})
    if optimizer and L1 in point:
        optimizer = replace(optimizer, l1=point[L1])
    return replace(job, settings=replace(job.settings, model=model, optimizer=optimizer))


def _trial(job: Job, point: Overrides, data: Data, bar: bool) -> float:
    """The validation NLL of one member. Its run is kept apart from those that were asked for."""
    trial, members = _with(job, point), job.settings.trainer.members
    trainer = replace(job.settings.trainer, members=None, refit=False)
    folder = str(Path(job.environment.results_dir, "trials"))
    trial = replace(
        trial,
        settings=replace(trial.settings, trainer=trainer),
        environment=replace(job.environment, results_dir=folder),
        command=f"{job.command} {as_words(point)} trainer.members=null trainer.refit=false",
        score_test=False,
    )
    try:
        loss: float = runner.run(trial, data, bar=bar).result["valid_nll"]
    except Diverged:
        loss = math.inf
    print(f"{job.label}: trial {as_words(point)}, valid NLL {loss:.3f}", file=sys.stderr)
    mixed = members and point.get(ORDERING) == "random" and math.isfinite(loss)
    return loss - MIXING_GAIN * abs(loss) if mixed else loss
