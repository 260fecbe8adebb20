"""Which runs may be averaged, and which of them fill each cell of a table."""

import json
import statistics
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from made_bench.config.catalogue import choices
from made_bench.report.published import Table, TableRow
from made_bench.report.rows import Score


@dataclass(frozen=True, eq=False)
class Group:
    """Runs that differ in their seed and in nothing else."""

    seeds: list[Score]

    @property
    def first(self) -> Score:
        return self.seeds[0]

    def mean(self, key: str) -> float:
        return statistics.fmean(getattr(score, key) for score in self.seeds)

    @property
    def seed_deviation(self) -> float | None:
        test_nlls = [score.test_nll for score in self.seeds]
        return statistics.stdev(test_nlls) if len(test_nlls) > 1 else None

    @property
    def changes(self) -> str:
        """Where the settings differ from the recipe's and the preset's."""
        fewest = min((score.changes for score in self.seeds), key=len)
        return as_words(fewest)


@dataclass(frozen=True)
class Cell:
    published: float | None
    group: Group | None
    notes: list[str]

    @property
    def gap(self) -> float | None:
        """Our NLL minus the published one."""
        if self.group is None or self.published is None:
            return None
        return self.group.mean("test_nll") - self.published


@dataclass(frozen=True)
class FilledTable:
    table: Table
    rows: list[tuple[TableRow, list[Cell]]]  # a cell for each of the table's data sets

    @property
    def groups(self) -> list[Group]:
        return [cell.group for _, cells in self.rows for cell in cells if cell.group]


def as_words(settings: dict[str, object]) -> str:
    return " ".join(
        f"{key}={value if isinstance(value, str) else json.dumps(value, separators=(',', ':'))}"
        for key, value in settings.items()
    )


def group_seeds(scores: Iterable[Score]) -> list[Group]:
    """Of two scores of one seed the later counts, so a user's run replaces a committed row."""
    groups: dict[tuple[str, ...], dict[int, Score]] = defaultdict(dict)
    for score in scores:
        scoring = json.dumps(score.scoring, sort_keys=True)
        data = score.dataset, score.data_hash
        groups[*data, score.model, score.recipe, score.settings_hash, scoring][score.seed] = score
    return [Group([seeds[n] for n in sorted(seeds)]) for _, seeds in sorted(groups.items())]


def _choose(groups: Iterable[Group]) -> Group | None:
    """Data with no caveat, then the most seeds, then validation. The test set has no say."""
    return min(
        groups,
        key=lambda group: (bool(group.first.data_note), -len(group.seeds), group.mean("valid_nll")),
        default=None,
    )


def _is_the_papers(group: Group, row: TableRow) -> bool:
    run = group.first
    as_printed = row.scoring.items() <= run.scoring.items()
    return run.recipe == "paper" and not run.outside_model and not group.changes and as_printed


def fill(table: Table, groups: list[Group]) -> FilledTable:
    """The paper's rows, then one for each of the user's own models."""
    runs: dict[tuple[str | None, str], list[Group]] = defaultdict(list)
    for group in groups:
        if group.first.data_published and group.first.dataset in table.datasets:
            runs[group.first.model, group.first.dataset].append(group)
    extra = sorted({str(model) for model, _ in runs} - set(choices("model")))

    def cell(row: TableRow, dataset: str) -> Cell:
        candidates = runs[row.model, dataset]
        group = _choose(g for g in candidates if row.model in extra or _is_the_papers(g, row))
        notes = [row.notes.get(dataset)]
        if group:
            notes += [group.first.data_note, group.changes and f"With {group.changes}."]
        elif row.model and row.model not in extra:
            notes.append(table.if_empty.get(dataset))
        return Cell(row.nll.get(dataset), group, [note for note in notes if note])

    rows = table.rows + [TableRow(label=model, nll={}, model=model) for model in extra]
    return FilledTable(table, [(row, [cell(row, name) for name in table.datasets]) for row in rows])
