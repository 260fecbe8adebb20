"""`made-bench search`: train candidates without scoring the test set, and rank them."""

from argparse import Namespace
from collections import defaultdict

from made_bench.commands.train import report_failures, sweep
from made_bench.config import overrides
from made_bench.runs.jobs import Planner
from made_bench.runs.launchers import parse_words
from made_bench.runs.selection import candidates, distinct, ranked


def main(arguments: Namespace) -> None:
    grid, launcher = parse_words(arguments.words)
    planner = Planner(arguments.config_dir, score_test=False)
    points = [
        point
        for typed in overrides.expand(grid)
        for point in candidates(typed, arguments.config_dir)
    ]
    finished, failures = sweep(planner, distinct(points), launcher, arguments)

    # Candidates compete only on the same data and seed: a seed is never chosen.
    cells = defaultdict(list)
    for job, outcome in finished:
        cell = f"{job.label}, seed {job.settings.seed}", outcome.result["data_hash"]
        cells[cell].append((job, outcome))
    for (title, _), trials in cells.items():
        print(f"\n{title}, by validation NLL. Run the first command to score its test set.")
        for job, outcome in ranked(trials):
            print(f"{outcome.result['valid_nll']:10.3f}  {job.local_command}")
    report_failures(failures)
