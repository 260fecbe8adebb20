"""Scoring a finished run again, with other scoring settings or on another device."""

import shlex
from dataclasses import replace
from functools import partial
from itertools import starmap
from pathlib import Path

from made_bench.config import models
from made_bench.config.compose import compose, environment_of
from made_bench.config.overrides import Overrides, to_word
from made_bench.config.schema import Environment, ModelConfig, keys_of, require_known
from made_bench.errors import UserError
from made_bench.runs.evaluation import evaluate, stored_part, with_score
from made_bench.runs.folder import RunFolder
from made_bench.runs.launchers import launch_tasks, launcher_name, threads_per_task
from made_bench.runs.machine import choose_device, isolated
from made_bench.runs.runner import Outcome
from made_bench.runs.stored_data import DATA_KEYS, data_of
from made_bench.runs.weights import open_model, scored_model

SPLITS = ("valid", "test")


def rescore(path: Path, typed: Overrides, launcher: Overrides, config_dir: Path | None) -> Outcome:
    folder = RunFolder(path)
    config, _ = folder.read_config(), folder.read_result()
    settings = scored_model(folder, typed, config_dir)
    scoring = models.scoring_of(settings)
    allowed = [*(f"model.{name}" for name in scoring), *DATA_KEYS, "device", "threads", "rerun"]
    for key in typed:
        require_known("evaluate key", key, allowed)
    if models.source_digest(settings) != config["model_source"]:
        raise UserError(f"the source of {settings.target} has changed since {path} was trained")
    environment = environment_of(compose({k: typed[k] for k in keys_of(Environment) if k in typed}))
    data, model = data_of(folder, typed, environment), open_model(settings, folder)
    spread = launcher_name(launcher) != "basic"
    if spread and not model.parts:
        raise UserError("only exact scoring over orderings can be spread: drop hydra/launcher")

    # After a launcher's jobs only the mixing is left, and this machine may lack their GPU.
    device = choose_device("cpu" if spread else environment.device)
    with isolated(device, environment.threads), folder.locked():
        for part in range(model.parts * environment.rerun):
            folder.forget_orderings(part)
        if spread:
            threads = threads_per_task(launcher, environment.threads)
            task = partial(
                _score_ordering, folder, settings, typed, replace(environment, threads=threads)
            )
            tasks = [
                partial(task, part)
                for part in range(model.parts)
                if not all(folder.ordering_scores(split, part).exists() for split in SPLITS)
            ]
            if tasks:
                launch_tasks(tasks, launcher, threads, path.absolute(), config_dir)
        valid_nll = None
        if "refit_of" in config:
            first = RunFolder(path.absolute().parent / config["refit_of"])
            earlier = open_model(settings, first).to(device)
            valid_nll = evaluate(earlier, data, scoring, first, test=False)["valid_nll"]
        score = evaluate(model.to(device), data, scoring, folder, test=True, valid_nll=valid_nll)
        result = with_score(folder.read_result(), score)
        result["command"] = _rescored(result["command"], scoring)
        folder.write_result(result)
    return Outcome(path, result, repeated=False)


def _rescored(command: str, scoring: Overrides) -> str:
    """The command that gives the new figures."""
    keys = {f"model.{key}": value for key, value in scoring.items()}
    kept = [word for word in shlex.split(command) if word.partition("=")[0] not in keys]
    return shlex.join([*kept, *starmap(to_word, keys.items())])


def _score_ordering(
    folder: RunFolder, settings: ModelConfig, typed: Overrides, environment: Environment, part: int
) -> None:
    data, device = data_of(folder, typed, environment), choose_device(environment.device)
    with isolated(device, environment.threads):
        model = open_model(settings, folder).to(device)
        for split in SPLITS:
            stored_part(model, getattr(data, split), split, part, folder)
