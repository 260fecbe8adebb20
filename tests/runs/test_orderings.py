"""Scoring an order-agnostic run an ordering at a time."""

import subprocess
from pathlib import Path

import numpy as np
import pytest

import made_bench
from made_bench.models.orderless import Orderless
from tests.helpers import COMMAND, QUICK, results_in, run_folders


@pytest.fixture
def run(cli, bits):
    cli(f"train {bits} {QUICK} model=deep_nade model.orderings=2 optimizer.lr=0.3").ok()
    return run_folders()[0]


@pytest.fixture
def computed(run, monkeypatch):
    parts, score_part = [], Orderless.score_part

    def recorded(model, rows, part):
        parts.append(part)
        return score_part(model, rows, part)

    monkeypatch.setattr(Orderless, "score_part", recorded)
    return parts


def plain_nll(run):
    return -made_bench.load(run).log_prob(np.load("bits.npz")["test"]).mean()


def test_only_lacking_or_damaged_orderings_are_computed(cli, run, computed):
    damaged = run / "orderings/test-1.npy"
    damaged.write_bytes(damaged.read_bytes()[:-9])
    cli("evaluate model.orderings=3", run).ok()
    assert computed == [2, 1, 2]
    assert results_in()[0]["test_nll"] == pytest.approx(plain_nll(run), abs=1e-5)
    cli("evaluate model.orderings=1 rerun=true", run).ok()
    assert computed[3:] == [0, 0]
    assert len(list(run.glob("orderings/*"))) == 6
    assert results_in()[0]["command"].endswith("optimizer.lr=0.3 model.orderings=1")


def test_training_again_forgets_them(cli, bits, run, computed):
    cli(f"train {bits} {QUICK} model=deep_nade model.orderings=1 optimizer.lr=0.3 rerun=true").ok()
    assert computed == [0, 0]
    assert len(list(run.glob("orderings/*"))) == 2


def test_a_single_orderings_score_is_the_mean_of_ten(cli, run):
    cli("evaluate model.orderings=10,single", run).ok()
    result, each = results_in()[0], [np.load(path) for path in run.glob("orderings/test-*")]
    assert len(each) == 10
    assert result["test_nll"] == pytest.approx(-np.mean(each), abs=1e-5)
    assert result["test_nll"] > result["other_scores"][0]["test_nll"]


def test_an_estimate_is_labelled_and_kept_apart(cli, bits, run):
    assert "estimated" in cli("evaluate model.orderings=estimate", run).ok()
    (result,) = results_in()
    assert (result["exact"], result["other_scores"][0]["exact"]) == (False, True)
    cli(f"train {bits} {QUICK} model=deep_nade").ok()
    assert "does not compare" in cli("compare", *run_folders()).refusal()
    assert "A - B" in cli("compare model.orderings=2,2", run, run).ok()
    assert "model.orderings=5" in cli("compare model.orderings=2,5", run, run).refusal()
    cli("tables").ok()
    assert Path("results/tables/other_runs.csv").read_text().count("An estimate") == 1
    assert "estimated" not in cli("evaluate model.orderings=2", run).ok()


@pytest.mark.parametrize("launcher", ["joblib", "submitit_local"])
def test_a_launcher_shares_out_the_orderings(run, launcher):
    command = [*COMMAND, "evaluate", run, "model.orderings=4", f"hydra/launcher={launcher}"]
    finished = subprocess.run(command, capture_output=True, text=True)
    assert f"launching 2 jobs with {launcher}" in finished.stderr
    assert results_in()[0]["scoring"] == {"orderings": 4}
    assert results_in()[0]["test_nll"] == pytest.approx(plain_nll(run), abs=1e-5)
