"""Training a job's model into its run folder."""

import math
from dataclasses import asdict

import numpy as np
import torch

from made_bench.config.models import source_digest
from made_bench.data.splits import Data
from made_bench.models.base import Model
from made_bench.runs.folder import RunFolder
from made_bench.runs.jobs import Job
from made_bench.runs.weights import open_model, save_weights
from made_bench.training.checkpoint import Checkpoint
from made_bench.training.curve import Epoch
from made_bench.training.loop import train

HELD_OUT_ROWS = 500  # of each of the validation and test splits, kept with the run
WATCHED_ROWS = 1000  # of the training split, on which a refit is held against the first run


def fit(
    job: Job, model: Model, data: Data, folder: RunFolder, first: RunFolder | None, *, bar: bool
) -> None:
    """After a `first` run, train on all rows but the test's until they fit as well as in that."""
    _write_inputs(job, data, folder, first)
    curve = _train_members(job, model, data, folder, first, bar)
    # A repeated run keeps its scores until now. The weights mark training as done, so come last.
    for outdated in (folder.weights, folder.result, *folder.path.glob("test_log_prob*.npy")):
        outdated.unlink(missing_ok=True)
    folder.forget_orderings()
    folder.write_curve(curve)
    save_weights(model, folder)


def _write_inputs(job: Job, data: Data, folder: RunFolder, first: RunFolder | None) -> None:
    origin = {"model_source": source_digest(job.settings.model), "data_hash": data.digest}
    refit = {"refit_of": first.path.name} if first else {}
    folder.write_config(asdict(job.settings) | origin | refit)
    folder.write_encoding(data.encoding)
    shuffled = np.random.RandomState(0).permutation  # since a table may be sorted
    unseen = [data.test] if first else [data.valid, data.test]
    folder.write_held_out(np.concatenate([x[shuffled(len(x))[:HELD_OUT_ROWS]] for x in unseen]))


def _train_members(
    job: Job, model: Model, data: Data, folder: RunFolder, first: RunFolder | None, bar: bool
) -> list[Epoch]:
    settings, members = job.settings, model.trained_apart()
    rows, valid = (torch.from_numpy(x).to(model.like.device) for x in (data.train, data.valid))
    targets = [-math.inf] * len(members)
    if first:
        earlier = open_model(settings.model, first, model.domain).to(rows.device)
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
    return curve
