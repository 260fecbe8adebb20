"""One job, from its settings to its row: train or resume, then score."""

import math
from dataclasses import asdict, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from made_bench.config.models import build_model, is_ours, scoring_of, source_digest
from made_bench.data.splits import Data
from made_bench.errors import UserError
from made_bench.models.base import Model
from made_bench.runs import jobs
from made_bench.runs.evaluation import evaluate, with_score
from made_bench.runs.folder import Row, RunFolder, scores_of
from made_bench.runs.machine import choose_device, isolated, provenance
from made_bench.runs.weights import domain_of, load_weights, open_model, save_weights
from made_bench.training.checkpoint import Checkpoint
from made_bench.training.curve import Epoch
from made_bench.training.loop import seed_torch, train

HELD_OUT_ROWS = 500  # of each of the validation and test splits, kept with the run
WATCHED_ROWS = 1000  # of the training split, on which a refit is held against the first run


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
                _train(job, model, data, folder, first, bar)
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


def _train(
    job: jobs.Job, model: Model, data: Data, folder: RunFolder, first: Outcome | None, bar: bool
) -> None:
    """After a `first` run, train on all rows but the test's until they fit as well as in that."""
    settings = job.settings
    source = source_digest(settings.model)
    origin = {"model_source": source, "data_hash": data.digest}
    folder.write_config(
        asdict(settings) | origin | ({"refit_of": first.folder.name} if first else {})
    )
    folder.write_encoding(data.encoding)
    shuffled = np.random.RandomState(0).permutation  # since a table may be sorted
    unseen = [data.test] if first else [data.valid, data.test]
    folder.write_held_out(np.concatenate([x[shuffled(len(x))[:HELD_OUT_ROWS]] for x in unseen]))
    rows, valid = (torch.from_numpy(x).to(model.like.device) for x in (data.train, data.valid))
    members = model.trained_apart()
    targets = [-math.inf] * len(members)
    if first:
        earlier = open_model(settings.model, RunFolder(first.folder), model.domain).to(rows.device)
        watched = rows[:: math.ceil(len(rows) / WATCHED_ROWS)]
        targets = [member.validation_loss(watched) for member in earlier.trained_apart()]
        rows, valid = torch.cat([rows, valid]), watched
    curve: list[Epoch] = []
    for number, member in enumerate(members):
        title = [job.label, "refit" * bool(first), f"member {number + 1}" * (len(members) > 1)]
        member.initialise(rows)
        epochs = train(
            member,
            rows,
            valid,
            trainer=settings.trainer,
            rule=settings.optimizer,
            seed=settings.seed + (number << 32),
            checkpoint=Checkpoint(folder.checkpoint(number), job.environment.checkpoint_seconds),
            label=", ".join(filter(None, title)),
            bar=bar,
            offset=-float(np.mean(data.log_factors(data.valid))),
            fresh_rows=data.fresh_rows,
            target=targets[number],
        )
        curve += [epoch._replace(stage=epoch.stage + number) for epoch in epochs]
    # A repeated run keeps its scores until now. The weights mark training as done, so come last.
    for outdated in (folder.weights, folder.result, *folder.path.glob("test_log_prob*.npy")):
        outdated.unlink(missing_ok=True)
    folder.forget_orderings()
    folder.write_curve(curve)
    save_weights(model, folder)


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
