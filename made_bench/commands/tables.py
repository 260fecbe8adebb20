"""`made-bench tables`"""

import sys
from argparse import Namespace
from pathlib import Path

from made_bench.config import overrides
from made_bench.config.compose import compose, environment_of
from made_bench.config.schema import require_known
from made_bench.errors import UserError
from made_bench.files import write_atomically
from made_bench.report import figures, sheets
from made_bench.report.cells import FilledTable, Group, fill, group_seeds
from made_bench.report.markup import Sheet, to_csv, to_latex, to_markdown, to_text
from made_bench.report.published import paper_tables
from made_bench.report.rows import read_scores

PRINTED_RUNS = 20


def main(arguments: Namespace) -> None:
    typed = overrides.single(overrides.parse(arguments.words))
    for key in typed:
        require_known("key", key, ["results_dir"])
    results = Path(environment_of(compose(typed)).results_dir)
    scores, skipped = read_scores(results, committed=not arguments.own)
    for reason in skipped:
        print(f"skipped: {reason}", file=sys.stderr)
    if not scores:
        raise UserError(f"{results} has no test scores: train a model, or give results_dir=DIR")

    groups = group_seeds(scores)
    tables = [fill(table, groups) for table in paper_tables()]
    in_cells = dict.fromkeys(group for filled in tables for group in filled.groups)
    others = sorted((group for group in groups if group not in in_cells), key=_by_data)

    files = _table_files(tables, sheets.other_runs(others, detailed=True))
    files["figures/gaps.png"] = figures.gaps([t for t in tables if t.table.section == "binary_uci"])
    by_name = {filled.table.name: filled for filled in tables}
    files["figures/made_figure2.png"] = figures.masks(by_name["made_figure2"])
    files["figures/learning_curves.png"] = figures.learning_curves([*in_cells, *others])
    output = results / "own" if arguments.own else results
    for name, content in files.items():
        if content:
            write_atomically(output / name, content)
        else:  # an earlier report's would be taken for this one's
            (output / name).unlink(missing_ok=True)

    for filled in tables:
        if filled.groups:
            print(to_text(sheets.beside_published(filled, detailed=False)))
    if others:
        print(to_text(sheets.other_runs(others[:PRINTED_RUNS], detailed=False)))
    if len(others) > PRINTED_RUNS:
        print(f"other_runs.csv has {len(others) - PRINTED_RUNS} more lines.")
    print(f"wrote {output / 'tables'} (CSV, Markdown, LaTeX) and {output / 'figures'}")


def _by_data(group: Group) -> tuple[str, str, float]:
    return group.first.data_name, group.first.data_hash, group.mean("valid_nll")


def _table_files(tables: list[FilledTable], other_runs: Sheet) -> dict[str, str | bytes | None]:
    files: dict[str, str | bytes | None] = {}
    for filled in tables:
        stem, sheet = f"tables/{filled.table.name}", sheets.beside_published(filled, detailed=True)
        files[f"{stem}.csv"] = to_csv(sheets.figures_only(filled))
        files[f"{stem}.md"], files[f"{stem}.tex"] = to_markdown(sheet), to_latex(sheet)
    files["tables/comparison.csv"] = to_csv(sheets.comparison(tables))
    files["tables/other_runs.csv"] = to_csv(other_runs) if other_runs.lines else None
    return files
