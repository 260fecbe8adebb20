"""From a data set's config to its splits."""

import math
from dataclasses import replace

from made_bench.config.schema import DatasetConfig, Environment
from made_bench.data import formats
from made_bench.data.image_store import ImageStore
from made_bench.data.patches import patch_data
from made_bench.data.splits import Data, cut_fold, fingerprint, prepare
from made_bench.data.store import Store
from made_bench.errors import UserError


def load_data(dataset: DatasetConfig, environment: Environment) -> Data:
    if dataset.format == "digits":
        return prepare(formats.read_digits(), dataset.image, note="", published=False)
    if dataset.format == "file":
        from made_bench.tabular.loading import load_tables  # pandas is slow to import

        return load_tables(dataset)
    if dataset.format == "patches":
        train, test = ImageStore(dataset, environment).read_images()
        usual = (dataset.shape or [])[:3]
        counts = dataset.patches or usual
        return replace(patch_data(train, test, counts), published=counts == usual)

    arrays, note = Store(dataset, environment).read()
    shape = [*map(len, arrays), arrays[0].shape[1]]
    published = shape == dataset.shape and dataset.fingerprint in (None, fingerprint(arrays))
    if dataset.shape and not published:
        note = f"These are not the published rows of {dataset.name}. {note}".strip()
    if dataset.fold is not None:
        arrays = cut_fold(arrays[0], dataset.fold)
    if len({(x.shape[1], x.dtype) for x in arrays}) > 1 or len(arrays[2]) < 2:
        raise UserError(f"the splits of {dataset.name} do not fit together: delete its file")
    image = dataset.image if math.prod(dataset.image or [0]) == shape[-1] else None
    return prepare(arrays, image, note=note, published=published)
