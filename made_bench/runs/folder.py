"""A run's folder. It imports no torch, since the report reads it too."""

import csv
import io
import json
import sys
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import yaml
from filelock import FileLock, Timeout
from pydantic import TypeAdapter, ValidationError

from made_bench.data.encoding import Array, Encoding
from made_bench.errors import UserError
from made_bench.files import atomically, write_atomically
from made_bench.training.curve import Epoch

FORMAT = 1  # of config.yaml, result.json and the files beside them

Row = dict[str, Any]

SCORE_KEYS = ("scoring", "valid_nll", "test_nll", "test_ci95")
CELL_KEYS = ("model", "dataset", "recipe", "seed", "data_name", "data_hash")


def check_format(record: Any, path: Path | str) -> Row:
    if not isinstance(record, dict) or not isinstance(record.get("format"), int):
        raise UserError(f"{path} is damaged: it has no format version")
    if record["format"] > FORMAT:
        raise UserError(f"{path} was written by a newer made-bench: upgrade to read it")
    return record


def scores_of(result: Row) -> list[Row]:
    """Every scoring that a run has had, the latest first."""
    latest = {key: result[key] for key in (*SCORE_KEYS, "exact") if key in result}
    return [latest, *result.get("other_scores", [])]


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.config = path / "config.yaml"
        self.curve = path / "curve.csv"
        self.weights = path / "weights.safetensors"
        self.encoding = path / "encoding.json"
        self.held_out = path / "held_out.npz"
        self.result = path / "result.json"

    def checkpoint(self, member: int) -> Path:
        """It is there only while training is unfinished."""
        return self.path / f"checkpoint{member or ''}.pt"

    def test_scores(self, scoring: dict[str, Any]) -> Path:
        """The file of each test row's log-probability."""
        suffix = "".join(f"-{key}{value}" for key, value in sorted(scoring.items()))
        return self.path / f"test_log_prob{suffix}.npy"

    def ordering_scores(self, split: str, ordering: int) -> Path:
        """The file of each row's log-probability under one ordering."""
        return self.path / "orderings" / f"{split}-{ordering}.npy"

    def forget_orderings(self, ordering: int | str = "*") -> None:
        for path in list(self.path.glob(f"orderings/*-{ordering}.npy")):
            path.unlink()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Be the only process that writes here. The system frees the lock of a killed one."""
        self.path.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.path / ".lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            print(f"waiting for another process that is running {self.path}", file=sys.stderr)
            lock.acquire()
        try:
            for leftover in self.path.glob(".*.partial"):
                leftover.unlink()
            yield
        finally:
            lock.release()

    def _read(self, path: Path, parse: Any) -> Row:
        try:
            record = parse(path.read_bytes())
        except FileNotFoundError, NotADirectoryError:
            raise UserError(f"{self.path} is not a finished run: it has no {path.name}") from None
        except ValueError, yaml.YAMLError:
            raise UserError(f"{path} is damaged") from None
        return check_format(record, path)

    def read_config(self) -> Row:
        return self._read(self.config, yaml.safe_load)

    def write_config(self, config: Row) -> None:
        text = yaml.safe_dump({"format": FORMAT} | config, sort_keys=False, default_flow_style=None)
        write_atomically(self.config, text)

    def read_encoding(self) -> Encoding:
        try:
            return TypeAdapter(Encoding).validate_python(self._read(self.encoding, json.loads))
        except ValidationError:
            raise UserError(f"{self.encoding} is damaged") from None

    def write_encoding(self, encoding: Encoding) -> None:
        write_atomically(self.encoding, json.dumps({"format": FORMAT} | asdict(encoding)) + "\n")

    def read_held_out(self) -> Array:
        """Encoded rows that training did not fit, against which other rows' scores are ranked."""
        try:
            with np.load(self.held_out) as archive:
                return np.array(archive["rows"])
        except OSError, ValueError, KeyError, EOFError, BadZipFile, zlib.error:
            raise UserError(
                f"{self.held_out} is missing or damaged: --brief scores without it"
            ) from None

    def write_held_out(self, rows: Array) -> None:
        with atomically(self.held_out) as file:
            np.savez_compressed(file, rows=rows)

    def read_result(self) -> Row:
        result = self._read(self.result, json.loads)
        if missing := [key for key in (*SCORE_KEYS, *CELL_KEYS) if key not in result]:
            raise UserError(f"{self.result} is damaged: it has no {missing[0]}")
        return result

    def write_result(self, result: Row) -> None:
        write_atomically(self.result, json.dumps({"format": FORMAT} | result, indent=2) + "\n")

    def read_curve(self) -> list[dict[str, float]]:
        try:
            lines = csv.DictReader(self.curve.read_text().splitlines())
            curve = [{key: float(line[key]) for key in Epoch._fields} for line in lines]
        except ValueError, TypeError, KeyError:
            curve = []
        if not curve:
            raise UserError(f"{self.curve} is damaged")
        return curve

    def read_full_run(self) -> list[dict[str, float]]:
        """The epochs after any pretraining."""
        curve = self.read_curve()
        return [epoch for epoch in curve if epoch["stage"] == curve[-1]["stage"]]

    def write_curve(self, epochs: Sequence[Epoch]) -> None:
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows([Epoch._fields, *epochs])
        write_atomically(self.curve, text.getvalue())
