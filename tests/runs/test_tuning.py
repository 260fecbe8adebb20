import math
from pathlib import Path

import numpy as np
import pytest
import torch

import made_bench
from made_bench.errors import Diverged
from made_bench.models.committee import Committee
from made_bench.runs import fitting, runner
from tests.helpers import (
    QUICK,
    all_rows,
    builder,
    correlated_bits,
    results_in,
    run_folders,
    save_splits,
    trained_state,
)

TUNED = f"model=made {QUICK} recipe=tuned"


def test_a_committee_keeps_the_contract():
    member = builder("made hidden=[9] centred=true")
    made_bench.check_contract(lambda domain: Committee([member(domain) for _ in range(3)]))


def test_members_are_each_trained_and_open_as_their_mixture(cli, bits):
    cli(f"train {bits} {TUNED} trials=0 trainer.members=3").ok()
    (folder,) = run_folders()
    trained, x = made_bench.load(folder), all_rows(6).float()
    members = trained.model.trained_apart()
    assert len({tuple(member.mask(0).ordering) for member in members}) == 3
    assert all(member.direct.weight.any() for member in members)  # they start at zero
    mixture = torch.stack([member.score(x).exp() for member in members]).mean(0)
    assert np.exp(trained.log_prob(x.numpy())) == pytest.approx(mixture.numpy(), rel=1e-4)


def test_members_resume_as_an_unbroken_run(cli, bits, monkeypatch):
    command = f"train {bits} {TUNED} trials=0 trainer.members=3 checkpoint_seconds=0"
    cli(f"{command} results_dir=unbroken").ok()
    real = fitting.train

    def interrupted(*args, label, **keys):
        if label.endswith("member 3"):
            raise KeyboardInterrupt
        return real(*args, label=label, **keys)

    with monkeypatch.context() as patch:
        patch.setattr(fitting, "train", interrupted)
        assert cli(command).code == 130
    assert "member 2: resuming" in cli(command).err
    assert trained_state("results") == trained_state("unbroken")
    assert not list(Path("results").rglob("checkpoint*"))


def test_trials_follow_validation_and_never_score_the_test_set(cli, bits, monkeypatch):
    real = runner.run

    def scripted(job, data, **keys):
        outcome, l1 = real(job, data, **keys), job.settings.optimizer.l1
        if l1 > 5:
            raise Diverged("NaN")
        natural = job.settings.model.arguments["ordering"] == "natural"
        loss = (
            9 + abs(math.log((l1 or 1e-3) / 0.6)) + abs(math.log(job.settings.optimizer.lr / 0.003))
        )
        return outcome._replace(result=outcome.result | {"valid_nll": loss - natural})

    monkeypatch.setattr(runner, "run", scripted)
    cli(f"train {bits} {TUNED} trials=9").ok()
    (result,), trials = results_in(), results_in("results/trials")
    assert [trial["test_nll"] for trial in trials] == [None] * 9
    assert result["settings"]["optimizer.l1"] == 0.75
    assert result["settings"]["optimizer.lr"] == 0.00333
    assert result["settings"]["model.ordering"] == "natural"


def test_seeds_share_their_trials_and_so_their_settings(cli, bits):
    cli(f"train -m {bits} {TUNED} trials=3 trainer.members=null seed=1,2").ok()
    assert len(results_in("results/trials")) == 3
    assert len({result["settings_hash"] for result in results_in()}) == 1


@pytest.mark.parametrize("words", ["trials=0", "trials=2 model.hidden=[32,32,32]"])
def test_the_penalty_leaves_a_small_table_its_dependencies(cli, words):
    save_splits("few.npz", correlated_bits(300, 6))
    cli(f"train dataset=file dataset.path=few.npz trainer.max_epochs=12 {words}").ok()
    assert results_in()[0]["valid_nll"] < 3  # independent columns score 4.16


def test_typed_keys_are_not_tuned(cli, bits):
    cli(f"train {bits} {TUNED} optimizer.l1=7").ok()
    assert {trial["settings"]["optimizer.l1"] for trial in results_in("results/trials")} == {7}


def test_the_winning_trial_of_one_model_is_not_trained_again(cli, bits):
    output = cli(f"train {bits} {QUICK} trials=2")
    assert output.err.count("epoch 1,") == 2
    (result,) = results_in()
    words = f"{QUICK} optimizer.lr={result['settings']['optimizer.lr']}"
    cli(f"train {bits} {words} trials=0 results_dir=plain").ok()
    assert trained_state("results") == trained_state("plain")


def test_order_agnostic_models_refuse_members(cli, bits):
    assert "model.orderings" in cli(f"train {bits} trainer.members=2").refusal()


def test_trials_need_a_key_to_choose(cli, bits):
    assert "nothing to choose" in cli(f"train {bits} model=chow_liu trials=2").refusal()
