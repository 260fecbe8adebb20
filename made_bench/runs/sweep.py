"""Running many jobs, here or through a Hydra launcher. One that fails does not stop the rest."""

import os
import sys
import traceback
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from hydra._internal.callbacks import Callbacks
from hydra.core.global_hydra import GlobalHydra
from hydra.core.plugins import Plugins
from hydra.types import HydraContext
from omegaconf import DictConfig

from made_bench.config.compose import hydra_config
from made_bench.config.models import allow_imports_from
from made_bench.config.overrides import Overrides, to_word
from made_bench.config.schema import require_known
from made_bench.data.loading import load_data
from made_bench.errors import UserError, describe
from made_bench.runs.jobs import Job, Loader
from made_bench.runs.runner import Outcome, run

LAUNCHERS = ("basic", "joblib", "submitit_local", "submitit_slurm")
MAX_REQUEUES = 100  # of a job that keeps timing out; Hydra's own default is none


class Failure(NamedTuple):
    command: str
    reason: str


Announcer = Callable[[Job, Outcome], None]


def attempt(job: Job, load: Loader, announce: Announcer, *, bar: bool) -> Outcome | Failure:
    try:
        allow_imports_from(job.config_dir)
        outcome = run(job, load(job.settings.dataset, job.environment), bar=bar)
    except (UserError, OSError) as error:
        return Failure(job.local_command, describe(error))
    except Exception as error:  # a bug, perhaps in a user's model: its traceback is wanted
        traceback.print_exc()
        return Failure(job.local_command, repr(error))
    announce(job, outcome)
    return outcome


def launch(
    jobs: list[Job], launcher: Overrides, load: Loader, announce: Announcer
) -> list[Outcome | Failure]:
    """Each job's outcome, in order. `launcher` holds the user's `hydra` keys."""
    name = launcher.get("hydra/launcher", "basic")
    require_known("hydra/launcher", name, LAUNCHERS)
    for key in launcher:
        if key != "hydra/launcher" and (name == "basic" or not key.startswith("hydra.launcher.")):
            raise UserError(f"{key} has no use here: choose hydra/launcher, then hydra.launcher.*")
    if name == "basic":
        return [attempt(job, load, announce, bar=True) for job in jobs]

    threads = jobs[0].environment.threads or launcher.get("hydra.launcher.cpus_per_task") or 1
    jobs = [
        replace(
            job, environment=replace(job.environment, threads=job.environment.threads or threads)
        )
        for job in jobs
    ]
    logs = Path(jobs[0].environment.results_dir, "logs").absolute()
    defaults: Overrides = {"hydra.sweep.dir": f"{logs}/${{now:%Y%m%d-%H%M%S}}-{os.getpid()}"}
    if name == "joblib":
        from joblib import cpu_count

        defaults["hydra.launcher.n_jobs"] = max(1, cpu_count() // threads)
    else:
        defaults["hydra.launcher.cpus_per_task"] = threads
    if name == "submitit_slurm":
        defaults["hydra.launcher.max_num_timeout"] = MAX_REQUEUES

    # Hydra lets only `++` add to a dictionary such as hydra.launcher.additional_parameters.
    words = [
        ("++" if key.count(".") > 2 or isinstance(value, dict) else "") + to_word(key, value)
        for key, value in (defaults | launcher).items()
    ]
    with hydra_config(words, jobs[0].config_dir) as config:
        context = HydraContext(GlobalHydra.instance().config_loader(), Callbacks(config))
        task = partial(_task, jobs, announce)
        plugin = Plugins.instance().instantiate_launcher(context, task, config)
        where = "" if name == "joblib" else f"; their logs are in {config.hydra.sweep.dir}"
        print(f"launching {len(jobs)} jobs with {name}{where}", file=sys.stderr)
        try:
            returns = plugin.launch([[f"+job={index}"] for index in range(len(jobs))], 0)
        except (RuntimeError, ValueError) as error:  # a bad option, or a job killed or lost
            reason = " ".join(str(error).strip().splitlines()[:2])
            raise UserError(f"{name} failed: {reason}\nRepeat the command to resume.") from None
    ends = [returned.return_value for returned in returns]
    if name != "joblib":  # these jobs printed to their own logs
        for job, end in zip(jobs, ends, strict=True):
            if isinstance(end, Outcome):
                announce(job, end)
    return ends


def _task(jobs: list[Job], announce: Announcer, config: DictConfig) -> Outcome | Failure:
    return attempt(jobs[config.job], load_data, announce, bar=False)
