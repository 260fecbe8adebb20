"""Saving a trained model and opening it again. Nothing in a run's folder is executed."""

import sys
from pathlib import Path

import safetensors
import safetensors.torch
import torch

from made_bench.config import models
from made_bench.config.overrides import Overrides
from made_bench.config.schema import ModelConfig, require_known
from made_bench.data.encoding import Encoding
from made_bench.errors import UserError
from made_bench.files import write_atomically
from made_bench.models.base import Domain, Model, Variable
from made_bench.runs.folder import RunFolder
from made_bench.runs.machine import isolated


def save_weights(model: Model, folder: RunFolder) -> None:
    # Copies, since safetensors refuses tied weights.
    tensors = {name: value.cpu().contiguous().clone() for name, value in model.state_dict().items()}
    write_atomically(folder.weights, safetensors.torch.save(tensors))


def load_weights(model: Model, folder: RunFolder) -> None:
    try:
        model.load_state_dict(safetensors.torch.load(folder.weights.read_bytes()))
    except FileNotFoundError:
        raise UserError(f"{folder.path} has not finished training: repeat its command") from None
    except safetensors.SafetensorError, RuntimeError:
        raise UserError(f"{folder.weights} is damaged: delete it and train again") from None
    model.eval()


def domain_of(encoding: Encoding, incomplete_rows: int = 0) -> Domain:
    variables = tuple(
        Variable(c.kind, len(c.labels) * (c.kind == "categorical"), c.step / c.scale)
        for c in encoding.columns
    )
    image = tuple(encoding.image) if encoding.image else None
    return Domain(len(variables), encoding.binary, variables, incomplete_rows, image)


def open_model(settings: ModelConfig, folder: RunFolder, domain: Domain | None = None) -> Model:
    with isolated(torch.device("cpu")):
        members = folder.read_config()["trainer"].get("members")
        model = models.build_model(settings, domain or domain_of(folder.read_encoding()), members)
    load_weights(model, folder)
    return model


def scored_model(folder: RunFolder, typed: Overrides, config_dir: Path | None) -> ModelConfig:
    """A run's model, with the scoring settings of its latest score or those that are `typed`.

    The folder may name an outside module, but only the user may import one.
    """
    stored = ModelConfig(**folder.read_config()["model"])
    module = stored.target.rpartition(".")[0]
    if not (models.is_ours(stored.target) or module in sys.modules or config_dir):
        raise UserError(
            f"this run's model is {stored.target}: pass its --config-dir, or in Python, "
            f"import {module} first"
        )
    models.allow_imports_from(config_dir)
    section = {"_target_": stored.target} | stored.arguments
    if folder.result.exists():
        section |= folder.read_result()["scoring"]
    for key, value in typed.items():
        if key.startswith("model."):
            require_known("scoring key", key, [f"model.{k}" for k in models.scoring_of(stored)])
            section[key.removeprefix("model.")] = value
    return models.check_model(stored.name, section)
