"""A progress bar on a terminal, and plain lines in a log."""

import sys
import time
from types import TracebackType
from typing import Self

from tqdm import tqdm

SECONDS_PER_LINE = 10.0


class Progress:
    def __init__(
        self, label: str, done: int, total: int | None, offset: float, *, bar: bool
    ) -> None:
        self.offset = offset  # from the loss of standardised rows to that in their own units
        self.label, self.printed_at = label, -SECONDS_PER_LINE
        shown = bar and sys.stderr.isatty()
        self.bar = tqdm(
            desc=label, initial=done, total=total, unit=" epochs", leave=False, disable=not shown
        )
        if done:
            tqdm.write(f"{label}: resuming after epoch {done}", file=sys.stderr)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: type[BaseException] | BaseException | TracebackType | None) -> None:
        self.bar.close()

    def update(self, epoch: int, train_loss: float, valid_loss: float, best: float) -> None:
        train_loss, valid_loss, best = (x + self.offset for x in (train_loss, valid_loss, best))
        losses = f"train {train_loss:.3f}, valid {valid_loss:.3f}, best {best:.3f}"
        if not self.bar.disable:
            self.bar.set_postfix_str(losses, refresh=False)
            self.bar.update()
        elif time.monotonic() - self.printed_at >= SECONDS_PER_LINE:
            self.printed_at = time.monotonic()
            print(f"{self.label}: epoch {epoch}, {losses}", file=sys.stderr, flush=True)
