"""Every row of the image tables runs from its own words, here narrowed and on a few rows."""

from pathlib import Path

import h5py
import pytest

from made_bench.config.overrides import as_words
from made_bench.report.published import paper_tables
from made_bench.runs.jobs import Planner
from tests.helpers import correlated_bits, results_in

ROWS = {
    as_words(row.words("mnist")): row
    for table in paper_tables()
    for row in (table.rows[:2] if table.name == "made_figure2" else table.rows)
    if row.model and table.datasets == ["mnist"]
}


@pytest.mark.parametrize("words", ROWS)
def test_a_row_trains_and_scores(cli, words):
    Path("data").mkdir()
    with h5py.File("data/mnist.h5", "w") as file:
        for split in ("train", "valid", "test"):
            file[split] = correlated_bits(4, 784)
    arguments = Planner(None).plan(ROWS[words].words("mnist")).settings.model.arguments
    small = {"hidden": [2] * len(arguments.get("hidden", [])), "valid_masks": 2}
    if arguments.get("orderings") != "estimate":
        small |= {"orderings": 1, "pretrain_epochs": 1}
    narrowed = {f"model.{key}": value for key, value in small.items() if key in arguments}
    short = "trainer.max_epochs=1 trainer.updates_per_epoch=1 trainer.batch_size=4"
    cli(f"train {words} {as_words(narrowed)} {short}").ok()
    assert 0 < results_in()[0]["test_nll"] < 784
