"""Patches of natural images, as Uria et al. (2013) prepare them from BSDS300."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from made_bench.data.encoding import Array, Column, Encoding
from made_bench.data.splits import Data, digest

SIDE = 8
DIMS = SIDE * SIDE - 1
VALID_SHARE = 0.1  # of the training images: 20 of 200
NOTE = "Our sample of patches is not the paper's."


@dataclass(frozen=True)
class Patches:
    """Draws from grey images, each as often as another."""

    images: list[Array]

    def __call__(self, count: int, seed: int) -> Array:
        """Pixels are dequantised into [0, 1) and lose their mean, which fixes the last one."""
        random = np.random.RandomState(seed)  # its stream never changes
        source = random.randint(len(self.images), size=count, dtype=np.int64)
        rows = np.empty((count, DIMS), np.float32)
        for number, image in enumerate(self.images):
            windows, places = sliding_window_view(image, (SIDE, SIDE)), source == number
            top, left = (
                random.randint(n, size=places.sum(), dtype="i8") for n in windows.shape[:2]
            )
            levels = windows[top, left].reshape(-1, SIDE * SIDE)
            pixels = (levels + random.random_sample(levels.shape)) / 256
            rows[places] = pixels[:, :DIMS] - pixels.mean(1, keepdims=True)
        return rows


def patch_data(train: list[Array], test: list[Array], counts: list[int]) -> Data:
    """Split by image. `counts` has the rows of each split; gradient training draws its own."""
    shuffled = [train[i] for i in np.random.RandomState(0).permutation(len(train))]
    held_out = max(1, round(VALID_SHARE * len(train)))
    sources = [Patches(shuffled[held_out:]), Patches(shuffled[:held_out]), Patches(test)]
    rows, valid, tested = map(Patches.__call__, sources, counts, range(3), strict=True)
    names = [str(dim) for dim in range(DIMS)]
    encoding = Encoding([Column(name, "real") for name in names], names, image=[SIDE, SIDE])
    identity = digest([*train, *test], repr(counts))
    return Data(
        rows, valid, tested, encoding, identity, NOTE, own_units=False, fresh_rows=sources[0]
    )


def whole_patches(rows: Array) -> Array:
    """With the last pixel, along the last axis."""
    return np.concatenate([rows, -rows.sum(-1, keepdims=True)], axis=-1)
