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
from made_bench.runs.weights import open_model, stored_model


def rescore(path: Path, typed: Overrides, config_dir: Path | None) -> Outcome:
    folder = RunFolder(path)
    config, result = folder.read_config(), folder.read_result()
    models.allow_imports_from(config_dir)
    stored = stored_model(config, config_dir)
    scoring_keys = [f"model.{key}" for key in models.scoring_of(stored)]
    for key in typed:
        allowed = [*scoring_keys, "dataset.path", "data_dir", "mirror", "device", "threads"]
        require_known("evaluate key", key, allowed)

    section = {"_target_": stored.target} | stored.arguments | result["scoring"]
    section |= {key.removeprefix("model."): typed[key] for key in scoring_keys if key in typed}
    settings = models.check_model(stored.name, section)
    if models.source_digest(settings) != config["model_source"]:
        raise UserError(f"the source of {stored.target} has changed since {path} was trained")
    environment = environment_of(compose({k: typed[k] for k in keys_of(Environment) if k in typed}))
    moved = {"path": typed["dataset.path"]} if "dataset.path" in typed else {}
    data = load_data(DatasetConfig(**config["dataset"] | moved), environment)
    if data.digest != config["data"]["hash"]:
        raise UserError(f"{result['data_name']} is not the data that {path} was trained on")

    device = choose_device(environment.device)
    with isolated(device, environment.threads), folder.locked():
        model = open_model(settings, config, folder).to(device)
        score = evaluate(model, data, models.scoring_of(settings), folder, test=True)
        result = with_score(folder.read_result(), score)
        folder.write_result(result)
    return Outcome(path, result, repeated=False)
