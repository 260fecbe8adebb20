import os

import h5py
import numpy as np
import pytest
from sklearn.datasets import load_digits

from made_bench import UserError
from made_bench.config.schema import DatasetConfig
from made_bench.data.formats import read_digits
from made_bench.data.loading import load_data
from made_bench.data.splits import cut_fold
from tests.helpers import correlated_bits

ROWS = correlated_bits(90, 4)
REALS = np.random.default_rng(0).normal(size=(90, 4))
SPLITS = dict(zip(("train", "valid", "test"), np.split(ROWS, 3), strict=True))


def save(path, **arrays):
    if path.lower().endswith(".npz"):
        with open(path, "wb") as file:
            np.savez_compressed(file, **arrays)
    else:
        with h5py.File(path, "w") as file:
            file.update(arrays)
    return path


def load(path):
    return load_data(DatasetConfig("file", "file", path=path), None)


@pytest.mark.parametrize("path", ["a.npz", "A.NPZ", "a.h5", "a.hdf5"])
@pytest.mark.parametrize("dtype", [bool, "int64", "float16", ">f8"])
def test_any_way_of_saving_bits_is_the_same_data(path, dtype):
    arrays = {name: np.asfortranarray(rows, dtype) for name, rows in SPLITS.items()}
    data = load(save(path, **arrays, labels=np.arange(3)))
    assert data.digest == load(save("clean.npz", **SPLITS)).digest
    assert data.train.dtype == np.uint8


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"valid": ROWS[:, :3]}, "valid has 3 columns"),
        ({"valid": ROWS[:0]}, r"valid has shape \(0, 4\)"),
        ({"train": ROWS[:, 0]}, "rows x columns"),
        ({"train": np.where(ROWS, np.inf, REALS)}, r"column '0' has 'inf' in row \d+"),
        ({"test": ROWS * 2}, "test: column '0' takes only 0 and 1, not '2'"),
        ({"train": ROWS.astype(object)}, "damaged"),  # a pickle, which is never run
    ],
)
def test_bad_arrays_are_named(change, cause):
    with pytest.raises(UserError, match=cause):
        load(save("a.npz", **SPLITS | change))


@pytest.mark.parametrize("path", ["a.npz", "a.h5"])
def test_missing_arrays_and_truncated_files_are_named(path):
    with pytest.raises(UserError, match=r"no array named valid, test\. It has: train, val"):
        load(save(path, train=ROWS, val=ROWS))
    os.truncate(save(path, **SPLITS), 300)
    with pytest.raises(UserError, match="is damaged"):
        load(path)


def test_digits_are_scikit_learns():
    ours = np.concatenate(read_digits())
    assert sorted(ours.tolist()) == sorted((load_digits().data >= 8).tolist())


def test_the_ten_folds_test_every_row_once_and_never_train_on_it():
    folds = [cut_fold(np.arange(1599), fold) for fold in range(10)]
    assert [len(test) for _, _, test in folds] == [159] * 9 + [168]
    assert np.array_equal(np.concatenate([test for _, _, test in folds]), np.arange(1599))
    assert all(np.array_equal(np.sort(np.concatenate(fold)), np.arange(1599)) for fold in folds)
