"""What each table shows, line by line."""

from dataclasses import replace

from made_bench.config.overrides import as_words
from made_bench.report.cells import Cell, FilledTable, Group
from made_bench.report.markup import Entry, Line, Sheet
from made_bench.report.published import Table, TableRow

LEGEND = (
    "Nats per test example, the mean over seeds. The 95% interval is over test examples; "
    "the standard deviation is over seeds, with their number in brackets."
)
TEN_FOLD_LEGEND = (
    "Nats per standardised test example, the mean over ten folds, with its standard error. "
    "The standard deviation is over seeds, with their number in brackets."
)
OURS, INTERVAL, ERROR = "ours", "95% interval", "standard error"
SPREAD, PUBLISHED = "s.d. (seeds)", "published"
KINDS = OURS, INTERVAL, ERROR, SPREAD, PUBLISHED

Figures = dict[str, Line]  # by kind, an entry for each data set


def _number(value: float | None, sign: int = 1, digits: int = 2) -> Entry:
    return Entry() if value is None else Entry(f"{sign * value:z.{digits}f}", number=True)


def _mean(group: Group | None, key: str) -> float | None:
    return group.mean(key) if group else None


def _label(row: TableRow) -> Entry:
    return Entry(row.label if row.model else f"{row.label} (published only)")


def _published(cell: Cell, sign: int) -> Entry:
    return replace(
        _number(cell.published, sign), notes=[cell.published_note] if cell.published_note else []
    )


def _plus_minus(group: Group | None, key: str) -> Entry:
    return Entry(f"±{group.mean(key):.2f}", number=True) if group else Entry()


def _spread(group: Group | None) -> Entry:
    if group is None:
        return Entry()
    deviation = _number(group.seed_deviation).text
    return Entry(f"{deviation} ({len(group.seeds)})".strip(), number=True)


def figures_only(filled: FilledTable) -> Sheet:
    """One number a cell, in the paper's layout and sign."""
    lines = []
    for row, cells in filled.rows:
        nlls = [_mean(cell.group, "test_nll") if row.model else cell.published for cell in cells]
        lines.append([_label(row), *(_number(nll, filled.table.sign) for nll in nlls)])
    return Sheet(["model", *filled.table.datasets], [lines])


def beside_published(filled: FilledTable, *, detailed: bool) -> Sheet:
    """Ours and the published figures; if `detailed`, with intervals and seed spread."""
    table = filled.table
    best = [
        min((round(c.group.mean("test_nll"), 2) for c in column if c.group), default=None)
        for column in zip(*(cells for _, cells in filled.rows), strict=True)
    ]

    def ours(cell: Cell, lowest: float | None) -> Entry:
        if cell.group is None:
            return Entry(notes=cell.notes)
        nll = cell.group.mean("test_nll")
        bold = round(nll, 2) == lowest
        return replace(_number(nll, table.sign), bold=bold, notes=cell.notes)

    def figures(row: TableRow, cells: list[Cell]) -> Figures:
        found = {}
        if row.model:
            found[OURS] = list(map(ours, cells, best, strict=True))
        if detailed and any(cell.group for cell in cells):
            kind, key = (
                (ERROR, "test_standard_error") if table.ten_fold else (INTERVAL, "test_ci95")
            )
            found[kind] = [_plus_minus(cell.group, key) for cell in cells]
            found[SPREAD] = [_spread(cell.group) for cell in cells]
        if row.nll:
            found[PUBLISHED] = [_published(cell, table.sign) for cell in cells]
        return found

    rows = [(row, figures(row, cells)) for row, cells in filled.rows]
    sheet = _side_by_side(rows) if len(table.datasets) == 1 else _stacked(rows, table.datasets)
    legend = (
        f"{TEN_FOLD_LEGEND if table.ten_fold else LEGEND} The best of ours in each column is bold."
    )
    return replace(sheet, title=table.title, legend=legend)


def _notes(row: TableRow) -> list[str]:
    return [row.note] if row.note else []


def _stacked(rows: list[tuple[TableRow, Figures]], datasets: list[str]) -> Sheet:
    """A column for each data set, and a line for each kind of figure."""
    blocks = []
    for row, figures in rows:
        (kind, first), *rest = figures.items()
        heading = Entry(kind if row.model else f"{kind} only", notes=_notes(row))
        below = [[Entry(), Entry(kind), *entries] for kind, entries in rest]
        blocks.append([[Entry(row.label), heading, *first], *below])
    return Sheet(["model", "", *datasets], blocks)


def _side_by_side(rows: list[tuple[TableRow, Figures]]) -> Sheet:
    """For a single data set: a column for each kind of figure."""
    kinds = [kind for kind in KINDS if any(kind in figures for _, figures in rows)]
    lines = [
        [replace(_label(row), notes=_notes(row)), *(found.get(k, [Entry()])[0] for k in kinds)]
        for row, found in rows
    ]
    return Sheet(["model", *kinds], [lines])


def _comparison_note(table: Table, row: TableRow, dataset: str, cell: Cell) -> str:
    if cell.group is None:
        recipe = {} if "paper" in table.recipes else {"recipe": table.recipes[0]}
        words = "folds " * table.ten_fold + as_words(row.words(dataset) | recipe)
        state = f"Not run: {words}." if row.model else "Published only."
    elif cell.group.seed_deviation is None:
        state = "One seed."
    else:
        state = f"Mean of {len(cell.group.seeds)} seeds, s.d. {cell.group.seed_deviation:.3f}."
    if cell.group and table.ten_fold:
        state += f" Ten folds, standard error {cell.group.mean('test_standard_error'):.3f}."
    return " ".join([state, *cell.notes, cell.published_note or ""]).strip()


def comparison(tables: list[FilledTable]) -> Sheet:
    """A line per cell. Figures have their table's sign; a positive gap is always worse."""
    lines = []
    for filled in tables:
        table = filled.table
        for row, cells in filled.rows:
            for dataset, cell in zip(table.datasets, cells, strict=True):
                nll = _mean(cell.group, "test_nll")
                lines.append(
                    [
                        *map(Entry, (table.name, row.label, dataset)),
                        _number(cell.published, table.sign),
                        _number(nll, table.sign, digits=3),
                        _number(_mean(cell.group, "test_ci95"), digits=3),
                        _number(cell.gap, digits=3),
                        Entry(_comparison_note(table, row, dataset, cell)),
                    ]
                )
    return Sheet(["table", "model", "dataset", "published", "ours", "ci95", "gap", "note"], [lines])


def other_runs(groups: list[Group], *, detailed: bool) -> Sheet:
    """Runs that fill no cell: on other data, or with another recipe or other settings."""

    def line(group: Group) -> Line:
        run = group.first
        return [
            *map(Entry, (run.data_name, run.model, run.recipe)),
            *(_number(group.mean(key), digits=3) for key in ("valid_nll", "test_nll", "test_ci95")),
            _number(len(group.seeds), digits=0),
            _number(group.seed_deviation, digits=3),
            Entry(f"{group.changes} {as_words(run.scoring)}".strip()),
            Entry(run.data_note if run.exact else f"An estimate. {run.data_note}".strip()),
            *map(Entry, (run.data_hash, run.run)),
        ]

    header = "data model recipe valid_nll test_nll ci95 seeds seed_sd settings note data_hash run"
    columns = None if detailed else -2
    lines = [line(group)[:columns] for group in groups]
    return Sheet(header.split()[:columns], [lines], "Other runs: NLL in nats, the mean over seeds")
