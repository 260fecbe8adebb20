"""Composing configs with Hydra."""

import copy
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import hydra
import yaml
from hydra.errors import HydraException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from made_bench.config import schema
from made_bench.config.catalogue import CONFIGS, choices
from made_bench.config.overrides import PATH_KEYS, WORD_LIST_KEYS, Overrides, to_word
from made_bench.errors import UserError

GROUPS = ("model", "dataset", "optimizer")
ROOT_KEYS = [*GROUPS, "trainer", *schema.keys_of(schema.Switches, schema.Environment)]


@contextmanager
def hydra_config(words: list[str], config_dir: Path | None) -> Iterator[DictConfig]:
    """The config with Hydra's own section. Hydra stays initialised only within the block."""
    if config_dir:
        words = [*words, to_word("hydra.searchpath", [f"file://{config_dir}"])]
    with hydra.initialize_config_dir(str(CONFIGS), version_base="1.3"):
        with _short_errors():
            config = hydra.compose("config", words, return_hydra_config=True)
        yield config


@contextmanager
def _short_errors() -> Iterator[None]:
    try:
        yield
    except (HydraException, OmegaConfBaseException, yaml.YAMLError) as error:
        lines = [line.strip() for line in str(error).splitlines()]
        raise UserError(
            " ".join(lines if isinstance(error, yaml.YAMLError) else lines[:1])
        ) from None


@cache
def _compose_groups(words: tuple[str, ...], config_dir: Path | None) -> Any:
    with hydra_config(list(words), config_dir) as config:
        tree: Any = OmegaConf.to_container(config)
    del tree["hydra"]
    return tree


def compose(overrides: Overrides, config_dir: Path | None = None) -> dict[str, Any]:
    """The whole config as plain values.

    Hydra composes each choice of groups once, and values are set on a copy, so that a sweep of
    thousands of jobs is checked in seconds. A key that does not exist is left to the schema.
    """
    for key in overrides:
        root, _, rest = key.partition(".")
        schema.require_known("key", root, ROOT_KEYS)
        if (root == "trainer" and not rest) or (rest and root not in (*GROUPS, "trainer")):
            raise UserError(f"unknown key '{key}'. Did you mean {root}.KEY=VALUE or {root}=VALUE?")
        if "." in rest:
            raise UserError(f"unknown key '{key}'. Set {key.rpartition('.')[0]} as a whole")
    for group in (*GROUPS, "recipe"):
        if group in overrides:
            options = choices(group, config_dir if group in GROUPS else None)
            schema.require_known(group, str(overrides[group]), options)
            if options.count(overrides[group]) > 1:
                raise UserError(f"{config_dir} has a {group} '{overrides[group]}' too: rename it")
    chosen = tuple(to_word(group, overrides[group]) for group in GROUPS if group in overrides)
    tree = copy.deepcopy(_compose_groups(chosen, config_dir))
    with _short_errors():
        config = OmegaConf.create(tree)
        for key, value in overrides.items():
            if key not in GROUPS and not key.startswith("dataset."):  # see dataset_of
                literal = key in PATH_KEYS and value
                OmegaConf.update(config, key, value.replace("${", r"\${") if literal else value)
        resolved: Any = OmegaConf.to_container(config, resolve=True, throw_on_missing=True)
    return dict(resolved)


def environment_of(config: dict[str, Any]) -> schema.Environment:
    return schema.pick(schema.Environment, config)


def dataset_of(overrides: Overrides, config_dir: Path | None = None) -> schema.DatasetConfig:
    """The chosen data set. It takes only the keys that its config has, and those as typed."""
    own = {k.partition(".")[2]: value for k, value in overrides.items() if k.startswith("dataset.")}
    offered = compose({"dataset": overrides["dataset"]}, config_dir)["dataset"]
    for key in own:
        schema.require_known("key", key, offered, "dataset.")
    values = offered | own | {"name": overrides["dataset"]}
    if "fold" in offered and values["fold"] is None:
        raise UserError("dataset.fold must be a number from 0 to 9")
    return schema.check(schema.DatasetConfig, values, "dataset.")


def full_keys(groups: Overrides, keys: dict[str, Any]) -> Overrides:
    """`groups` and Python's keyword arguments, which may leave out a key's section."""
    config, typed = compose(groups), dict(groups)
    config["optimizer"] = schema.keys_of(*schema.OPTIMIZERS.values())
    for key, value in keys.items():
        if key not in ROOT_KEYS and "." not in key:
            sections = [section for section in (*GROUPS, "trainer") if key in config[section]]
            key = f"{sections[0]}.{key}" if len(sections) == 1 else key
        if key in WORD_LIST_KEYS:
            value = [str(word) for word in ([value] if isinstance(value, str | int) else value)]
        elif isinstance(value, os.PathLike):
            value = os.fspath(value)
        elif isinstance(value, tuple):
            value = list(value)
        typed[key] = value.tolist() if hasattr(value, "tolist") else value
    return typed
