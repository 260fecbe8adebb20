"""`fit`, and what the trained model does with DataFrames."""

import itertools

import numpy as np
import pandas as pd
import pytest
import torch
from hydra.core.global_hydra import GlobalHydra

import made_bench
from made_bench import UserError
from tests.helpers import clinic, run_folders

QUICK = {"hidden": [16], "max_epochs": 2}
NEW = clinic(200, seed=1)


def test_fit_is_the_command_and_leaves_no_state(cli):
    clinic().to_csv("clinic.csv", index=False)
    state = torch.get_rng_state()
    first = made_bench.fit(clinic(), results_dir="python", **QUICK)
    second = made_bench.fit("clinic.csv", "made", results_dir="python", **QUICK)
    assert not GlobalHydra.instance().is_initialized()
    assert torch.get_rng_state().equal(state)
    assert (first.result["model"], second.result["model"]) == ("deep_nade", "made")
    cli("train dataset=file dataset.path=clinic.csv model.hidden=[16] trainer.max_epochs=2").ok()
    np.testing.assert_array_equal(
        made_bench.load(*run_folders()).log_prob(NEW), first.log_prob(NEW)
    )


@pytest.mark.parametrize("model", ["deep_nade", "made", "nade"])
def test_rows_sum_to_one_in_the_tables_units_with_an_unseen_category(model):
    table = clinic()[["ward", "male", "visits"]].assign(visits=lambda t: 100 * t["visits"])
    rows = itertools.product([*set(table["ward"]), "Attic"], ["Yes", "No"], range(-400, 400))
    grid = pd.DataFrame(rows, columns=table.columns).assign(visits=lambda t: 100 * t["visits"])
    mass = 100 * np.exp(made_bench.fit(table, model, **QUICK).log_prob(grid))
    assert mass.sum() == pytest.approx(1, abs=1e-4)
    assert 1 / 300 < mass[grid["ward"] == "Attic"].sum() < 1 / 200  # one over the training rows


@pytest.mark.parametrize("model", ["deep_nade", "made", "nade"])
def test_awkward_columns_train_to_a_bounded_score(model):
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "heavy": random.standard_cauchy(300) ** 3,
            "tiny": 1e-12 * random.normal(size=300),
            "huge": 1e14 * random.lognormal(0, 3, 300),
            "mostly zero": random.exponential(size=300) * (random.random(300) < 0.2),
        }
    )
    fitted = made_bench.fit(table, model, hidden=[16], max_epochs=10, lr=0.03)
    steps = [column.step for column in fitted._fitted.encoding.columns]
    scores = fitted.log_prob(pd.concat([table, table.head(1) * 1e200]))
    assert np.isfinite(scores).all()
    assert scores.max() < -np.log(steps).sum()
    assert np.isfinite(fitted.sample(500, seed=0)).all(axis=None)


def test_a_fixed_order_model_counts_incomplete_rows_and_names_the_remedy():
    holes = NEW.assign(weight=NEW["weight"].mask(NEW.index < 7))
    with pytest.raises(UserError, match=r"7 row.*model=deep_nade"):
        made_bench.fit(holes, "made", **QUICK)
    fitted = made_bench.fit(NEW, "made", **QUICK)
    with pytest.raises(UserError, match=r"7 row.*model=deep_nade"):
        fitted.log_prob(holes)
    with pytest.raises(UserError, match="model=deep_nade"):
        fitted.impute(holes)
    with pytest.raises(UserError, match="model=deep_nade"):
        fitted.sample(1, given={"male": "Yes"})


def test_columns_are_matched_by_name(trained):
    shuffled = NEW.iloc[:, ::-1].rename(columns={"ward": " WARD"}).assign(other=1)
    np.testing.assert_array_equal(trained.log_prob(shuffled), trained.log_prob(NEW))
    np.testing.assert_array_equal(trained.log_prob(NEW.to_numpy()), trained.log_prob(NEW))
    with pytest.raises(UserError, match="no column 'visits'"):
        trained.log_prob(NEW.drop(columns="visits"))


def test_percentiles_do_not_depend_on_how_much_is_missing(trained):
    holes = NEW.assign(weight=np.nan, visits=NEW["visits"].mask(NEW.index < 100))
    whole, partial = trained.score(NEW), trained.score(holes)
    assert partial["log_prob"].min() > whole["log_prob"].median() - 3
    assert partial["observed"].tolist() == [2] * 100 + [3] * 100
    for scores in (whole, partial[:100], partial[100:]):
        assert scores["percentile"].mean() == pytest.approx(50, abs=10)


