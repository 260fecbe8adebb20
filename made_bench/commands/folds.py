"""`made-bench folds`"""

from argparse import Namespace
from functools import partial
from pathlib import Path

from made_bench.commands.summary import announce, describe_test_nll
from made_bench.commands.train import report_failures
from made_bench.config import overrides
from made_bench.config.overrides import as_words
from made_bench.errors import UserError
from made_bench.report.published import published_figure
from made_bench.runs.folder import Row
from made_bench.runs.folds import Study, run_studies
from made_bench.runs.jobs import Planner
from made_bench.runs.launchers import parse_words
from made_bench.runs.selection import candidates, distinct
from made_bench.runs.sweep import launch

# Each value of these gives a figure of its own. Those of any other key compete.
# Scoring comes first, so that parallel jobs do not wait for the run that they share.
SEPARATE = ("model.orderings", "model.test_masks", "model", "dataset", "recipe", "seed")


def main(arguments: Namespace) -> None:
    typed, launcher = parse_words(arguments.words)
    for key in ("dataset.fold", "trainer.refit", "trials"):
        if key in typed:
            raise UserError(f"folds sets {key} itself: drop it, or use made-bench train")
    planner, studies = Planner(arguments.config_dir, score_test=False), []
    for cell in overrides.expand({key: typed[key] for key in SEPARATE if key in typed}):
        words = typed | {key: [value] for key, value in cell.items()}
        grid = [
            point
            for values in overrides.expand(words)
            for point in candidates(values, arguments.config_dir, default="core")
        ]
        studies.append(Study.plan(planner, words, distinct(grid)))

    start = partial(launch, launcher=launcher, load=planner.data, announce=announce)
    failures = run_studies(studies, planner, start)
    for study in studies:
        if lacking := [str(fold.number) for fold in study.folds if not fold.refit]:
            settings = study.jobs[0].settings
            print(
                f"\n{settings.model.name} on {settings.dataset.name} has no mean, "
                f"since fold(s) {', '.join(lacking)} failed"
            )
        else:
            print(_summary(*study.save()))
    report_failures(failures)


def _summary(row: Row, path: Path) -> str:
    lines = [
        f"\n{row['model']} on {row['dataset']}, recipe {row['recipe']}, seed {row['seed']}: "
        f"{row['candidates']} candidate(s) in each fold",
        "fold  valid NLL  test NLL  chosen",
    ]
    for number, fold in enumerate(row["folds"]):
        lost = f"  ({fold['diverged']} diverged)" if fold["diverged"] else ""
        figures = f"{number:4}{fold['valid_nll']:11.3f}{fold['test_nll']:10.3f}"
        lines.append(f"{figures}  {as_words(fold['chosen'])}{lost}".rstrip())
    spread = f"± {row['test_standard_error']:.2f} nats (standard error over ten folds)"
    lines.append(f"{describe_test_nll(row)} {spread}; {as_words(row['scoring'])}".rstrip("; "))
    if figure := published_figure(row):
        lines.append(f"published {figure}")
    if row["data_note"]:
        lines.append(f"data: {row['data_note']}")
    return "\n".join([*lines, f"row: {path}"])
