"""However a run is broken, the same command ends it exactly as an unbroken one."""

import errno
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from made_bench.training.checkpoint import Checkpoint
from tests.helpers import COMMAND, QUICK, results_in, run_folders, trained_state

PRETRAINED = "model=deep_nade model.hidden=[8,8] model.pretrain_epochs=2 model.valid_masks=100"


@pytest.mark.parametrize("saves", [1, 2, 3, 4, 6, 7])
def test_an_interrupt_in_any_stage(cli, bits, monkeypatch, saves):
    line = f"train {bits} {QUICK} {PRETRAINED} recipe=tuned checkpoint_seconds=0"
    cli(f"{line} results_dir=unbroken").ok()
    save, countdown = Checkpoint.save, iter(range(saves - 1, -99, -1))

    def save_then_interrupt(self, **state):
        save(self, **state)
        if next(countdown) == 0:
            raise KeyboardInterrupt

    monkeypatch.setattr(Checkpoint, "save", save_then_interrupt)
    assert cli(line).code == 130
    assert "resuming after epoch" in cli(line).err
    assert trained_state("results") == trained_state("unbroken")


# Three files on the config and data, three checkpoints, the curve, weights, test scores and result.
@pytest.mark.parametrize("failing_write", range(10))
def test_a_full_disk_at_any_write(cli, bits, monkeypatch, failing_write):
    line = f"train {bits} {QUICK} model=made model.masks=3 checkpoint_seconds=0"
    cli(f"{line} results_dir=unbroken").ok()
    writes = iter(range(99))

    def fsync(_):
        if next(writes) == failing_write:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fsync)
    assert "No space left" in cli(line).refusal()
    assert not results_in()
    cli(line).ok()
    assert trained_state("results") == trained_state("unbroken")
    assert not [*Path("results").rglob("*.partial"), *Path("results").rglob("checkpoint.pt")]


LONG = "model=made_sampling model.valid_masks=2 trainer.max_epochs=150 trainer.patience=null"


def test_sigkill(cli, bits):
    line = f"train {bits} {QUICK} {LONG} model.test_masks=4 threads=1 checkpoint_seconds=0"
    cli(f"{line} results_dir=unbroken").ok()
    with subprocess.Popen([*COMMAND, *line.split()]) as process:
        while process.poll() is None and not list(Path("results").rglob("checkpoint.pt")):
            time.sleep(0.002)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert "resuming after epoch" in cli(line).err
    assert trained_state("results") == trained_state("unbroken")


def test_of_two_processes_with_one_job_only_one_trains(bits):
    command = [*COMMAND, *f"train {bits} {QUICK} {LONG} model.test_masks=4 threads=1".split()]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    outputs = [process.communicate()[0] for process in processes]
    assert [process.returncode for process in processes] == [0, 0]
    assert sorted("already finished" in output for output in outputs) == [False, True]
    assert len(run_folders()) == 1


def test_an_interrupted_rerun_keeps_the_finished_result(cli, bits, monkeypatch):
    line = f"train {bits} {QUICK} model=nade checkpoint_seconds=0"
    cli(line).ok()
    before = results_in(), trained_state("results")
    monkeypatch.setattr(Checkpoint, "save", lambda *_, **__: signal.raise_signal(signal.SIGINT))
    assert cli(f"{line} rerun=true").code == 130
    assert (results_in(), trained_state("results")) == before
