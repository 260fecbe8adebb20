"""ConvNADE as pixels are revealed, at about a third of the cost of a pass for each.

A pixel changes only a window of each valid layer's maps. The full layers mirror those, so its
logit depends on only the same windows of theirs.
"""

from collections.abc import Sequence
from types import EllipsisType

import torch
from torch import Tensor, nn

Window = tuple[EllipsisType, slice, slice]


class Windows:
    """A `Walk`. `valid` and `full` both start at the image's end; `inputs` is (B, C, H, W)."""

    def __init__(
        self, valid: nn.ModuleList, full: nn.ModuleList, dense: nn.Module | None, inputs: Tensor
    ) -> None:
        self.valid, self.full, self.dense, self.inputs = valid, full, dense, inputs
        self._pass_down()

    def _pass_down(self) -> None:
        self.maps = [self.inputs]
        for layer in self.valid:
            self.maps.append(layer(channels_last(self.maps[-1])).relu_())

    def _windows(self, dim: int) -> list[Window]:
        """What the pixel reaches, in the image and then in each layer."""
        (height, width), windows = self.inputs.shape[2:], []
        row, column = divmod(dim, width)
        for maps in self.maps:
            top, left = max(0, row - height + maps.shape[2]), max(0, column - width + maps.shape[3])
            windows.append((..., slice(top, row + 1), slice(left, column + 1)))
        return windows

    def by_dim(self, per_input: Tensor) -> Sequence[Tensor]:
        return per_input.reshape(self.inputs.shape[1], -1, per_input.shape[1]).unbind(1)

    def outputs(self, dim: int) -> Tensor:
        windows = self._windows(dim)
        h = self.maps[-1][windows[-1]]
        for level in reversed(range(len(self.full))):
            (_, *wanted), (_, *given) = windows[level : level + 2]
            rows, columns = (
                slice(want.start - have.start, want.stop - have.start)
                for want, have in zip(wanted, given, strict=True)
            )
            h = self.full[level](channels_last(h))[..., rows, columns]
            h = h.relu() if level else h.flatten(1).clone()
        return h + self.dense(self.inputs.flatten(1))[:, dim, None] if self.dense else h

    def reveal(self, dim: int, inputs: Tensor) -> None:
        self.inputs.flatten(2)[:, :, dim] += inputs
        steps = zip(self.valid, self.maps, self.maps[1:], self._windows(dim)[1:], strict=False)
        for layer, below, above, (_, rows, columns) in steps:
            tall, wide = (below.shape[axis] - above.shape[axis] for axis in (2, 3))
            seen = below[..., rows.start : rows.stop + tall, columns.start : columns.stop + wide]
            above[..., rows, columns] = layer(channels_last(seen)).relu_()

    def reveal_together(self, inputs: Tensor) -> None:
        self.inputs += inputs.view_as(self.inputs)
        self._pass_down()


def channels_last(maps: Tensor) -> Tensor:
    """The layout in which convolutions are fastest."""
    return maps.contiguous(memory_format=torch.channels_last)
