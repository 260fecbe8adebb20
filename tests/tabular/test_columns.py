"""What columns become, and how rows are split."""

import numpy as np
import pandas as pd
import pytest

from made_bench import UserError
from tests.helpers import clinic, load_table

N = 200
RANDOM = np.random.default_rng(0)
NOISE = RANDOM.normal(size=N)


def loaded(table, *words):
    pd.DataFrame(table).to_csv("table.csv", index=False)
    return load_table("table.csv", *words)


@pytest.mark.parametrize(
    ("name", "values", "fate"),
    [
        ("x", RANDOM.choice(["TRUE", "false"], N), "binary       x"),
        ("x", RANDOM.choice([0, 1, None], N), "binary       x"),
        ("x", RANDOM.choice(["y", "n", "f"], N), "categorical  x (3)"),
        ("x", RANDOM.choice(["10-19", "20-29"], N), "categorical  x (2)"),
        ("x", RANDOM.integers(1, 6, N), "categorical  x (5)"),
        ("x", [f"{n:03}" for n in np.arange(N) % 20], "categorical  x (20)"),
        ("x", RANDOM.integers(90, size=N), "real         noise, x"),
        ("x", RANDOM.permutation(N), "x (identifier)"),
        ("x", [f"N{n}" for n in np.arange(N) % 120], "x (identifier)"),
        ("caseID", RANDOM.integers(10**6, size=N), "caseID (identifier)"),
        ("paid", RANDOM.integers(10**6, size=N), "real         noise, paid"),
        ("x", [f"Seen by the nurse in room {n}." for n in range(N)], "x (free text)"),
        ("x", RANDOM.choice(["2007-11-11", "2008-01-02"], N), "x (date)"),
        ("x", RANDOM.choice(["1/2/07 10:00", "3 Mar 2008"], N), "x (date)"),
        ("x", RANDOM.choice(["01", "1", "001"], N), "categorical  x (3)"),
        ("x", 10**17 + RANDOM.integers(4, size=N), "categorical  x (4)"),
        ("x", [1] * N, "x (constant)"),
        ("x", [None] * N, "x (empty)"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_column_is_reported_with_what_it_became(name, values, fate):
    assert fate in "\n".join(loaded({"noise": NOISE, name: values}).report)


def test_the_lists_override_by_name_or_position():
    table = clinic().rename(columns={"visits": "Visits (n), é"})
    data = loaded(table, "dataset.categorical=['visits (n), é']", "dataset.drop=[2,weight]")
    assert [(c.name, c.kind) for c in data.encoding.columns] == [
        ("ward", "categorical"),
        ("Visits (n), é", "categorical"),
    ]
    with pytest.raises(UserError, match=r"no column 'wait'\. Valid: id, ward"):
        loaded(table, "dataset.drop=[wait]")
    with pytest.raises(UserError, match=r"column 'ward' has '.*' in row 1"):
        loaded(table, "dataset.real=ward")


def test_declared_labels_are_told_apart_as_typed():
    data = loaded({"x": RANDOM.choice(["3.1", "3.10"], N)}, "dataset.categorical=x")
    assert data.encoding.columns[0].labels == ["3.1", "3.10"]
    assert set(data.test[:, 0]) == {0, 1}


def test_a_matrix_of_bits_keeps_its_constant_columns():
    assert loaded({"a": [0] * N, "b": NOISE > 0}).train.shape[1] == 2


@pytest.mark.parametrize(
    ("values", "step"),
    [
        (NOISE.round(1), 0.1),
        (np.r_[NOISE.round(1)[4:], 0.06667, 0.55, 1.2333, 0.95], 0.1),
        (25 * RANDOM.integers(100, 200, N), 25),
        (RANDOM.integers(50, size=N) / 255, 1 / 255),
        (np.where(NOISE > 0.5, RANDOM.integers(5000, 5050, N), 0), 1),
        (np.where(NOISE > 1, 1 + 1e-9 * NOISE, 0), 1e-3),
    ],
)
def test_the_step_is_the_grid_of_the_values(values, step):
    column = loaded({"x": values, "noise": NOISE}).encoding.columns[0]
    assert (column.kind, column.step) == ("real", pytest.approx(step))


def test_held_out_rows_shape_nothing_of_the_encoding():
    table = clinic().assign(row=RANDOM.permutation(300) + 0.5)
    data = loaded(table)
    row = data.encoding.columns[-1]
    held_out = np.concatenate([data.valid, data.test])[:, -1] * row.scale + row.shift
    changed = table["row"].isin(held_out.round(1))
    assert changed.sum() == 60
    table.loc[changed, ["ward", "weight"]] = "Attic", -1e6
    assert loaded(table).encoding == data.encoding


def test_duplicates_stay_in_one_split():
    table = pd.concat([clinic(100)] * 3).assign(id=range(300))
    data = loaded(table)
    train, valid, test = ({row.tobytes() for row in x} for x in (data.train, data.valid, data.test))
    assert len(train | valid | test) == len(train) + len(valid) + len(test)
    assert len(data.train) + len(data.valid) + len(data.test) == 300
    assert 30 <= len(data.test) < 36
    assert loaded(table, "dataset.split_seed=1").digest != data.digest


def test_splits_may_be_files_with_their_columns_in_any_order():
    clinic(40, seed=1).iloc[:, ::-1].to_parquet("test.parquet")
    data = loaded(clinic(100), "dataset.test=test.parquet")
    assert [len(x) for x in (data.train, data.valid, data.test)] == [90, 10, 40]
    np.testing.assert_array_equal(data.test[:, 1], clinic(40, seed=1)["male"] == "Yes")
