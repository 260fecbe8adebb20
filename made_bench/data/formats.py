"""Reading arrays from users' files, from upstream files and from the cache."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import distribution
from pathlib import Path

import h5py
import numpy as np

from made_bench.config.schema import DatasetConfig
from made_bench.data.encoding import Array
from made_bench.data.splits import SPLITS
from made_bench.errors import UserError
from made_bench.files import write_atomically

ARCHIVES = (".npz", ".h5", ".hdf5")
CACHE_FORMAT = 1
SHUFFLE_SEED = 0  # for the sets that come with no published split


@contextmanager
def reading(path: Path) -> Iterator[None]:
    path.open("rb").close()  # so that a missing or forbidden file is reported as that
    try:
        yield
    except UserError, MemoryError:
        raise
    except Exception as error:  # the readers raise a dozen kinds on damaged files
        raise UserError(f"{path} is damaged, or is no {path.suffix} file: {error}") from None


def _require(path: Path, keys: Sequence[str], found: Sequence[str]) -> None:
    if missing := [key for key in keys if key not in found]:
        has = ", ".join(found) or "none"
        raise UserError(f"{path} has no array named {', '.join(missing)}. It has: {has}")


def array_names(path: Path) -> list[str]:
    with reading(path), path.open("rb") as stream:
        if path.suffix.lower() == ".npz":
            return list(np.lib.npyio.NpzFile(stream).files)
        with h5py.File(stream, "r") as file:
            names: list[str] = []
            file.visit(names.append)
            return [name for name in names if isinstance(file[name], h5py.Dataset)]


def read_arrays(path: Path, keys: Sequence[str]) -> tuple[list[Array], str]:
    """The named arrays of an .npz or HDF5 file, and the file's note."""
    with reading(path):
        if path.suffix.lower() == ".npz":
            with warnings.catch_warnings(), path.open("rb") as stream:
                warnings.filterwarnings("ignore", "Reading `.npy` or `.npz` file required")
                archive = np.lib.npyio.NpzFile(stream)
                _require(path, keys, archive.files)
                return [archive[key] for key in keys], ""
        with h5py.File(path, "r", locking=False) as file:
            if file.attrs.get("made_bench_format", CACHE_FORMAT) > CACHE_FORMAT:
                raise UserError(f"{path} was written by a newer made-bench: upgrade to read it")
            _require(path, [key for key in keys if key not in file], list(file))
            if groups := [key for key in keys if not isinstance(file[key], h5py.Dataset)]:
                raise UserError(f"{path}: {groups[0]} is a group, not an array")
            note = file.attrs.get("note", "")
            note = note.decode() if isinstance(note, bytes) else str(note)
            return [np.asarray(file[key]) for key in keys], note


def write_cache(path: Path, keys: Sequence[str], arrays: list[Array]) -> None:
    buffer = io.BytesIO()
    with h5py.File(buffer, "w") as file:
        file.attrs["made_bench_format"] = CACHE_FORMAT
        for key, array in zip(keys, arrays, strict=True):
            file.create_dataset(key, data=array, compression="gzip", fletcher32=True)
    write_atomically(path, buffer.getvalue())


def read_upstream(dataset: DatasetConfig, paths: list[Path]) -> list[Array]:
    """Three splits, or for a ten-fold set all its rows, shuffled. The files have been checked."""
    if dataset.format == "npz":
        return read_arrays(paths[0], [f"{split}_data" for split in SPLITS])[0]
    if dataset.format == "hdf5":
        return read_arrays(paths[0], ["all/data"])[0]  # in the order of the authors' folds
    from pandas import read_csv  # slow to import, and needed only here

    if dataset.format == "text":
        return [
            read_csv(path, sep=dataset.sep, header=None, dtype=np.uint8).to_numpy()
            for path in paths
        ]
    table = read_csv(paths[0], sep=dataset.sep, usecols=dataset.columns)
    return [_shuffle(table.to_numpy())]


def read_digits() -> list[Array]:
    """scikit-learn's 8 x 8 digits, of grey levels 0 to 16, cut at 8."""
    # From its file, since importing scikit-learn would be a third of a short run's time.
    path = distribution("scikit-learn").locate_file("sklearn/datasets/data/digits.csv.gz")
    pixels = np.loadtxt(str(path), delimiter=",")[:, :-1]
    return np.split(_shuffle(pixels >= 8).view(np.uint8), [-600, -300])


def _shuffle(rows: Array) -> Array:
    return rows[np.random.RandomState(SHUFFLE_SEED).permutation(len(rows))]
