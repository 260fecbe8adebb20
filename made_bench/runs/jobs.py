"""Planning: from one point of the command line to a checked job, and the name of its run."""

import hashlib
import json
import re
import sys
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, TextIO

from made_bench.config import models, schema
from made_bench.config.catalogue import choices
from made_bench.config.compose import compose, dataset_of, environment_of
from made_bench.config.overrides import Overrides, to_command
from made_bench.config.recipes import cell_overrides, layer
from made_bench.config.schema import DatasetConfig, Environment, Settings
from made_bench.data.loading import load_data
from made_bench.data.splits import Data
from made_bench.errors import UserError
from made_bench.files import is_writable

# Raise this when a change makes the same settings train to other weights, rounding aside.
NUMERICS = 1

ORDERING, L1, RATE = TUNED_KEYS = "model.ordering", "optimizer.l1", "optimizer.lr"

FILE_DEFAULTS = {"model": "deep_nade", "recipe": "tuned"}

Loader = Callable[[DatasetConfig, Environment], Data]


@dataclass(frozen=True)
class Job:
    settings: Settings
    environment: Environment
    config_dir: Path | None
    command: str  # that repeats the job anywhere
    local_command: str  # that finds it here
    changes: Overrides  # where training differs from the recipe and the cell's preset
    score_test: bool
    trials: int
    open_keys: list[str]  # whose values the trials choose

    @property
    def label(self) -> str:
        return f"{self.settings.model.name} on {data_name(self.settings.dataset)}"


class Planner:
    """Plans the jobs of one command. Their data is loaded, so downloaded, before any starts."""

    def __init__(
        self,
        config_dir: Path | None,
        *,
        score_test: bool = True,
        load: Loader = load_data,
        report_to: TextIO | None = None,
    ) -> None:
        self.config_dir, self.score_test = config_dir, score_test
        self._load, self._report_to = load, report_to or sys.stdout
        self._data: dict[str, Data] = {}  # the last one only
        self._binary: dict[str, bool | UserError] = {}
        models.allow_imports_from(config_dir)

    def data(self, dataset: DatasetConfig, environment: Environment) -> Data:
        key = repr((_located(dataset), environment.data_dir))
        if key not in self._data:
            self._data = {key: self._load(dataset, environment)}
        return self._data[key]

    def _is_binary(self, dataset: DatasetConfig, environment: Environment) -> bool:
        key = repr((dataset, environment.data_dir))
        if key not in self._binary:
            try:
                data = self.data(dataset, environment)
                self._binary[key] = data.encoding.binary
                for line in data.report:
                    print(line, file=self._report_to, flush=True)
            except UserError as error:  # kept, so that a sweep waits for a failed download once
                self._binary[key] = error
        if isinstance(outcome := self._binary[key], UserError):
            raise outcome
        return outcome

    def plan(self, typed: Overrides) -> Job:
        if typed.get("dataset") == "file":
            typed = FILE_DEFAULTS | typed
        config = compose(typed, self.config_dir)
        for group in ("model", "dataset"):
            if group not in typed:
                valid = ", ".join(choices(group, self.config_dir))
                raise UserError(f"choose a {group} with {group}=NAME. Valid: {valid}")
        environment, dataset = environment_of(config), dataset_of(typed, self.config_dir)
        if not is_writable(Path(environment.results_dir, "runs")):
            raise UserError(
                f"cannot write to {environment.results_dir}: choose another results_dir"
            )
        models.check_model(typed["model"], config["model"])  # a typo should not wait for the data
        binary = self._is_binary(dataset, environment)
        switches = schema.pick(schema.Switches, config)

        def cell(preset: bool) -> Overrides:
            names = {"recipe": switches.recipe, "model": typed["model"], "dataset": dataset.name}
            return names | cell_overrides(**names, binary=binary, preset=preset)

        overrides = layer(cell(switches.preset), typed)
        settings = self._settings(overrides, dataset)
        trials = overrides.get("trials", switches.trials)
        actual = training_values(settings)
        try:
            default = training_values(self._settings(cell(preset=True), dataset))
        except UserError:  # an outside model whose config leaves a value to the command line
            default = {}
        changes = schema.differences(actual, default)
        portable = {key: value for key, value in typed.items() if not hasattr(environment, key)}
        commands = to_command(portable), to_command(typed, self.config_dir)
        open_keys = [key for key in TUNED_KEYS if trials and key in actual and key not in typed]
        if typed.get("trials") and not open_keys:
            raise UserError(
                f"trials have nothing to choose: they need one of {', '.join(TUNED_KEYS)} "
                "that the model has and that is not typed"
            )
        return Job(
            settings,
            environment,
            self.config_dir,
            *commands,
            changes,
            self.score_test,
            trials,
            open_keys,
        )

    def _settings(self, overrides: Overrides, dataset: DatasetConfig) -> Settings:
        config = compose(overrides, self.config_dir)
        optimizer, trainer = schema.check_training(config["optimizer"], config["trainer"])
        model = models.check_model(overrides["model"], config["model"])
        dataset = _located(dataset)
        return Settings(model, dataset, optimizer, trainer, config["recipe"], config["seed"])


def _located(dataset: DatasetConfig) -> DatasetConfig:
    """With paths that hold in any working directory."""
    path, valid, test = (
        text and str(Path(text).absolute()) for text in (dataset.path, dataset.valid, dataset.test)
    )
    return replace(dataset, path=path, valid=valid, test=test)


def training_values(settings: Settings) -> Overrides:
    """Every value that shapes training, the seed and the data aside, by its key."""
    model, scoring = settings.model, models.model_class(settings.model.target).scoring_settings
    optimizer = asdict(settings.optimizer) if settings.optimizer else {"name": "none"}
    values = {
        "model._target_": model.target,
        **{f"model.{key}": value for key, value in model.arguments.items() if key not in scoring},
        "optimizer": optimizer.pop("name"),
        **{f"optimizer.{key}": value for key, value in optimizer.items()},
        **{f"trainer.{key}": value for key, value in asdict(settings.trainer).items()},
    }
    return {key: value for key, value in values.items() if value != schema.OFF.get(key, ())}


def digest_of(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:12]


def settings_hash(settings: Settings) -> str:
    """Equal for runs that differ only in their seed or their data."""
    return digest_of(NUMERICS, training_values(settings), models.source_digest(settings.model))


def data_name(dataset: DatasetConfig) -> str:
    if dataset.path:
        return Path(dataset.path).name
    return dataset.name if dataset.fold is None else f"{dataset.name} fold {dataset.fold}"


def run_name(settings: Settings, data: Data) -> str:
    dataset = settings.dataset
    fold = [] if dataset.fold is None else [f"fold{dataset.fold}"]
    words = [settings.model.name, dataset.name, *fold, settings.recipe, f"seed{settings.seed}"]
    return file_name(words, settings_hash(settings), data.digest)


def file_name(words: list[str], *identity: Any) -> str:
    prefix = "-".join(re.sub(r"[^A-Za-z0-9_]", "_", word)[:40] for word in words)
    return f"{prefix}-{digest_of(*identity, words)}"
