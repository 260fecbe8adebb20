"""The lines that end a run."""

from made_bench.config.overrides import as_words
from made_bench.report.published import published_figure
from made_bench.runs.folder import Row
from made_bench.runs.jobs import Job
from made_bench.runs.runner import Outcome


def describe_test_nll(result: Row) -> str:
    kinds = {"single": "mean single-ordering ", "estimate": "estimated single-ordering "}
    return f"{kinds.get(result['scoring'].get('orderings'), '')}test NLL {result['test_nll']:.2f}"


def _test_nll(outcome: Outcome) -> str:
    return f"{describe_test_nll(outcome.result)} ± {outcome.result['test_ci95']:.2f}"


def summarise(outcome: Outcome) -> str:
    result = outcome.result
    lines = [
        f"{result['model']} on {result['data_name']}, recipe {result['recipe']}, "
        f"seed {result['seed']}: {result['epochs']} epoch(s) in {result['train_seconds']:.1f} s, "
        f"best at {result['best_epoch']}",
        f"{_test_nll(outcome)} nats (95% interval); validation {result['valid_nll']:.2f}",
    ]
    if result["scoring"]:
        lines[-1] += f"; {as_words(result['scoring'])}"
    if result["changes"]:
        lines.append(f"changed from the recipe and preset: {as_words(result['changes'])}")
    if figure := published_figure(result):
        lines.append(f"published {figure}")
    if result["data_note"]:
        lines.append(f"data: {result['data_note']}")
    if outcome.repeated:
        lines.append("this run had already finished; add rerun=true to train it again")
    return "\n".join([*lines, f"run: {outcome.folder}"])


def announce(job: Job, outcome: Outcome) -> None:
    """One line for a job of a sweep."""
    score = _test_nll(outcome) if job.score_test else f"valid NLL {outcome.result['valid_nll']:.2f}"
    state = ", already finished" if outcome.repeated else ""
    words = job.command.removeprefix("made-bench train ")
    print(f"{words}: {score}{state}  {outcome.folder}", flush=True)
