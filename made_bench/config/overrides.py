"""Hydra's `key=value` words: parsed, expanded into sweeps, and written back."""

import itertools
import json
import os
import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import HydraException

from made_bench.errors import UserError

Overrides = dict[str, Any]  # values by dotted key

# Taken as typed: Hydra's grammar would trip on a space, a bracket or an accent, and sweep a comma.
PATH_KEYS = ("results_dir", "data_dir", "mirror", "dataset.path", "dataset.valid", "dataset.test")
TEXT_KEYS = (*PATH_KEYS, "dataset.sep", "dataset.decimal", "dataset.encoding", "dataset.array")
# Lists of users' own words, likewise. Only a word with a comma or a quote in it needs quotes.
WORD_LIST_KEYS = [
    f"dataset.{key}" for key in ("real", "categorical", "drop", "missing", "usual_missing")
]


def parse(words: Iterable[str]) -> dict[str, list[Any]]:
    """The values that each key takes: one, or several for a sweep. Of two words the last wins."""
    values: dict[str, list[Any]] = {}
    for word in words:
        key, equals, text = word.lstrip("+").partition("=")
        if not equals or key.startswith("~"):
            raise UserError(f"'{word}' is not of the form key=value")
        if key in WORD_LIST_KEYS:
            values[key] = [_word_list(word, text)]
            continue
        if key in TEXT_KEYS:
            quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "'\""
            path = os.path.expanduser(text[1:-1] if quoted else text)
            values[key] = [None if text == "null" else path]
            continue
        try:
            override = OverridesParser.create().parse_override(f"{key}={text}")
            swept = override.is_sweep_override()
            found: list[Any] = list(override.sweep_iterator()) if swept else [override.value()]
        except HydraException:
            raise UserError(f"cannot read '{word}'. Write key=1, key=a,b or key=[1,2]") from None
        if not found:
            raise UserError(f"'{word}' has no values")
        values[key] = [override._convert_value(value) for value in found]
    return values


def _word_list(word: str, text: str) -> list[str]:
    bracketed = text.startswith("[") and text.endswith("]")
    lexer = shlex.shlex(text[1:-1] if bracketed else text, posix=True)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = ",", True, ""
    try:
        return [item.strip() for item in lexer]
    except ValueError:
        raise UserError(f"cannot read '{word}': a quote is not closed") from None


def expand(grid: dict[str, list[Any]]) -> list[Overrides]:
    """Every combination, the last key varying fastest."""
    return [dict(zip(grid, point, strict=True)) for point in itertools.product(*grid.values())]


def single(grid: dict[str, list[Any]], remedy: str = "give one") -> Overrides:
    for key, values in grid.items():
        if len(values) > 1:
            remedy += f", or write a list as {_to_text(values)}" if key == "model.hidden" else ""
            raise UserError(f"{key} has several values: {remedy}")
    return expand(grid)[0]


def to_word(key: str, value: Any) -> str:
    """The override as a user would type it."""
    if key in WORD_LIST_KEYS:
        return f"{key}=[{','.join(map(shlex.quote, value or []))}]"
    return f"{key}={value if key in TEXT_KEYS and value is not None else _to_text(value)}"


def as_words(overrides: Overrides) -> str:
    return " ".join(itertools.starmap(to_word, overrides.items()))


def to_command(overrides: Overrides, config_dir: Path | None = None) -> str:
    words = list(itertools.starmap(to_word, overrides.items()))
    option = ["--config-dir", str(config_dir)] if config_dir else []
    return shlex.join(["made-bench", "train", *words, *option])


def _to_text(value: Any) -> str:
    if isinstance(value, list):
        return f"[{','.join(map(_to_text, value))}]"
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}:{_to_text(item)}" for key, item in value.items()) + "}"
    if isinstance(value, str):
        plain = value.isidentifier() and value.isascii()
        return value if plain else QuotedString(value, Quote.single).with_quotes()
    return json.dumps(value)
