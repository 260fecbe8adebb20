"""Moving a model's small constant arrays, such as orderings, to where it computes."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor

Copies = dict[tuple[object, ...], Tensor]  # by content

_kept: ContextVar[Copies | None] = ContextVar("kept", default=None)


def on_device(values: NDArray[Any], like: Tensor) -> Tensor:
    """Real values take `like`'s precision too."""
    dtype = like.dtype if values.dtype.kind == "f" else None
    if (kept := _kept.get()) is None:
        return torch.from_numpy(values).to(like.device, dtype, non_blocking=True)
    key = values.tobytes(), values.dtype, values.shape, dtype
    if key not in kept:
        kept[key] = torch.from_numpy(values).to(like.device, dtype)
    return kept[key]


@contextmanager
def keeping(copies: Copies) -> Iterator[None]:
    """Within the block each array is moved once, and its copy lives as long as `copies`."""
    token = _kept.set(copies)
    try:
        yield
    finally:
        _kept.reset(token)


def take(x: Tensor, columns: NDArray[Any]) -> Tensor:
    return x.index_select(1, on_device(columns, x))
