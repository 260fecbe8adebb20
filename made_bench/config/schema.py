"""The type and range of every key. Default values are in configs/, and only there."""

import codecs
import dataclasses
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    Field,
    NonNegativeInt,
    PositiveInt,
    TypeAdapter,
    ValidationError,
)

from made_bench.errors import UserError

Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
NonNegative = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Fraction = Annotated[float, Field(ge=0, lt=1)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
PatchCounts = Annotated[
    list[Annotated[int, Field(ge=2, le=10**7)]], Field(min_length=3, max_length=3)
]

# With these values a key is off, and is no part of a run's identity or of its row.
OFF = {
    "model.centred": False,
    "model.even_degrees": False,
    "model.dropout": 0.0,
    "model.he_start": False,
    "optimizer.clip": None,
    "optimizer.l1": 0.0,
    "optimizer.l1_scale": None,
    "trainer.average": None,
    "trainer.members": None,
    "trainer.refit": False,
    "trainer.tolerance": 0.0,
}


def differences(settings: Mapping[str, Any], usual: Mapping[str, Any]) -> dict[str, Any]:
    """The values of `settings` that are not those of `usual`. Either may leave out what is off."""
    keys = [*settings, *(key for key in OFF if key not in settings)]
    ours, theirs = OFF | dict(settings), OFF | dict(usual)
    return {key: ours[key] for key in keys if theirs.get(key, ()) != ours[key]}


def _text_encoding(name: str) -> str:
    try:
        "".encode(name)
        return codecs.lookup(name).name
    except LookupError:
        raise ValueError("no such encoding; try cp1252, latin-1 or utf-16") from None


@dataclass(frozen=True)
class OptimizerConfig:
    name: str
    lr: Positive
    schedule: Literal["constant", "inverse", "linear"]
    decrease: NonNegative
    weight_decay: NonNegative
    l1: NonNegative
    l1_scale: Annotated[Positive, Field(ge=1e-6)] | None
    clip: Positive | None


@dataclass(frozen=True)
class SgdConfig(OptimizerConfig):
    momentum: Fraction
    nesterov: bool
    momentum_delay: NonNegativeInt


@dataclass(frozen=True)
class AdagradConfig(OptimizerConfig):
    epsilon: Positive


@dataclass(frozen=True)
class AdadeltaConfig(OptimizerConfig):
    decay: Fraction
    epsilon: Positive


@dataclass(frozen=True)
class AdamConfig(OptimizerConfig):
    beta1: Fraction
    beta2: Fraction
    epsilon: Positive


OPTIMIZERS: dict[str, type[OptimizerConfig]] = {
    "sgd": SgdConfig,
    "adagrad": AdagradConfig,
    "adadelta": AdadeltaConfig,
    "adam": AdamConfig,
    "muon": AdamConfig,
}


@dataclass(frozen=True)
class TrainerConfig:
    batch_size: PositiveInt
    updates_per_epoch: PositiveInt | None
    max_epochs: PositiveInt | None
    patience: PositiveInt | None
    tolerance: NonNegative
    average: Fraction | None
    members: Annotated[int, Field(ge=1, le=1000)] | None
    refit: bool


@dataclass(frozen=True)
class DatasetConfig:
    """A data set has only the keys that its `format` needs."""

    name: str
    format: Literal["text", "npz", "hdf5", "csv", "digits", "patches", "file"]
    path: str | None = None
    fold: Annotated[int, Field(ge=0, le=9)] | None = None
    url: str | None = None
    checksums: dict[str, str] | None = None  # by file name
    columns: list[int] | None = None
    shape: list[int] | None = None  # the rows of each split, then D
    patches: PatchCounts | None = None
    fingerprint: str | None = None
    image: Annotated[list[PositiveInt], Field(min_length=2, max_length=2)] | None = None
    valid: str | None = None
    test: str | None = None
    split_seed: Seed = 0
    real: list[str] | None = None
    categorical: list[str] | None = None
    drop: list[str] | None = None
    usual_missing: list[str] | None = None
    missing: list[str] | None = None
    array: str | None = None
    sep: str | None = None
    header: bool | None = None
    skip: NonNegativeInt | None = None
    decimal: Literal[".", ","] | None = None
    encoding: Annotated[str, AfterValidator(_text_encoding)] | None = None
    quotes: bool | None = None

    @property
    def binary(self) -> bool:
        """Of a named set."""
        return self.fold is None and self.format != "patches"

    @property
    def missing_words(self) -> list[str]:
        return [*(self.usual_missing or []), *(self.missing or [])]


@dataclass(frozen=True)
class ModelConfig:
    name: str
    target: str
    arguments: dict[str, Any]  # checked against the class's annotated constructor


@dataclass(frozen=True)
class Settings:
    """What decides a run's figures."""

    model: ModelConfig
    dataset: DatasetConfig
    optimizer: OptimizerConfig | None
    trainer: TrainerConfig
    recipe: str
    seed: int


@dataclass(frozen=True)
class Environment:
    """Where and how a command runs."""

    results_dir: Annotated[str, Field(min_length=1)]
    data_dir: str | None
    mirror: str | None
    device: str
    threads: Annotated[int, Field(gt=0, le=1024)] | None
    checkpoint_seconds: NonNegative
    rerun: bool


@dataclass(frozen=True)
class Switches:
    """The top-level keys that are neither a group nor part of the environment."""

    recipe: str
    preset: bool
    seed: Seed
    trials: NonNegativeInt


def keys_of(*kinds: Any) -> list[str]:
    return [field.name for kind in kinds for field in dataclasses.fields(kind)]


def pick[Section](kind: type[Section], config: Mapping[str, Any]) -> Section:
    """The top-level keys that `kind` describes, checked."""
    return check(kind, {key: config[key] for key in keys_of(kind)})


def require_known(kind: str, name: str, choices: Iterable[str], prefix: str = "") -> None:
    if name not in (choices := list(choices)):
        valid = ", ".join(prefix + choice for choice in choices) or "none"
        raise UserError(f"unknown {kind} '{prefix}{name}'. Valid: {valid}")


def check[Section](kind: type[Section], values: Mapping[str, Any], prefix: str = "") -> Section:
    """`values` as the dataclass `kind`, or a short error about the first bad one."""
    for key in values:
        require_known("key", key, keys_of(kind), prefix)
    try:
        section: Section = _adapter(kind).validate_json(json.dumps(values), strict=True)  # type: ignore[arg-type]
    except ValidationError as error:
        key = str(error.errors()[0]["loc"][0])
        # A union reports once per alternative.
        reasons = [problem["msg"] for problem in error.errors() if problem["loc"][0] == key]
        reason = ", or ".join(dict.fromkeys(text[0].lower() + text[1:] for text in reasons))
        reason = reason.replace("a valid array", "a list, as in [500]").replace(
            " after validation", ""
        )
        given = f"={values[key]}" if key in values else ""
        raise UserError(f"{prefix}{key}{given}: {reason}") from None
    return section


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def check_training(
    optimizer: Mapping[str, Any], trainer: Mapping[str, Any]
) -> tuple[OptimizerConfig | None, TrainerConfig]:
    schedule = check(TrainerConfig, trainer, "trainer.")
    if schedule.max_epochs is None and schedule.patience is None:
        raise UserError("training would never stop: set trainer.max_epochs or trainer.patience")
    require_known("optimizer", str(optimizer.get("name")), [*OPTIMIZERS, "none"])
    if optimizer["name"] == "none":
        if len(optimizer) > 1:
            raise UserError("this model is fitted directly, so it has no optimizer keys")
        return None, schedule
    rule = check(OPTIMIZERS[optimizer["name"]], optimizer, "optimizer.")
    if rule.schedule == "linear" and schedule.max_epochs is None:
        raise UserError("optimizer.schedule=linear needs trainer.max_epochs")
    if rule.decrease and rule.schedule != "inverse":
        raise UserError("optimizer.decrease needs optimizer.schedule=inverse")
    return rule, schedule
