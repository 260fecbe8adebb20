import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from made_bench.errors import Diverged
from made_bench.runs import sweep
from tests.helpers import QUICK, results_in, run_folders, save_rows

ROWS = np.random.default_rng(0).normal(size=(205, 3)).cumsum(1) * [1, 10, 100]
FOLDS = f"folds model=rnade_gaussian dataset=red_wine sweep=null {QUICK}"


@pytest.fixture(autouse=True)
def _rows(_sandbox):
    save_rows("red_wine", ROWS)


def saved():
    return [json.loads(path.read_text()) for path in sorted(Path("results/folds").glob("*.json"))]


def failing(monkeypatch, error, when):
    real = sweep.run

    def run(job, data, **keys):
        if when(job.settings):
            raise error
        return real(job, data, **keys)

    monkeypatch.setattr(sweep, "run", run)


def test_a_gaussian_is_fitted_to_nine_blocks_and_tested_on_the_tenth(cli):
    out = cli("folds model=gaussian dataset=red_wine").ok()
    wanted = []
    for test in np.split(np.arange(205), range(20, 200, 20)):
        rest = np.delete(ROWS, test, axis=0)
        normal = stats.multivariate_normal(cov=np.corrcoef(rest.T))
        wanted.append(-normal.logpdf((ROWS[test] - rest.mean(0)) / rest.std(0)).mean())
    (row,) = saved()
    assert [fold["test_nll"] for fold in row["folds"]] == pytest.approx(wanted, abs=1e-4)
    assert f"test NLL {np.mean(wanted):.2f} ± {stats.sem(wanted):.2f}" in out
    assert row["command"] == "made-bench folds model=gaussian dataset=red_wine"


def test_each_fold_chooses_on_its_own_validation_and_only_refits_are_tested(cli):
    command = f"{FOLDS} optimizer.lr=0.5,0.8,1.1"
    cli(command).ok()
    runs, (row,) = results_in(), saved()
    assert [run["test_nll"] is not None for run in runs] == [
        "trainer.refit" in run["settings"] for run in runs
    ]
    for number, fold in enumerate(row["folds"]):
        trials = [r for r in runs if f"fold{number}" in r["run"] and r["test_nll"] is None]
        best = min(trials, key=lambda trial: trial["valid_nll"])
        assert len(trials) == 3
        assert fold["chosen"] == {"optimizer.lr": best["settings"]["optimizer.lr"]}
        assert fold["valid_nll"] == best["valid_nll"]
    assert len({str(fold["chosen"]) for fold in row["folds"]}) > 1
    assert cli(command).ok().count("already finished") == 40
    assert saved() == [row]

    cli("tables").ok()
    assert pd.read_csv("results/tables/other_runs.csv")["run"].tolist() == [row["run"]]


def test_a_refit_stops_once_it_fits_as_well_as_the_first_run_did(cli):
    words = "model=rnade dataset=red_wine model.hidden=[40] optimizer.lr=0.1 trainer.patience=5"
    cli(f"train {words} trainer.refit=true").ok()
    first, refit = sorted(results_in(), key=lambda run: run["test_nll"] is not None)
    curve = pd.read_csv(f"results/runs/{refit['run']}/curve.csv")["valid_loss"]
    assert curve.idxmin() == len(curve) - 1 < 499  # by neither patience nor the schedule's end
    assert refit["valid_nll"] == first["valid_nll"]
    cli(f"evaluate results/runs/{refit['run']}").ok()
    assert {run["valid_nll"] for run in results_in()} == {first["valid_nll"]}


def test_a_refit_is_validated_by_the_first_run_under_any_scoring(cli):
    command = f"train model=deep_nade dataset=red_wine {QUICK} model.valid_masks=9 optimizer.lr=0.3"
    cli(f"{command} trainer.refit=true").ok()
    (refit,) = (run for run in results_in() if run["test_nll"])
    cli(f"evaluate results/runs/{refit['run']} model.orderings=2").ok()
    cli(f"{command} model.orderings=2").ok()
    one, other = (run["valid_nll"] for run in results_in())
    assert one == other != refit["valid_nll"]


def test_a_diverged_candidate_loses_and_is_counted(cli):
    assert "(1 diverged)" in cli(f"{FOLDS} optimizer.clip=null optimizer.lr=0.01,1e30").ok()
    assert {fold["chosen"]["optimizer.lr"] for fold in saved()[0]["folds"]} == {0.01}


@pytest.mark.parametrize(
    ("error", "when"),
    [
        (Diverged("NaN"), lambda settings: True),
        (Diverged("NaN"), lambda settings: settings.trainer.refit),
        (OSError("disk full"), lambda settings: settings.optimizer.lr == 0.02),
    ],
)
def test_a_failed_fold_is_named_and_there_is_no_mean(cli, monkeypatch, error, when):
    failing(monkeypatch, error, lambda settings: settings.dataset.fold == 4 and when(settings))
    end = cli(f"{FOLDS} optimizer.lr=0.01,0.02 trainer.max_epochs=1")
    assert (end.code, saved()) == (1, [])
    assert "no mean, since fold(s) 4 failed" in end.out
    assert str(error) in end.err


def test_each_way_of_scoring_has_its_own_figure_from_one_training(cli):
    words = f"model=deep_nade dataset=red_wine sweep=null {QUICK} model.valid_masks=9"
    cli(f"folds {words} model.orderings=1,2 model.components=2").ok()
    assert sorted(row["scoring"]["orderings"] for row in saved()) == [1, 2]
    assert len(run_folders()) == 20


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("dataset=digits model=made", "not folds"),
        ("dataset=red_wine model=rnade dataset.fold=1", "sets dataset.fold"),
        ("dataset=red_wine model=made trials=2", "sets trials"),
        ("dataset=red_wine model=mob", "for binary data"),
        ("dataset=red_wine", "choose a model"),
        ("dataset=red_wine model=gaussian sweep=paper", "no grid"),
    ],
)
def test_refusals(cli, words, cause):
    assert cause in cli(f"folds {words}").refusal()


@pytest.mark.real_data
def test_only_a_mean_over_ten_folds_fills_a_cell(cli):
    cli("train model=gaussian dataset=white_wine").ok()
    cli("folds model=gaussian dataset=red_wine").ok()
    cli("tables").ok()
    assert "Gaussian,-13.18,," in Path("results/tables/nade_table6.csv").read_text().splitlines()
