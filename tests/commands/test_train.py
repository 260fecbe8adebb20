import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
import yaml

import made_bench
from made_bench.config.catalogue import choices
from tests.helpers import (
    QUICK,
    correlated_bits,
    results_in,
    run_folders,
    save_splits,
    trained_state,
)


def test_a_run_reports_its_own_test_rows(cli, bits):
    out = cli(f"train {bits} {QUICK} model=made").ok()
    (result,), (folder,), data = results_in(), run_folders(), np.load("bits.npz")
    model = made_bench.load(folder)
    nll = -model.log_prob(data["test"])
    assert result["test_nll"] == pytest.approx(nll.mean())
    assert result["test_ci95"] == pytest.approx(1.96 * nll.std(ddof=1) / 10)
    assert result["valid_nll"] == pytest.approx(-model.log_prob(data["valid"]).mean())
    assert (result["format"], result["epochs"], result["recipe"]) == (1, 3, "paper")
    assert f"test NLL {nll.mean():.2f} ± " in out
    assert str(folder) in out
    assert "model.hidden=[8]" in out
    assert "published" not in out


def test_a_finished_run_is_repeated_only_if_asked_and_then_exactly(cli, bits):
    line = f"train {bits} {QUICK} model=deep_nade"
    cli(line).ok()
    first = trained_state("results")
    assert "epoch 1" not in cli(f"{line} threads=2 device=cpu").err
    assert "epoch 1" in cli(f"{line} rerun=true").err
    assert trained_state("results") == first


def test_settings_seed_and_data_each_name_a_run(cli, bits):
    line = f"train {bits} {QUICK} model=made"
    for words in ("", "seed=1", "optimizer.epsilon=1e-5", "trainer.batch_size=7"):
        cli(f"{line} {words}").ok()
    save_splits("bits.npz", 1 - correlated_bits(500, 6))
    cli(line).ok()
    assert len({result["test_nll"] for result in results_in()}) == 5


def test_more_orderings_need_no_retraining(cli, bits):
    line = f"train {bits} {QUICK} model=deep_nade"
    cli(f"{line} model.orderings=2").ok()
    two = results_in()[0]["test_nll"]
    assert "epoch 1" not in cli(f"{line} model.orderings=3").err
    cli("evaluate model.orderings=4", *run_folders()).ok()
    (result,) = results_in()
    assert result["scoring"] == {"orderings": 4}
    assert [score["scoring"]["orderings"] for score in result["other_scores"]] == [3, 2]
    assert result["other_scores"][1]["test_nll"] == two != result["test_nll"]


def test_evaluate_refuses_other_data_and_training_keys(cli, bits):
    cli(f"train {bits} {QUICK} model=nade").ok()
    assert "unknown evaluate key" in cli("evaluate optimizer.lr=1", *run_folders()).refusal()
    save_splits("bits.npz", 1 - correlated_bits(500, 6))
    assert "is not the data" in cli("evaluate", *run_folders()).refusal()


def test_compare_pairs_the_test_rows(cli, bits, reals):
    cli(f"train -m {bits} {QUICK} model=made,nade").ok()
    cli(f"train {reals} model=gaussian").ok()
    gaussian, *runs = run_folders()
    made, nade = (made_bench.load(run).log_prob(np.load("bits.npz")["test"]) for run in runs)
    difference = nade - made
    wanted = f"{difference.mean():+.3f} ± {1.96 * difference.std(ddof=1) / 10:.3f}"
    assert f"A - B = {wanted}" in cli("compare", *runs).ok()
    assert "different data" in cli("compare", gaussian, runs[0]).refusal()


@pytest.mark.parametrize(
    ("fault", "cause"),
    [(lambda self, x: x.sum(1) * 0 - 1, "above 1"), (lambda self, x: -x.sum(), "shape ()")],
)
def test_an_impossible_score_is_never_written(cli, bits, monkeypatch, fault, cause):
    monkeypatch.setattr("made_bench.models.baselines.ChowLiu.log_prob", fault)
    assert cause in cli(f"train {bits} model=chow_liu").refusal()
    assert not results_in()


