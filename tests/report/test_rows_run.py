"""Every costly row of the tables runs from its own words, here narrowed and on a few rows."""

import math
from pathlib import Path

import numpy as np
import pytest

from made_bench.config.overrides import as_words
from made_bench.config.recipes import default_settings
from made_bench.data.formats import write_cache
from made_bench.report.published import paper_tables
from tests.helpers import correlated_bits, results_in, save_images, save_rows

ROWS = {
    as_words(row.words(table.datasets[0])): (row, table.datasets[0])
    for table in paper_tables()
    for row in (table.rows[:2] if table.name == "made_figure2" else table.rows)
    if row.model and table.datasets[0] in ("mnist", "red_wine", "bsds300")
}


@pytest.mark.parametrize("words", ROWS)
def test_a_row_trains_and_scores(cli, words):
    (row, dataset), stand_in = ROWS[words], []
    if dataset == "mnist":
        write_cache(Path("data/mnist.h5"), ["train", "valid", "test"], [correlated_bits(4, 64)] * 3)
        stand_in = ["dataset.image=[8,8]"]
    elif dataset == "red_wine":
        save_rows(dataset, np.random.default_rng(0).normal(size=(40, 3)))
    else:
        stand_in = [save_images(), "dataset.patches=[9,4,4]"]
    settings = default_settings("paper", row.model, dataset) | row.words(dataset)
    small = {"hidden": [2] * len(settings.get("model.hidden", [])), "valid_masks": 2}
    if settings.get("model.orderings") != "estimate":
        small |= {"orderings": 1, "pretrain_epochs": 1}
    narrowed = {f"model.{key}": value for key, value in small.items() if f"model.{key}" in settings}
    short = "trainer.max_epochs=1 trainer.updates_per_epoch=1 trainer.batch_size=4"
    cli(f"train {words} {as_words(narrowed)} {short}", *stand_in).ok()
    assert math.isfinite(nll := results_in()[0]["test_nll"])
    assert 0 < nll < 64 or dataset != "mnist"
