"""`made-bench train`"""

import sys
import textwrap
from argparse import Namespace
from dataclasses import asdict

import yaml

from made_bench.commands.summary import announce, summarise
from made_bench.config import overrides
from made_bench.config.overrides import Overrides
from made_bench.errors import UserError, describe
from made_bench.runs.jobs import Job, Planner
from made_bench.runs.launchers import parse_words
from made_bench.runs.runner import Outcome
from made_bench.runs.sweep import Failure, launch
from made_bench.runs.tuning import run


def main(arguments: Namespace) -> None:
    grid, launcher = parse_words(arguments.words)
    planner = Planner(arguments.config_dir, report_to=sys.stderr if arguments.cfg else None)
    if arguments.multirun or launcher or arguments.cfg:
        report_failures(sweep(planner, overrides.expand(grid), launcher, arguments)[1])
        return
    job = planner.plan(overrides.single(grid, "add -m to sweep over them"))
    print(summarise(run(job, planner.data(job.settings.dataset, job.environment))))


def sweep(
    planner: Planner, points: list[Overrides], launcher: Overrides, arguments: Namespace
) -> tuple[list[tuple[Job, Outcome]], list[Failure]]:
    jobs, failures = [], []
    for point in points:
        try:
            jobs.append(planner.plan(point))
        except (UserError, OSError) as error:
            failures.append(
                Failure(overrides.to_command(point, arguments.config_dir), describe(error))
            )
    if not jobs:
        raise UserError(failures[0].reason)
    if arguments.cfg:
        print(yaml.safe_dump_all(map(_as_config, jobs), sort_keys=False), end="")
        return [], failures
    for reason in dict.fromkeys(failure.reason for failure in failures):
        print(f"some jobs will not run: {reason}", file=sys.stderr)
    ends = list(zip(jobs, launch(jobs, launcher, planner.data, announce), strict=True))
    failures += [end for _, end in ends if isinstance(end, Failure)]
    return [(job, end) for job, end in ends if isinstance(end, Outcome)], failures


def report_failures(failures: list[Failure]) -> None:
    lines = [f"{len(failures)} job(s) failed:"]
    for reason in dict.fromkeys(failure.reason for failure in failures):
        lines += [f"  {failure.command}" for failure in failures if failure.reason == reason]
        lines.append(textwrap.indent(reason, "    "))
    if failures:
        raise UserError("\n".join(lines))


def _as_config(job: Job) -> dict[str, object]:
    config = asdict(job.settings) | asdict(job.environment)
    config["model"] = {"_target_": job.settings.model.target} | job.settings.model.arguments
    config["dataset"] = {k: value for k, value in config["dataset"].items() if value is not None}
    return config
