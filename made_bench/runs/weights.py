"""Saving a trained model and opening it again. Nothing in a run's folder is executed."""

import sys
from pathlib import Path

import safetensors
import safetensors.torch
import torch

from made_bench.config.models import build_model, is_ours
from made_bench.config.schema import ModelConfig
from made_bench.errors import UserError
from made_bench.files import write_atomically
from made_bench.models.base import Domain, Model
from made_bench.runs.folder import Row, RunFolder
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
    except (safetensors.SafetensorError, RuntimeError):
        raise UserError(f"{folder.weights} is damaged: delete it and train again") from None
    model.eval()


def open_model(settings: ModelConfig, config: Row, folder: RunFolder) -> Model:
    with isolated(torch.device("cpu")):
        model = build_model(settings, Domain(**config["data"]["domain"]))
    load_weights(model, folder)
    return model


def stored_model(config: Row, config_dir: Path | None = None) -> ModelConfig:
    """A run's model. Its folder may name an outside module, but only the user may import one."""
    model = ModelConfig(**config["model"])
    module = model.target.rpartition(".")[0]
    if not (is_ours(model.target) or module in sys.modules or config_dir):
        raise UserError(
            f"this run's model is {model.target}: pass its --config-dir, or in Python, "
            f"import {module} first"
        )
    return model
