"""The machine that a run uses, and the record of it and of the code."""

import json
import platform
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import llvmlite.binding
import torch

from made_bench.errors import UserError


def choose_device(name: str) -> torch.device:
    if not re.fullmatch(r"auto|cpu|cuda(:(0|[1-9]\d?))?", name):
        raise UserError(f"unknown device '{name}'. Valid: auto, cpu, cuda, cuda:N")
    device = torch.device(
        ("cuda" if torch.cuda.is_available() else "cpu") if name == "auto" else name
    )
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        found = torch.cuda.device_count()
        raise UserError(f"device={name}, but torch finds {found} CUDA devices: use device=cpu")
    return device


@contextmanager
def isolated(device: torch.device, threads: int | None = None) -> Iterator[None]:
    """Leave torch's thread count and random state as they were, so no job affects the next."""
    previous = torch.get_num_threads()
    torch.set_num_threads(threads or previous)
    try:
        with torch.random.fork_rng([device] if device.type == "cuda" else []):
            yield
    finally:
        torch.set_num_threads(previous)


def provenance(device: torch.device) -> dict[str, Any]:
    processor = f"{platform.machine()} {llvmlite.binding.get_host_cpu_name()}"
    name = torch.cuda.get_device_name(device) if device.type == "cuda" else processor
    return {
        "commit": _commit(),
        "versions": _versions(),
        "hardware": {"device": name, "threads": torch.get_num_threads()},
    }


@cache
def _versions() -> dict[str, str]:
    packages = {name: metadata.version(name) for name in ("made-bench", "torch", "numba", "numpy")}
    return packages | {"python": platform.python_version()}


@cache
def _commit() -> str | None:
    """Of the checkout or of the git URL that this code came from; a plain wheel has none."""
    root = Path(__file__).resolve().parents[2]
    if not (root / ".git").exists():
        origin = json.loads(
            metadata.distribution("made-bench").read_text("direct_url.json") or "{}"
        )
        commit: str | None = origin.get("vcs_info", {}).get("commit_id")
        return commit

    def git(*arguments: str) -> str:
        command = ["git", "--no-optional-locks", "-C", str(root), *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()

    try:
        edited = git("status", "--porcelain", "made_bench", "configs")
        return git("rev-parse", "HEAD") + ("-dirty" if edited else "")
    except OSError, subprocess.CalledProcessError:
        return None
