"""A trained model in Python, on NumPy arrays in the data's own units."""

import os
from pathlib import Path

import numpy as np
import torch
from numpy.typing import ArrayLike

from made_bench.data.splits import Array, Scaling, check_array
from made_bench.errors import UserError
from made_bench.models.base import Model
from made_bench.runs.folder import RunFolder
from made_bench.runs.weights import open_model, stored_model

SAMPLE_ROWS = 4096  # drawn at once, so that memory grows only by the result


class Trained:
    def __init__(self, model: Model, scaling: Scaling | None) -> None:
        self.model, self.scaling = model, scaling

    def log_prob(self, x: ArrayLike) -> Array:
        """The exact log-probability, or log-density, of each row of `x`."""
        rows, dims = check_array(np.asarray(x), "x"), self.model.domain.dims
        if rows.shape[1] != dims:
            raise UserError(f"x has {rows.shape[1]} columns, and the model has {dims}")
        if self.scaling:
            rows = self.scaling.encode(rows)
        elif rows.dtype != np.uint8:
            raise UserError("the model is for binary data, and x has values other than 0 and 1")
        rows = np.require(rows, requirements="W")  # torch warns of a read-only array
        scores: Array = (
            self.model.score(torch.from_numpy(rows).to(self.model.like.device)).cpu().numpy()
        )
        return scores + (self.scaling.log_jacobian if self.scaling else 0.0)

    @torch.no_grad()
    def sample(self, n: int, seed: int | None = None) -> Array:
        """`n` rows: bytes for binary data. The same seed gives the same rows."""
        if n < 1:
            raise UserError(f"n must be at least 1, not {n}")
        generator = torch.Generator(self.model.like.device)
        generator.manual_seed(generator.seed() if seed is None else seed)
        x = np.empty((n, self.model.domain.dims), np.float64 if self.scaling else np.uint8)
        for part in np.split(x, range(SAMPLE_ROWS, n, SAMPLE_ROWS)):
            part[:] = self.model.sample(len(part), generator).cpu().numpy()
        return self.scaling.decode(x) if self.scaling else x


def load(run_dir: str | os.PathLike[str]) -> Trained:
    """Open a run's model on the CPU, with the scoring settings of its latest score."""
    folder = RunFolder(Path(run_dir))
    config = folder.read_config()
    settings = stored_model(config)
    if folder.result.exists():
        settings.arguments.update(folder.read_result()["scoring"])
    scaling = config["data"]["scaling"]
    return Trained(open_model(settings, config, folder), Scaling(**scaling) if scaling else None)
