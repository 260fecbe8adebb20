"""Moving a model's small constant arrays, such as orderings, to where it computes."""

from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor


def on_device(values: NDArray[Any], like: Tensor) -> Tensor:
    """Real values take `like`'s precision too."""
    dtype = like.dtype if values.dtype.kind == "f" else None
    return torch.from_numpy(values).to(like.device, dtype, non_blocking=True)


def take(x: Tensor, columns: NDArray[Any]) -> Tensor:
    return x.index_select(1, on_device(columns, x))
