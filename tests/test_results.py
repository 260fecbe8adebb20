"""The committed tables, rows, trials and presets agree with each other and with the code."""

import json
import math
import shutil
from collections import defaultdict
from pathlib import Path

import pytest
import yaml

from made_bench.config.catalogue import CONFIGS, choices
from made_bench.config.recipes import default_settings
from made_bench.report.published import paper_tables
from made_bench.runs.jobs import Planner, settings_hash
from scripts import publish, verify
from tests.helpers import ROOT, results_in


@pytest.fixture
def in_checkout(monkeypatch):
    monkeypatch.chdir(ROOT)


def test_the_committed_rows_alone_rebuild_the_committed_tables(cli):
    shutil.copytree(ROOT / "results/rows", "results/rows")
    assert not cli("tables").err
    built = sorted(Path("results/tables").iterdir())
    built = [path for path in built if path.name != "other_runs.csv"]
    assert len(built) == 3 * len(paper_tables()) + 1
    for path in built:
        assert path.read_bytes() == (ROOT / path).read_bytes(), path


@pytest.mark.usefixtures("in_checkout")
@pytest.mark.parametrize(("recipe", "section"), publish.PRESETS.items())
def test_presets_are_the_winners_of_the_committed_trials(recipe, section):
    presets = {
        path.stem: yaml.safe_load(path.read_text()) for path in CONFIGS.glob(f"preset/{recipe}/*")
    }
    assert presets == publish.winners(publish.read_trials(section))


@pytest.mark.parametrize("dataset", ["adult", "mnist", "red_wine", "bsds300"])
def test_the_short_recipe_never_has_more_epochs_than_the_papers(dataset):
    for model in choices("model"):
        short, paper = (
            default_settings(recipe, model, dataset)["trainer.max_epochs"] or math.inf
            for recipe in ("short", "paper")
        )
        assert short <= paper, model


def test_winners_are_chosen_on_the_mean_over_seeds():
    trials = [
        {"model": "nade", "dataset": "dna", "settings": f"optimizer.lr={rate}", "valid_nll": nll}
        for rate, nll in [(1, "1"), (1, "9"), (2, "4"), (2, "4"), (3, "0")]
    ]
    assert publish.winners(trials) == {"nade": {"dna": {"optimizer.lr": 2}}}


@pytest.mark.usefixtures("in_checkout")
def test_each_committed_cell_has_three_seeds_and_a_search_behind_it():
    seeds, points = defaultdict(list), defaultdict(set)
    for row in publish.read_rows():
        seeds[row["model"], row["dataset"]].append(row["seed"])
    for trial in publish.read_trials():
        points[trial["model"], trial["dataset"]].add(trial["settings"])
    assert list(seeds.values()) == [[0, 1, 2]] * 49
    assert all(len(points[cell]) >= (4 if cell[0] == "chow_liu" else 8) for cell in seeds)


@pytest.mark.real_data
@pytest.mark.usefixtures("in_checkout")
def test_the_plain_command_gives_each_committed_rows_settings():
    planner, rows = Planner(None), publish.read_rows() + publish.read_rows("tuned")
    for row in sorted(rows, key=lambda row: row["dataset"]):
        if row["seed"] == 0:
            job = planner.plan({key: row[key] for key in ("model", "dataset", "recipe")})
            assert settings_hash(job.settings) == row["settings_hash"], row["run"]


@pytest.mark.real_data
@pytest.mark.usefixtures("in_checkout")
def test_quick_cells_retrain_to_their_committed_figures():
    assert verify.verify(["chow_liu/adult", "fvsbn/dna", "nade/mushrooms"])


@pytest.mark.real_data
def test_a_sweep_on_real_data_fills_its_cells_and_no_others(cli):
    cli("train -m model=made,chow_liu dataset=adult,dna threads=1").ok()
    cli("tables").ok()
    made_on_adult = next(r for r in results_in() if (r["model"], r["dataset"]) == ("made", "adult"))
    assert made_on_adult["test_nll"] == pytest.approx(13.12, abs=0.05)
    lines = Path("results/tables/nade_table2.csv").read_text().splitlines()
    assert "Chow-Liu,-18.51,,-87.72,,,,," in lines
    assert "NADE,,,,,,,," in lines


@pytest.mark.real_data
def test_rnade_beats_a_gaussian_on_red_wine(cli):
    cli("train -m model=gaussian,rnade dataset=red_wine threads=1").ok()
    gaussian, rnade = (result["test_nll"] for result in results_in())
    assert rnade < gaussian - 2.5


@pytest.mark.real_data
@pytest.mark.parametrize(
    ("name", "published"), [("red_wine", 13.18), ("white_wine", 13.20), ("parkinsons", 10.85)]
)
def test_a_gaussian_over_the_ten_folds_gives_the_published_figure(cli, name, published):
    cli(f"folds model=gaussian dataset={name}").ok()
    (row,) = Path("results/folds").iterdir()
    assert json.loads(row.read_text())["test_nll"] == pytest.approx(published, abs=0.06)