def test_divergence_names_the_epoch_and_writes_no_score(cli, reals):
    assert "in epoch 1" in cli(f"train {reals} {QUICK} model=rnade optimizer.lr=1e30").refusal()
    assert not results_in()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("model=maid", "unknown model 'maid'. Valid: chow_liu"),
        ("dataset=adlt", "unknown dataset 'adlt'. Valid: adult"),
        ("+typo=1", "unknown key 'typo'"),
        ("+model.hiden=[3]", "unknown key 'model.hiden'. Valid: model.hidden"),
        ("trainer.epochs=3", "Valid: trainer.batch_size"),
        ("optimizer.lr=-1", "optimizer.lr=-1: input should be greater than 0"),
        ("optimizer.lr=nan", "optimizer.lr=nan"),
        ("optimizer.momentum=0.5", "unknown key 'optimizer.momentum'"),
        ("model.masks=0", "'unlimited'"),
        ("model.hidden=[0]", "greater than 0"),
        ("model.hidden=[5", "cannot read"),
        ("model.activation=gelu", "'softplus'"),
        ("seed=1,2", "add -m"),
        ("seed=-1", "seed=-1"),
        ("preset=maybe", "preset=maybe"),
        ("recipe=fast", "Valid: paper, short"),
        ("device=cuda:99", "CUDA devices"),
        ("trainer.patience=null", "never stop"),
        ("dataset.path=reals.npz", "for binary data"),
        ("dataset.path=absent.npz", "absent.npz: No such file"),
        ("model=rnade", "for real values"),
        ("results_dir=bits.npz/results", "cannot write to"),
        ("hydra/launcher=ray", "Valid: basic, joblib"),
        ("model=mob optimizer=adam", "optimizer=none"),
        ("model=nade model.hidden=[5,5]", "model=deep_nade"),
        ("model.hidden=500", "a list, as in [500]"),
        ("model.hidden=5,6", "write a list as [5,6]"),
        ("model.hidden.x=7", "Set model.hidden"),
        ("model.hidden=[10000000000000]", "too large"),
        ("device=gpu", "Valid: auto, cpu"),
        ("adult", "not of the form key=value"),
    ],
)
def test_bad_input_is_named_and_gives_no_score(cli, bits, reals, words, cause):
    assert cause in cli(f"train model=made {bits} {words}").refusal()
    assert not results_in()


@pytest.mark.parametrize("name", ["a,b=c [1]; é", "${HOME}", "0012"])
def test_paths_are_taken_as_typed(cli, name):
    save_splits(f"{name}.npz", correlated_bits(100, 3))
    cli("train model=chow_liu dataset=file", f"dataset.path={name}.npz", f"results_dir={name}").ok()
    cli("tables", f"results_dir={name}").ok()
    assert Path(name, "tables/other_runs.csv").exists()


def test_another_optimizer_inherits_nothing_from_the_recipes(cli, bits):
    config = yaml.safe_load(cli(f"train {bits} model=nade optimizer=adam --cfg job").ok())
    assert (config["optimizer"]["lr"], config["optimizer"]["schedule"]) == (0.001, "constant")
    assert config["trainer"]["patience"] == 10


def test_a_run_of_a_newer_format_is_refused(cli, bits):
    cli(f"train {bits} model=chow_liu").ok()
    path = run_folders()[0] / "result.json"
    path.write_text(json.dumps(results_in()[0] | {"format": 2}))
    assert "newer made-bench" in cli("evaluate", path.parent).refusal()


def test_help_lists_everything_and_imports_no_torch():
    script = "import sys; from made_bench.cli import main; main(['--help']); print(*sys.modules)"
    *text, modules = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    words = set(" ".join(text).replace(",", " ").split())
    assert words >= {"train", "tables", *choices("model"), *choices("dataset")}
    assert not {"torch", "hydra", "numpy"} & set(modules.split())


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("model", ["made", "made_sampling", "nade", "deep_nade"])
def test_a_run_on_cuda_opens_on_the_cpu(cli, bits, model):
    cli(f"train {bits} {QUICK} model={model} device=cuda").ok()
    nll = -made_bench.load(run_folders()[0]).log_prob(np.load("bits.npz")["test"]).mean()
    assert results_in()[0]["test_nll"] == pytest.approx(nll, abs=1e-3)
