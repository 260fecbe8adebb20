"""MADE and the NADE family: training, exact scoring, and the papers' tables."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from made_bench.errors import UserError

if TYPE_CHECKING:
    from made_bench.inference.trained import fit, load
    from made_bench.models.base import Domain, Model
    from made_bench.models.contract import check_contract

__all__ = ["Domain", "Model", "UserError", "check_contract", "fit", "load"]

# Imported on first use, so that `--help` and the report do not wait for torch.
_HOMES = {
    "Domain": "models.base",
    "Model": "models.base",
    "check_contract": "models.contract",
    "fit": "inference.trained",
    "load": "inference.trained",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'made_bench' has no attribute '{name}'")
    return getattr(import_module(f"made_bench.{_HOMES[name]}"), name)
