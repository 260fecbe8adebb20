"""Each row's log-probability, and what helps to read it."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import torch

from made_bench.data.encoding import Array
from made_bench.data.splits import packed
from made_bench.inference.fitted import Fitted
from made_bench.models.base import CHUNK_ROWS
from made_bench.tabular.codec import Encoder, find_column
from made_bench.tabular.sources import Source

PEERS = 100  # held-out rows that are scored again for each pattern of missing cells
PATTERNS_AT_ONCE = 256
PATTERNS_KEPT = 20_000
OUTPUTS = ("log_prob", "observed", "percentile", "most_surprising")


class Scorer:
    def __init__(self, fitted: Fitted) -> None:
        self.fitted, self.encoding = fitted, fitted.encoding
        self.rows = self.incomplete = 0
        self.unseen: Counter[str] = Counter()  # cells, by column
        self._peers: dict[bytes, Array] = {}  # sorted scores, by pattern

    def frames(self, source: Source, *, brief: bool) -> Iterator[pd.DataFrame]:
        """The source's identifiers, then `OUTPUTS`; if `brief`, the first two of them."""
        encoder = Encoder(self.encoding, source)
        found = (find_column(name, encoder.names) for name in self.encoding.identifiers)
        carried = [position for position in found if position is not None]
        names = [encoder.names[position] for position in carried]
        names = [f"input_{name}" if name in OUTPUTS else name for name in names]
        for frame, x in self.fitted.encoded(encoder, encoder.frames(carried)):
            yield frame[carried].set_axis(names, axis=1).assign(**self._score(x, brief))

    def _score(self, x: Array, brief: bool) -> dict[str, Any]:
        columns = self.encoding.columns
        observed = np.full(len(x), len(columns))
        if x.dtype != np.uint8:
            observed -= np.isnan(x).sum(1)
            counts = self.encoding.unseen(x).sum(0).tolist()
            self.unseen += Counter({c.name: n for c, n in zip(columns, counts, strict=True)})
        self.rows += len(x)
        self.incomplete += int((observed < len(columns)).sum())
        if brief:
            return {"log_prob": self.log_prob(x), "observed": observed}
        log_prob, cells = self._by_cell(x)
        percentile = self._percentile(x, log_prob, observed)
        scores: dict[str, Any] = {
            "log_prob": log_prob,
            "observed": observed,
            "percentile": percentile,
        }
        if cells is None:
            return scores
        cells -= self._usual_cells
        if x.dtype != np.uint8:
            cells[np.isnan(x)] = np.inf
        worst = np.where(observed > 0, cells.argmin(1), -1)
        names = pd.Index([column.name for column in columns])
        return scores | {"most_surprising": pd.Categorical.from_codes(worst, names)}

    def log_prob(self, x: Array) -> Array:
        """In the table's own units. A blank row has probability one."""
        model = self.fitted.model
        rows = torch.from_numpy(self._takeable(x)).to(model.like.device)
        return self._in_own_units(x, model.score(rows).numpy(force=True))[0]

    def _takeable(self, x: Array) -> Array:
        return x if x.dtype == np.uint8 or self.fitted.model.order_agnostic else np.nan_to_num(x)

    def _in_own_units(self, x: Array, log_prob: Array) -> tuple[Array, Array | None]:
        if x.dtype == np.uint8:
            return log_prob, None
        factors = self.encoding.log_factors(x)
        return np.where(np.isnan(x).all(1), 0.0, log_prob + factors.sum(1)), factors

    @torch.no_grad()
    def _by_cell(self, x: Array) -> tuple[Array, Array | None]:
        chunks = np.split(self._takeable(x), range(CHUNK_ROWS, len(x), CHUNK_ROWS))
        scored = [self.fitted.model.log_prob_by_cell(self.fitted.tensor(rows)) for rows in chunks]
        log_prob = torch.cat([total for total, _ in scored]).double().numpy(force=True)
        log_prob, factors = self._in_own_units(x, log_prob)
        if not (parts := [cells for _, cells in scored if cells is not None]):
            return log_prob, None
        cells = torch.cat(parts).numpy(force=True)
        return log_prob, cells if factors is None else cells + factors

    @cached_property
    def _held_out(self) -> Array:
        """With their own missing cells drawn, so that any set of cells can be hidden."""
        rows = self.fitted.folder.read_held_out()
        if not np.isnan(rows).any():
            return rows
        filled = self.fitted.model.complete(self.fitted.tensor(rows), self.fitted.generator(0))
        return filled.numpy(force=True)

    @cached_property
    def _usual_cells(self) -> Array:
        """A cell is surprising by how far its log-probability falls below this."""
        cells = self._by_cell(self._held_out)[1]
        assert cells is not None
        usual: Array = np.median(cells, axis=0)
        return usual

    @cached_property
    def _complete_peers(self) -> Array:
        return np.sort(self.log_prob(self._held_out))

    def _percentile(self, x: Array, log_prob: Array, observed: Array) -> Array:
        """The share of held-out rows that score lower with the same cells hidden."""
        percentile = np.where(observed > 0, _rank(self._complete_peers, log_prob), np.nan)
        rows = np.flatnonzero((observed > 0) & (observed < x.shape[1]))
        if not len(rows):
            return percentile
        hidden = np.isnan(x[rows])
        patterns, first, which = np.unique(packed(hidden), return_index=True, return_inverse=True)
        if len(self._peers) > PATTERNS_KEPT:
            self._peers.clear()
        keys, peers = patterns.tolist(), self._held_out[:PEERS]
        new = [index for index, key in enumerate(keys) if key not in self._peers]
        for start in range(0, len(new), PATTERNS_AT_ONCE):
            batch = new[start : start + PATTERNS_AT_ONCE]
            masked = np.where(hidden[first[batch], None], np.float32("nan"), peers)
            scores = self.log_prob(np.concatenate(masked)).reshape(len(batch), -1)
            self._peers.update(zip((keys[i] for i in batch), np.sort(scores), strict=True))
        members = np.split(rows[which.argsort(kind="stable")], np.bincount(which).cumsum()[:-1])
        for key, alike in zip(keys, members, strict=True):
            percentile[alike] = _rank(self._peers[key], log_prob[alike])
        return percentile


def _rank(ascending: Array, scores: Array) -> Array:
    """As a percentage. Scores that differ by rounding alone are ties, and count half."""
    below = ascending.searchsorted(scores - 1e-4) + ascending.searchsorted(scores + 1e-4)
    percentage: Array = (50 * below / len(ascending)).round(1)
    return percentage
