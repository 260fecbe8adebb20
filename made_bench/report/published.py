"""The papers' tables, as data."""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from made_bench.runs.folder import Row


@dataclass(frozen=True)
class TableRow:
    label: str
    nll: dict[str, float]  # published, by data set
    model: str | None = None
    scoring: dict[str, Any] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Table:
    source: str
    datasets: list[str]
    rows: list[TableRow]
    name: str = ""
    title: str = ""
    sign: int = 1
    if_empty: dict[str, str] = field(default_factory=dict)


@cache
def _read() -> dict[str, list[Table]]:
    def table(entry: dict[str, Any]) -> Table:
        entry["rows"] = [
            TableRow(**row | {"nll": dict(zip(entry["datasets"], row["nll"], strict=True))})
            for row in entry["rows"]
        ]
        return Table(**entry)

    sections = yaml.safe_load(Path(__file__).with_name("published.yaml").read_bytes())
    return {name: [table(entry) for entry in entries] for name, entries in sections.items()}


def paper_tables() -> list[Table]:
    return _read()["tables"]


def published_figure(result: Row) -> str | None:
    """The papers' NLL for a run's model and data set, with where it stands."""
    for table in paper_tables() + _read()["quoted"] if result["data_published"] else []:
        for row in table.rows:
            if row.model == result["model"] and result["dataset"] in row.nll:
                return f"{row.nll[result['dataset']]:.2f} ({table.source}: {row.label})"
    return None
