"""The state that an interrupted run resumes from."""

import io
import time
from pathlib import Path
from typing import Any

import torch

from made_bench.errors import UserError
from made_bench.files import write_atomically


class Checkpoint:
    """Saved by elapsed time, so that short epochs do not pay for it."""

    def __init__(self, path: Path, seconds: float) -> None:
        self.path, self.seconds = path, seconds
        self.saved_at = time.monotonic()

    def load(self) -> dict[str, Any] | None:
        if not self.path.exists():
            return None
        try:
            return dict(torch.load(self.path, map_location="cpu", weights_only=True))
        except Exception:  # a damaged archive fails in many ways
            raise UserError(f"{self.path} is damaged: delete it to train from the start") from None

    def is_due(self) -> bool:
        return time.monotonic() - self.saved_at >= self.seconds

    def save(self, **state: Any) -> None:
        buffer = io.BytesIO()
        torch.save(state, buffer)
        write_atomically(self.path, buffer.getvalue())
        self.saved_at = time.monotonic()
