"""Which runs may be averaged, and which of them fill each cell of a table."""

import statistics
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import yaml

from made_bench.config.catalogue import CONFIGS, choices
from made_bench.config.overrides import as_words
from made_bench.config.recipes import default_settings
from made_bench.config.schema import differences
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
    published_note: str | None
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


@cache
def _has_fingerprint(dataset: str) -> bool:
    path = CONFIGS / "dataset" / f"{dataset}.yaml"
    return path.exists() and "fingerprint" in yaml.safe_load(path.read_bytes())


def _data_of(score: Score) -> tuple[str, str]:
    """Copies that are known to hold the published rows are one set, whatever their order."""
    verified = score.data_published and _has_fingerprint(score.dataset)
    return score.dataset, score.data_name if verified else score.data_hash


def group_seeds(scores: list[Score]) -> list[Group]:
    """Of two scores of one seed the later counts, so a user's run replaces a committed row."""
    groups: dict[tuple[str, ...], dict[int, Score]] = defaultdict(dict)
    in_means = {fold["run"] for score in scores for fold in score.folds}
    for score in (score for score in scores if score.run not in in_means):
        training = score.model, score.recipe, score.settings_hash
        groups[*_data_of(score), *training, as_words(score.scoring)][score.seed] = score
    return [Group([seeds[n] for n in sorted(seeds)]) for _, seeds in sorted(groups.items())]


def _choose(groups: Iterable[Group]) -> Group | None:
    """Data with no caveat, then the most seeds, then validation. The test set has no say."""
    return min(
        groups,
        key=lambda group: (bool(group.first.data_note), -len(group.seeds), group.mean("valid_nll")),
        default=None,
    )


_default_settings = cache(default_settings)


def _fits(run: Score, row: TableRow, table: Table) -> bool:
    """Held against today's preset, since the run may be from another version."""
    if run.recipe not in table.recipes or run.outside_model:
        return False
    if not run.scoring.items() <= row.scoring.items():
        return False
    wanted = _default_settings(run.recipe, run.model, run.dataset) | row.settings
    return differences(run.settings, wanted).keys() <= set(table.searched)


def fill(table: Table, groups: list[Group]) -> FilledTable:
    """The paper's rows, then one for each of the user's own models, in its latest version."""
    runs: dict[tuple[str | None, str], list[Group]] = defaultdict(list)
    for group in groups:
        first = group.first
        whole = bool(first.folds) == table.ten_fold  # one fold is not the mean of ten
        if first.data_published and first.dataset in table.datasets and whole:
            runs[first.model, first.dataset].append(group)
    extra = sorted({str(model) for model, _ in runs if table.extendable} - set(choices("model")))
    by_age = sorted((run for group in groups for run in group.seeds), key=lambda run: run.finished)
    latest_source = {run.model: run.model_source for run in by_age}

    def cell(row: TableRow, dataset: str) -> Cell:
        candidates = runs[row.model, dataset]
        if row.model in extra:
            group = _choose(
                g for g in candidates if g.first.model_source == latest_source[g.first.model]
            )
            note = f"With {group.changes}." if group and group.changes else None
        else:
            fitting = [g for g in candidates if _fits(g.first, row, table)]
            group = _choose(g for g in fitting if g.first.recipe != "short") or _choose(fitting)
            note = table.if_empty.get(dataset) if row.model and not group else None
            if group and group.first.recipe == "short":
                note = "With recipe=short, a cheaper schedule than the paper's."
        notes = [text for text in (group.first.data_note if group else None, note) if text]
        return Cell(row.nll.get(dataset), row.notes.get(dataset), group, notes)

    rows = table.rows + [TableRow(label=model, nll={}, model=model) for model in extra]
    return FilledTable(table, [(row, [cell(row, name) for name in table.datasets]) for row in rows])
