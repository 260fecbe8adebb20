"""How a model is trained unless the user says otherwise: its recipe, then its cell's preset."""

from functools import cache
from pathlib import Path
from typing import Any

import yaml
from omegaconf import OmegaConf
from pydantic import TypeAdapter

from made_bench.config.catalogue import CONFIGS
from made_bench.config.compose import compose
from made_bench.config.overrides import Overrides, expand
from made_bench.config.schema import DatasetConfig
from made_bench.errors import UserError

_GRIDS = TypeAdapter(dict[str, list[dict[str, list[Any]]]])


@cache
def _read(name: str, folder: Path = CONFIGS) -> Any:
    path = folder / f"{name}.yaml"
    return OmegaConf.to_container(OmegaConf.load(path)) if path.exists() else {}


def layer(below: Overrides, above: Overrides) -> Overrides:
    """`above` wins. If it changes the optimiser, it inherits no value meant for the old one."""
    if above.get("optimizer", below.get("optimizer")) != below.get("optimizer"):
        below = {key: value for key, value in below.items() if not key.startswith("optimizer")}
    if above.get("optimizer.schedule", "inverse") != "inverse":
        below = {key: value for key, value in below.items() if key != "optimizer.decrease"}
    return below | above


def cell_overrides(
    recipe: str, model: str, dataset: str, *, binary: bool, preset: bool
) -> Overrides:
    book = _read(f"recipe/{recipe}")
    overrides: Overrides = {}
    if "extends" in book:
        overrides = cell_overrides(book["extends"], model, dataset, binary=binary, preset=preset)
    entry = book.get(model, {})
    always = {key: value for key, value in entry.items() if not isinstance(value, dict)}
    presets = _read(f"preset/{recipe}/{model}") if preset else {}
    chosen = presets[dataset] | {"trials": 0} if dataset in presets else {}
    kind = "binary" if binary else "real"
    for above in (always, entry.get(kind, {}), entry.get(dataset, {}), chosen):
        overrides = layer(overrides, above)
    return overrides


def default_settings(recipe: str, model: str, dataset: str) -> Overrides:
    """By key, what `train` takes on a named set when only these are typed."""
    binary = DatasetConfig(dataset, **_read(f"dataset/{dataset}")).binary  # composing it is slow
    config = compose(
        {"model": model} | cell_overrides(recipe, model, dataset, binary=binary, preset=True)
    )
    sections = ("model", "optimizer", "trainer")
    values = {f"{name}.{key}": value for name in sections for key, value in config[name].items()}
    return values | {"optimizer": config["optimizer"]["name"]}


def grid_points(
    sweep: str, model: str, dataset: str | None, config_dir: Path | None
) -> list[Overrides]:
    """A sweep config lists grids for each model. One in `config_dir` comes before ours.

    A data set that some grids name takes only those.
    """
    name = f"sweep/{sweep}"
    try:
        book = _read(name, config_dir or CONFIGS) or _read(name)
        grids = _GRIDS.validate_python(book).get(model, [])
    except ValueError, yaml.YAMLError:
        raise UserError(
            f"{name}.yaml must give each model a list of grids of `key: [values]`"
        ) from None
    if dataset:
        own = [
            grid | {"dataset": [dataset]} for grid in grids if dataset in grid.get("dataset", [])
        ]
        grids = own or [grid for grid in grids if "dataset" not in grid]
    return [point for grid in grids for point in expand(grid)]