def test_a_planted_cell_is_found(trained):
    scores = trained.score(NEW.assign(visits=NEW["visits"].mask(NEW.index < 5, 90)))[:5]
    assert scores["id"].tolist() == NEW["id"][:5].tolist()
    assert (scores["percentile"] == 0).all()
    assert (scores["most_surprising"] == "visits").all()


def test_samples_have_the_tables_names_labels_and_types(trained):
    rows = trained.sample(500, seed=1)
    pd.testing.assert_frame_equal(rows, trained.sample(500, seed=1))
    pd.testing.assert_series_equal(rows.dtypes, NEW.dtypes.drop("id"))
    assert set(rows["ward"]) == set(NEW["ward"])
    assert rows["weight"].equals(rows["weight"].round(1))


def test_given_cells_inform_the_others(trained):
    rows = trained.sample(500, seed=0, given={"weight": 96.03})
    assert (rows["weight"] == 96.03).all()
    assert ((rows["ward"] == "West wing") & (rows["male"] == "Yes")).mean() > 0.6  # not 1 / 6
    with pytest.raises(UserError, match="Valid: East, None, West wing"):
        trained.sample(1, given={"ward": "Attic"})


@pytest.mark.parametrize(
    "typed",
    [lambda t: t, pd.DataFrame.convert_dtypes, lambda t: t.astype({"ward": "category"})],
    ids=["plain", "nullable", "category"],
)
def test_imputing_fills_what_is_missing_and_touches_nothing_else(trained, typed):
    hidden = pd.DataFrame({name: NEW.index % 5 == i for i, name in enumerate(NEW)})
    holes = typed(NEW.mask(hidden)).set_axis(NEW.index[::-1])
    before, filled = holes.copy(), trained.impute(holes)
    pd.testing.assert_frame_equal(holes, before)
    pd.testing.assert_frame_equal(filled.mask(holes.isna()), holes)
    assert filled.isna().sum().tolist() == [40, 0, 0, 0, 0]
    assert (filled["ward"].to_numpy() == NEW["ward"]).mean() > 0.98
    assert np.abs(filled["weight"].to_numpy() - NEW["weight"])[hidden["weight"]].mean() < 2


def test_an_empty_label_column_makes_a_classifier(trained):
    filled = trained.impute(NEW.assign(ward=np.nan), probabilities="ward")
    probabilities = filled[[f"p(ward={label})" for label in ("East", "None", "West wing")]]
    np.testing.assert_allclose(probabilities.sum(axis=1), 1, rtol=1e-5)
    assert probabilities.idxmax(axis=1).tolist() == [f"p(ward={w})" for w in filled["ward"]]
    assert (filled["ward"] == NEW["ward"]).mean() > 0.95


def test_draws_vary_only_the_missing_cells(trained):
    drawn = trained.impute(NEW[:2].assign(visits=np.nan), draws=50, seed=0)
    assert drawn["draw"].tolist() == [*range(1, 51)] * 2
    assert drawn.groupby("id")["weight"].nunique().tolist() == [1, 1]
    assert drawn["visits"].std() == pytest.approx(12**0.5, rel=0.4)


def test_filled_cells_are_of_their_columns_kind_and_grid():
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "price": (random.integers(1, 30, 100) + 0.99).round(2),
            "nanoseconds": pd.array(10**18 + random.integers(10**12, size=100)),
            "level": pd.array(random.integers(230, 256, 100), "UInt8"),
            "band": pd.cut(random.normal(size=100), 3),
            "tags": pd.Series([["a"], ["a", "b"]] * 50),
            "flag": random.choice(["yes", "no"], 100),
        }
    )
    fitted = made_bench.fit(table, real="nanoseconds", **QUICK)
    holes = table.assign(flag=pd.array(table["flag"] == "yes", "boolean"))
    holes.iloc[0] = None
    filled = fitted.impute(holes, draws=50, seed=0)
    assert filled.loc[1, "nanoseconds"].tolist() == [table["nanoseconds"][1]] * 50
    assert filled["level"].max() > 255
    assert set(filled["price"].mod(1).round(2)) <= {0.99, 0}  # a negative draw becomes zero
    assert filled.dtypes[["band", "flag"]].equals(holes.dtypes[["band", "flag"]])
    assert filled["tags"].iloc[0] in (["a"], ["a", "b"])


def test_arrays_give_arrays():
    x = np.random.default_rng(0).normal(size=(100, 3)).cumsum(1)
    fitted, holes = made_bench.fit(x, **QUICK), np.where(np.eye(100, 3), np.nan, x)
    filled = fitted.impute(holes)
    assert fitted.sample(5).shape == (5, 3)
    assert np.isfinite(filled).all()
    np.testing.assert_array_equal(filled[~np.isnan(holes)], x[~np.isnan(holes)])
