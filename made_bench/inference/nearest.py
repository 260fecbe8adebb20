"""The training rows that samples are closest to, which shows whether a model copies them."""

import numpy as np

from made_bench.data.encoding import Array
from made_bench.data.splits import Data
from made_bench.tabular.codec import decode

ROWS_AT_ONCE = 8192


def nearest_rows(samples: Array, data: Data) -> Array:
    """By Euclidean distance in the data's own units. A missing cell counts as zero."""
    from sklearn.metrics import pairwise_distances_argmin  # slow to import

    def closest(candidates: Array) -> Array:
        places = pairwise_distances_argmin(np.nan_to_num(samples), np.nan_to_num(candidates))
        chosen: Array = candidates[places]
        return chosen

    def decoded(x: Array) -> Array:
        columns = map(decode, data.encoding.columns, np.nan_to_num(x).T, strict=True)
        return np.where(np.isnan(x), np.nan, np.stack(list(columns), axis=1).astype(float))

    chunks = np.split(data.train, range(ROWS_AT_ONCE, len(data.train), ROWS_AT_ONCE))
    return closest(np.concatenate([closest(decoded(chunk)) for chunk in chunks]))
