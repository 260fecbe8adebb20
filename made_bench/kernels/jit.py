"""How kernels are compiled, cached and given threads."""

import hashlib
import os
import tempfile
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, cast

import numba
import numpy as np
import platformdirs
import torch
from numpy.typing import NDArray
from torch import Tensor

from made_bench.files import is_writable

Floats = NDArray[np.float32]
Indices = NDArray[np.int64]

# Waking a thread costs about as much as this many multiply-adds.
WORK_PER_THREAD = 500_000


@cache
def _cache_folder() -> str:
    """One folder per version of the kernels: Numba alone misses edits to a callee's file."""
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("made-bench"))
    if not is_writable(root):
        root = Path(_scratch().name)
    return str(root / "kernels" / hashlib.sha256(sources).hexdigest()[:12])


@cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="made-bench-")


def jit[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that only kernels call."""
    return cast(Function, numba.njit(error_model="numpy", no_cpython_wrapper=True)(function))


def inline[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function into its callers, so that its vectors stay in registers."""
    compiler = numba.njit(error_model="numpy", no_cpython_wrapper=True, forceinline=True)
    return cast(Function, compiler(function))


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile an entry point, whose `prange` loops run on several threads, and cache it on disk."""
    only_prange = dict.fromkeys(
        ("comprehension", "reduction", "inplace_binop", "setitem", "numpy", "stencil", "fusion"),
        False,
    )
    previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, _cache_folder()
    try:
        compiler = numba.njit(error_model="numpy", parallel=only_prange, cache=True)
        return cast(Function, compiler(function))
    finally:
        numba.config.CACHE_DIR = previous


def has_kernel(tensor: Tensor) -> bool:
    return tensor.is_cpu and tensor.dtype is torch.float32


def array(tensor: Tensor) -> Floats:
    """The tensor's memory as a C-ordered array."""
    return tensor.contiguous().numpy(force=True)


@cache
def _follow_torch() -> None:
    """Start Numba's pool, which shares OpenMP with torch and would reset its thread count."""
    threads = torch.get_num_threads()
    numba.get_num_threads()
    torch.set_num_threads(threads)


def workers(work: int) -> int:
    """How many of torch's threads a kernel of `work` multiply-adds can keep busy."""
    _follow_torch()
    threads = min(torch.get_num_threads(), numba.config.NUMBA_NUM_THREADS)
    _resize_pool(threads)
    return max(1, min(threads, work // WORK_PER_THREAD))


@lru_cache(maxsize=1)
def _resize_pool(threads: int) -> None:
    numba.set_num_threads(threads)
