"""Finding, checking and building a model from its `_target_`. Ours and users' go the same way."""

import dataclasses
import hashlib
import importlib
import inspect
import sys
from copy import copy
from functools import cache, partial
from pathlib import Path
from typing import Any, get_args, get_type_hints

from made_bench.config.schema import ModelConfig, check
from made_bench.errors import UserError
from made_bench.models.base import Domain, Model
from made_bench.models.committee import Committee


def allow_imports_from(config_dir: Path | None) -> None:
    """A user's model may lie beside its config."""
    if config_dir and str(config_dir) not in sys.path:
        sys.path.append(str(config_dir))


def is_ours(target: str) -> bool:
    return target.startswith("made_bench.models.")


def model_class(target: str) -> type[Model]:
    module, _, name = target.rpartition(".")
    try:
        found = getattr(importlib.import_module(module), name)
    except Exception as error:  # a user's module can fail in any way
        raise UserError(f"cannot import model._target_={target}: {error!r}") from None
    if not (isinstance(found, type) and issubclass(found, Model)):
        raise UserError(f"model._target_={target} is not a subclass of made_bench.Model")
    if inspect.isabstract(found):
        raise UserError(f"{target} lacks {' and '.join(sorted(found.__abstractmethods__))}")
    return found


@cache
def _arguments_of(kind: type[Model]) -> type:
    """A dataclass of the constructor's arguments after `self` and the domain."""
    hints = get_type_hints(kind.__init__, include_extras=True)
    fields = []
    for name, parameter in list(inspect.signature(kind.__init__).parameters.items())[2:]:
        if parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL):
            field = dataclasses.field()
            if parameter.default is not parameter.empty:
                field = dataclasses.field(default_factory=partial(copy, parameter.default))
            fields.append((name, hints.get(name, Any), field))
    return dataclasses.make_dataclass(kind.__name__, fields, kw_only=True)


def check_model(name: str, section: dict[str, Any]) -> ModelConfig:
    arguments = dict(section) if isinstance(section, dict) else {}
    target = arguments.pop("_target_", None)
    if not isinstance(target, str):
        raise UserError(f"the config of model={name} needs `_target_: module.Class`")
    checked: Any = check(_arguments_of(model_class(target)), arguments, "model.")
    return ModelConfig(name, target, dataclasses.asdict(checked))


def scoring_of(model: ModelConfig) -> dict[str, Any]:
    """The arguments that change scoring but not training."""
    return model_class(model.target).scoring(model.arguments)


def orderings_of(model: ModelConfig) -> list[str]:
    """The words that the annotation of the model's `ordering` allows."""
    hint = get_type_hints(model_class(model.target).__init__).get("ordering")
    return [word for word in get_args(hint) if isinstance(word, str)]


def source_digest(model: ModelConfig) -> str | None:
    """Of the modules that define an outside model and its bases, so that an edit is a new run."""
    bases = [kind for kind in model_class(model.target).__mro__ if issubclass(kind, Model)]
    outside = [kind.__module__ for kind in bases if not is_ours(kind.__module__)]
    sources = "".join(inspect.getsource(sys.modules[module]) for module in outside)
    return hashlib.sha256(sources.encode()).hexdigest() if outside else None


def build_model(model: ModelConfig, domain: Domain, members: int | None = None) -> Model:
    build = partial(model_class(model.target), domain, **model.arguments)
    try:
        return Committee([build() for _ in range(members)]) if members else build()
    except RuntimeError as error:
        if "allocate" not in str(error):
            raise
        raise UserError(f"model={model.name} is too large for this machine's memory") from None
