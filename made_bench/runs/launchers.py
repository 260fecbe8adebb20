"""Running tasks in parallel through one of Hydra's launchers. `keys` are the user's for Hydra."""

import os
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from hydra._internal.callbacks import Callbacks
from hydra.core.global_hydra import GlobalHydra
from hydra.core.plugins import Plugins
from hydra.types import HydraContext
from omegaconf import DictConfig

from made_bench.config import overrides
from made_bench.config.compose import hydra_config
from made_bench.config.overrides import Overrides, to_word
from made_bench.config.schema import require_known
from made_bench.errors import UserError

LAUNCHERS = ("basic", "joblib", "submitit_local", "submitit_slurm")
MAX_REQUEUES = 100  # of a job that keeps timing out; Hydra's own default is none


def parse_words(words: list[str]) -> tuple[dict[str, list[Any]], Overrides]:
    """The jobs' keys, and the launcher's."""
    grid = overrides.parse(words)
    keys = {key: grid.pop(key) for key in list(grid) if key.startswith(("hydra.", "hydra/"))}
    return grid, overrides.single(keys)


def launcher_name(keys: Overrides) -> str:
    name: str = keys.get("hydra/launcher", "basic")
    require_known("hydra/launcher", name, LAUNCHERS)
    for key in keys:
        if key != "hydra/launcher" and (name == "basic" or not key.startswith("hydra.launcher.")):
            raise UserError(f"{key} has no use here: choose hydra/launcher, then hydra.launcher.*")
    return name


def threads_per_task(keys: Overrides, threads: int | None) -> int:
    return int(threads or keys.get("hydra.launcher.cpus_per_task") or 1)


def launch_tasks[End](
    tasks: Sequence[Callable[[], End]],
    keys: Overrides,
    threads: int,
    results_dir: Path | str,
    config_dir: Path | None,
) -> list[End]:
    """What each task returned, in order."""
    name = launcher_name(keys)
    logs = Path(results_dir, "logs").absolute()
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
        for key, value in (defaults | keys).items()
    ]
    with hydra_config(words, config_dir) as config:
        context = HydraContext(GlobalHydra.instance().config_loader(), Callbacks(config))
        task = partial(_run, tasks)
        plugin = Plugins.instance().instantiate_launcher(context, task, config)
        where = "" if name == "joblib" else f"; their logs are in {config.hydra.sweep.dir}"
        print(f"launching {len(tasks)} jobs with {name}{where}", file=sys.stderr)
        try:
            returns = plugin.launch([[f"+job={index}"] for index in range(len(tasks))], 0)
        except (RuntimeError, ValueError) as error:  # a bad option, or a job killed or lost
            reason = " ".join(str(error).strip().splitlines()[:2])
            raise UserError(f"{name} failed: {reason}\nRepeat the command to resume.") from None
    return [returned.return_value for returned in returns]


def _run[End](tasks: Sequence[Callable[[], End]], config: DictConfig) -> End:
    return tasks[int(config.job)]()
