"""From a data set's config to its splits."""

from pathlib import Path

from made_bench.config.schema import DatasetConfig, Environment
from made_bench.data import formats
from made_bench.data.splits import SPLITS, Data, cut_fold, fingerprint, prepare
from made_bench.data.store import Store
from made_bench.errors import UserError


def load_data(dataset: DatasetConfig, environment: Environment) -> Data:
    if dataset.format == "digits":
        return prepare(formats.read_digits(), dataset.name, note="", published=False)
    if dataset.format == "file":
        if not dataset.path:
            raise UserError(
                "dataset=file needs dataset.path: an .npz or .h5 with train, valid, test"
            )
        arrays, note = formats.read_arrays(Path(dataset.path), SPLITS)
        return prepare(arrays, dataset.path, note=note, published=False)

    arrays, note = Store(dataset, environment).read()
    shape = [*map(len, arrays), arrays[0].shape[1]]
    published = shape == dataset.shape and dataset.fingerprint in (None, fingerprint(arrays))
    if dataset.shape and not published:
        note = f"These are not the published rows of {dataset.name}. {note}".strip()
    if dataset.fold is not None:
        arrays = cut_fold(arrays[0], dataset.fold)
    ten_fold = dataset.fold is not None
    return prepare(arrays, dataset.name, note=note, published=published, paper_scaling=ten_fold)
