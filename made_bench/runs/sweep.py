"""Running many jobs, here or through a Hydra launcher. One that fails does not stop the rest."""

import traceback
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from made_bench.config.models import allow_imports_from
from made_bench.config.overrides import Overrides
from made_bench.data.loading import load_data
from made_bench.errors import Diverged, UserError, describe
from made_bench.runs.jobs import Job, Loader
from made_bench.runs.launchers import launch_tasks, launcher_name, threads_per_task
from made_bench.runs.runner import Outcome
from made_bench.runs.tuning import run


class Failure(NamedTuple):
    command: str
    reason: str
    diverged: bool = False


Announcer = Callable[[Job, Outcome], None]


def attempt(job: Job, load: Loader, announce: Announcer, *, bar: bool) -> Outcome | Failure:
    try:
        allow_imports_from(job.config_dir)
        outcome = run(job, load(job.settings.dataset, job.environment), bar=bar)
    except (UserError, OSError) as error:
        return Failure(job.local_command, describe(error), isinstance(error, Diverged))
    except Exception as error:  # a bug, perhaps in a user's model: its traceback is wanted
        traceback.print_exc()
        return Failure(job.local_command, repr(error))
    announce(job, outcome)
    return outcome


def launch(
    jobs: list[Job], launcher: Overrides, load: Loader, announce: Announcer
) -> list[Outcome | Failure]:
    """Each job's outcome, in order. `launcher` holds the user's `hydra` keys."""
    if (name := launcher_name(launcher)) == "basic":
        return [attempt(job, load, announce, bar=True) for job in jobs]

    first, tasks = jobs[0], []
    threads = threads_per_task(launcher, first.environment.threads)
    for job in jobs:
        limited = replace(job.environment, threads=job.environment.threads or threads)
        task = partial(attempt, replace(job, environment=limited), load_data, announce, bar=False)
        tasks.append(task)
    ends = launch_tasks(tasks, launcher, threads, first.environment.results_dir, first.config_dir)
    if name != "joblib":  # these jobs printed to their own logs
        for job, end in zip(jobs, ends, strict=True):
            if isinstance(end, Outcome):
                announce(job, end)
    return ends
