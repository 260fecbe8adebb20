"""The training rows that samples are closest to, which shows whether a model copies them."""

import numpy as np
import torch

from made_bench.data.encoding import Array
from made_bench.data.splits import Data
from made_bench.tabular.codec import decode

ROWS_AT_ONCE = 8192


def nearest_rows(samples: Array, data: Data) -> Array:
    """By Euclidean distance in the data's own units. A missing cell counts as zero."""

    def closest(candidates: Array) -> Array:
        distances = torch.cdist(*(torch.tensor(np.nan_to_num(x)) for x in (samples, candidates)))
        chosen: Array = candidates[distances.argmin(1).numpy()]
        return chosen

    def decoded(x: Array) -> Array:
        columns = map(decode, data.encoding.columns, np.nan_to_num(x).T)
        return np.where(np.isnan(x), np.nan, np.stack(list(columns), axis=1).astype(float))

    chunks = np.split(data.train, range(ROWS_AT_ONCE, len(data.train), ROWS_AT_ONCE))
    return closest(np.concatenate([closest(decoded(chunk)) for chunk in chunks]))
