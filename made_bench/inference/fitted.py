"""A run's model, with the encoding that it was trained under."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from made_bench.config.overrides import Overrides
from made_bench.data.encoding import Array, Encoding
from made_bench.errors import UserError
from made_bench.models.base import Model
from made_bench.runs.folder import RunFolder
from made_bench.runs.weights import open_model, scored_model
from made_bench.tabular.codec import Encoder

ROWS_AT_ONCE = 2048  # when sampling or imputing


@dataclass(frozen=True)
class Fitted:
    model: Model
    encoding: Encoding
    folder: RunFolder

    @classmethod
    def open(cls, run: Path, typed: Overrides, config_dir: Path | None = None) -> Fitted:
        folder = RunFolder(run)
        model = open_model(scored_model(folder, typed, config_dir), folder)
        return cls(model, folder.read_encoding(), folder)

    def tensor(self, x: Array) -> Tensor:
        return torch.from_numpy(x).to(self.model.like)

    def generator(self, seed: int | None) -> torch.Generator:
        if seed is not None:
            require_whole("seed", seed, 0, 2**32 - 1)
        generator = torch.Generator(self.model.like.device)
        return generator.manual_seed(generator.seed() if seed is None else int(seed))

    def require_order_agnostic(self, action: str) -> None:
        if not self.model.order_agnostic:
            raise UserError(f"a fixed-order model cannot {action}: train with model=deep_nade")

    def encoded(
        self, encoder: Encoder, frames: Iterator[pd.DataFrame]
    ) -> Iterator[tuple[pd.DataFrame, Array]]:
        """Each frame with its rows. If the model cannot take a row, all such are counted."""
        for frame in frames:
            x = encoder(frame)
            if not self.model.order_agnostic and (count := _incomplete(x)):
                self.model.require_complete(count + sum(_incomplete(encoder(f)) for f in frames))
            yield frame, x


def require_whole(name: str, value: object, least: int, most: int) -> None:
    if not isinstance(value, int | np.integer) or not least <= value <= most:
        raise UserError(f"{name} must be a whole number from {least} to {most:,}, not {value}")


def _incomplete(x: Array) -> int:
    """Blank rows aside, which every model can score."""
    if x.dtype == np.uint8:
        return 0
    missing = np.isnan(x)
    return int((missing.any(1) & ~missing.all(1)).sum())
