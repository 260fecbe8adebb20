"""The papers' tables, as data."""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from made_bench.config.overrides import Overrides
from made_bench.runs.folder import Row


@dataclass(frozen=True)
class TableRow:
    label: str
    nll: dict[str, float]  # published, by data set
    model: str | None = None
    settings: Overrides = field(default_factory=dict)  # what is typed beside the model's name
    scoring: dict[str, Any] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)  # on the published figures
    note: str = ""  # on ours

    def words(self, dataset: str) -> Overrides:
        """What `train` takes to fill this row's cell."""
        scoring = {f"model.{key}": value for key, value in self.scoring.items()}
        return {"model": self.model, "dataset": dataset} | self.settings | scoring


@dataclass(frozen=True)
class Table:
    datasets: list[str]
    rows: list[TableRow]
    source: str = ""
    section: str = ""
    extendable: bool = True  # by a row for each of the user's own models
    name: str = ""
    title: str = ""
    sign: int = 1
    if_empty: dict[str, str] = field(default_factory=dict)
    recipes: list[str] = field(default_factory=lambda: ["paper"])  # whose runs may fill a cell
    searched: list[str] = field(default_factory=list)

    @property
    def ten_fold(self) -> bool:
        return bool(self.searched)


@cache
def paper_tables() -> list[Table]:
    def table(entry: dict[str, Any]) -> Table:
        common = entry.pop("common", {})
        for row in entry["rows"]:
            row["nll"] = (
                dict(zip(entry["datasets"], row["nll"], strict=True)) if "nll" in row else {}
            )
            row["settings"] = common | row.get("settings", {})
        return Table(rows=[TableRow(**row) for row in entry.pop("rows")], **entry)

    content = Path(__file__).with_name("published.yaml").read_bytes()
    return list(map(table, yaml.safe_load(content)["tables"]))


def published_figure(result: Row) -> str | None:
    """The papers' NLL for the row that is nearest to a run, with where it stands."""
    if not (result["data_published"] and result["exact"]):
        return None
    dataset, single = result["dataset"], result["scoring"].get("orderings") == "single"
    matches = [
        (table, row)
        for table in paper_tables()
        for row in table.rows
        if row.model == result["model"]
        and dataset in row.nll
        and row.settings.items() <= result["settings"].items()
        and ("paper" in table.recipes or result["recipe"] in table.recipes)
        and single == (row.scoring.get("orderings") == "single")
    ]
    if not matches:
        return None
    table, row = max(
        matches,
        key=lambda m: (
            result["recipe"] in m[0].recipes,
            len(m[1].settings),
            m[1].scoring == result["scoring"],
        ),
    )
    return f"{row.nll[dataset]:.2f} ({table.source}: {row.label})"
