"""Scoring a finished run again, with other scoring settings or on another device."""

from pathlib import Path

from made_bench.config import models
from made_bench.config.compose import compose, environment_of
from made_bench.config.overrides import Overrides
from made_bench.config.schema import DatasetConfig, Environment, keys_of, require_known
from made_bench.data.loading import load_data
from made_bench.errors import UserError
from made_bench.runs.evaluation import evaluate, with_score
from made_bench.runs.folder import RunFolder
from made_bench.runs.machine import choose_device, isolated
from made_bench.runs.runner import Outcome
from made_bench.runs.weights import open_model, scored_model


def rescore(path: Path, typed: Overrides, config_dir: Path | None) -> Outcome:
    folder = RunFolder(path)
    config, result = folder.read_config(), folder.read_result()
    settings = scored_model(folder, typed, config_dir)
    paths = ("path", "valid", "test")
    allowed = [*(f"dataset.{key}" for key in paths), "data_dir", "mirror", "device", "threads"]
    for key in typed:
        scoring_keys = [f"model.{name}" for name in models.scoring_of(settings)]
        require_known("evaluate key", key, scoring_keys + allowed)
    if models.source_digest(settings) != config["model_source"]:
        raise UserError(f"the source of {settings.target} has changed since {path} was trained")
    environment = environment_of(compose({k: typed[k] for k in keys_of(Environment) if k in typed}))
    moved = {key: typed[f"dataset.{key}"] for key in paths if f"dataset.{key}" in typed}
    if config["dataset"]["format"] == "file" and not (config["dataset"] | moved)["path"]:
        raise UserError(f"{path} was fitted in Python: name a file of its rows with dataset.path")
    data = load_data(DatasetConfig(**config["dataset"] | moved), environment)
    if data.digest != config["data_hash"]:
        raise UserError(f"{result['data_name']} is not the data that {path} was trained on")

    device = choose_device(environment.device)
    with isolated(device, environment.threads), folder.locked():
        model = open_model(settings, folder).to(device)
        score = evaluate(model, data, models.scoring_of(settings), folder, test=True)
        result = with_score(folder.read_result(), score)
        folder.write_result(result)
    return Outcome(path, result, repeated=False)
