import shutil
import subprocess
from pathlib import Path

import pytest

from tests.helpers import COMMAND, QUICK, ROOT, results_in, run_folders, trained_state


def test_a_job_alone_equals_the_same_job_second_in_a_sweep(cli, bits):
    cli(f"train {bits} {QUICK} model=deep_nade results_dir=alone").ok()
    cli(f"train {bits} {QUICK} model=made,deep_nade -m").ok()
    shutil.rmtree(run_folders()[1])  # made's
    assert trained_state("results") == trained_state("alone")


def test_failures_are_listed_and_stop_nothing(cli, bits):
    finished = cli(f"train -m {bits} {QUICK} model=rnade,nonesuch,nade")
    assert finished.code == 1
    assert "2 job(s) failed" in finished.err
    assert "RNADE is for real values" in finished.err
    assert "unknown model 'nonesuch'" in finished.err
    assert [result["model"] for result in results_in()] == ["nade"]


def test_a_repeated_sweep_skips_finished_runs(cli, bits):
    cli(f"train -m {bits} {QUICK} model=made seed=0,1").ok()
    assert cli(f"train -m {bits} {QUICK} model=made seed=0,1,2").ok().count("already finished") == 2


@pytest.mark.parametrize("launcher", ["joblib", "submitit_local"])
def test_launchers_give_the_runs_of_a_plain_sweep(cli, bits, launcher):
    line = f"train -m {bits} {QUICK} model=made,rnade"
    cli(f"{line} results_dir=plain")
    command = [*COMMAND, *line.split(), f"hydra/launcher={launcher}"]
    finished = subprocess.run(command, capture_output=True, text=True)
    assert finished.returncode == 1
    assert "1 job(s) failed" in finished.stderr
    assert "made on" not in finished.stdout
    assert "test NLL" in finished.stdout
    assert trained_state("results") == trained_state("plain")
    assert results_in()[0]["hardware"]["threads"] == 1


def test_a_search_ranks_on_validation_and_never_scores_the_test_set(cli, bits):
    out = cli(f"search {bits} {QUICK} model=nade optimizer.lr=0.0001,0.3,0.01").ok()
    assert [result["test_nll"] for result in results_in()] == [None] * 3
    assert not list(Path("results").rglob("*.npy"))
    winner = min(results_in(), key=lambda result: result["valid_nll"])["command"]
    assert out.splitlines()[-3].endswith(winner)
    assert "test NLL" in cli(winner.removeprefix("made-bench ").replace("'", "")).ok()
    assert len(run_folders()) == 3


@pytest.mark.parametrize(
    ("sweep", "model", "points"),
    [
        ("paper", "made", 24),
        ("paper", "made_sampling", 96),
        ("paper", "nade", 9),
        ("core", "made", 8),
    ],
)
def test_sweep_configs_expand_to_valid_jobs(cli, bits, sweep, model, points):
    out = cli(f"search {bits} sweep={sweep} model={model} --cfg job").ok()
    assert len(set(out.split("---\n"))) == points


def test_a_search_takes_the_users_own_grid(cli, bits):
    Path("mine/sweep").mkdir(parents=True)
    Path("mine/sweep/grid.yaml").write_text("chow_liu:\n  - model.alpha: [1e-3, 1]\n")
    line = f"search {bits} model=chow_liu sweep=grid --config-dir mine results_dir=there"
    assert "results_dir=there" in cli(line).ok().splitlines()[-1]
    assert sorted(result["settings"]["model.alpha"] for result in results_in("there")) == [1e-3, 1]
    assert "cannot rerun" in cli(f"{line} rerun=true").refusal()


def test_an_outside_model_trains_and_an_edit_makes_a_new_run(cli, bits):
    shutil.copytree(ROOT / "examples", "mine")
    line = f"train {bits} --config-dir mine model=gru model.units=4 trainer.max_epochs=2"
    subprocess.run([*COMMAND, *line.split()], check=True)
    with Path("mine/gru.py").open("a") as source:
        source.write("# edited\n")
    subprocess.run([*COMMAND, *line.split()], check=True)
    assert [result["outside_model"] for result in results_in()] == [True, True]
    assert "pass its --config-dir" in cli("evaluate", run_folders()[0]).refusal()
