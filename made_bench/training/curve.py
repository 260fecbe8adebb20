"""The learning curve. It imports no torch, since the report reads it too."""

from typing import NamedTuple


class Epoch(NamedTuple):
    stage: int
    epoch: int  # from 1 in each stage
    train_loss: float
    valid_loss: float
    seconds: float
