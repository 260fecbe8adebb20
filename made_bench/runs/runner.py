"""One job, from its settings to its row: train or resume, then score."""

from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from made_bench.config.models import build_model, is_ours, scoring_of, source_digest
from made_bench.data.splits import Data
from made_bench.errors import UserError
from made_bench.runs import jobs
from made_bench.runs.evaluation import evaluate, with_score
from made_bench.runs.fitting import fit
from made_bench.runs.folder import Row, RunFolder, scores_of
from made_bench.runs.machine import choose_device, isolated, provenance
from made_bench.runs.weights import domain_of, load_weights
from made_bench.training.loop import seed_torch


class Outcome(NamedTuple):
    folder: Path
    result: Row
    repeated: bool  # the run had finished before, and nothing was computed


def run(job: jobs.Job, data: Data, *, bar: bool = True) -> Outcome:
    settings, environment = job.settings, job.environment
    folder = RunFolder(Path(environment.results_dir, "runs", jobs.run_name(settings, data)))
    device, scoring = choose_device(environment.device), scoring_of(settings.model)
    first = run(_before_refit(job, data), data, bar=bar) if settings.trainer.refit else None

    with isolated(device, environment.threads):
        seed_torch(settings.seed)
        domain = domain_of(data.encoding, data.incomplete_rows)
        model = build_model(settings.model, domain, settings.trainer.members).to(device)
        with folder.locked():
            if not folder.weights.exists() or (environment.rerun and folder.result.exists()):
                fit(job, model, data, folder, RunFolder(first.folder) if first else None, bar=bar)
            for member in range(len(model.trained_apart())):
                folder.checkpoint(member).unlink(missing_ok=True)

            stored = _stored_result(folder)
            score = _stored_score(stored, scoring, needs_test=job.score_test)
            repeated = score is not None
            if score is None:
                load_weights(model, folder)
                valid_nll = first.result["valid_nll"] if first else None
                score = evaluate(
                    model, data, scoring, folder, test=job.score_test, valid_nll=valid_nll
                )
            result = stored or _describe(job, data, folder) | provenance(device)
            result = with_score(result, score) | {"changes": job.changes, "command": job.command}
            if result != stored:
                folder.write_result(result)
    return Outcome(folder.path, result, repeated)


def _before_refit(job: jobs.Job, data: Data) -> jobs.Job:
    if data.fresh_rows:
        raise UserError("trainer.refit has no use where every epoch draws new rows: drop it")
    settings = replace(job.settings, trainer=replace(job.settings.trainer, refit=False))
    changes = {key: value for key, value in job.changes.items() if key != "trainer.refit"}
    command = job.command.replace(" trainer.refit=true", "")
    return replace(job, settings=settings, changes=changes, command=command, score_test=False)


def _stored_result(folder: RunFolder) -> Row | None:
    try:
        return folder.read_result() if folder.result.exists() else None
    except UserError as error:
        raise UserError(f"{error}. Delete it to score the run again") from None


def _stored_score(result: Row | None, scoring: Row, *, needs_test: bool) -> Row | None:
    for score in scores_of(result) if result else []:
        if score["scoring"] == scoring and (score["test_nll"] is not None or not needs_test):
            return score
    return None


def _describe(job: jobs.Job, data: Data, folder: RunFolder) -> Row:
    settings, curve, full_run = job.settings, folder.read_curve(), folder.read_full_run()
    return {
        "run": folder.path.name,
        "model": settings.model.name,
        "dataset": settings.dataset.name,
        "recipe": settings.recipe,
        "seed": settings.seed,
        "epochs": len(full_run),
        "best_epoch": int(min(full_run, key=lambda epoch: epoch["valid_loss"])["epoch"]),
        "train_seconds": round(sum(epoch["seconds"] for epoch in curve), 2),
        "settings": jobs.training_values(settings),
        "settings_hash": jobs.settings_hash(settings),
        "outside_model": not is_ours(settings.model.target),
        "model_source": source_digest(settings.model),
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "data_name": jobs.data_name(settings.dataset),
        "data_hash": data.digest,
        "data_note": data.note,
        "data_published": data.published,
    }
