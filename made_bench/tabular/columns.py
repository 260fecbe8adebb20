"""A column's labels, or its scale and grid, from the training rows alone."""

import math

import numpy as np

from made_bench.data.encoding import Array, Column, Label
from made_bench.tabular.cells import TRUTH, Cells, Key

FINEST_STEP = 1e-3  # of a column's scale, rounded down to a power of ten


def binary_column(name: str, cells: Cells, train: Array) -> Column:
    """Each label has its commonest spelling."""
    labels: dict[int, Label] = {}
    for place in np.argsort(-cells.counts(train), kind="stable"):
        labels.setdefault(TRUTH[cells.meanings[place]], cells.labels[place])
    alike = type(cells.labels[0])  # a constant column shows only one of them
    return Column(name, "binary", [labels.get(bit, alike(bit)) for bit in (0, 1)])


def categorical_column(name: str, cells: Cells, train: Array) -> Column:
    """The reserve is Good and Turing's estimate of the chance of a new category, smoothed."""
    counts = cells.counts(train)
    labels: dict[Key, Label] = {}
    totals: dict[Key, int] = {}
    for place in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]:
        labels.setdefault(key := cells.keys[place], cells.labels[place])
        totals[key] = totals.get(key, 0) + int(counts[place])
    ordered = [labels[key] for key in sorted(labels, key=lambda key: (isinstance(key, str), key))]
    singletons = list(totals.values()).count(1)
    return Column(name, "categorical", ordered, unseen=(singletons + 1) / (int(counts.sum()) + 2))


def real_column(name: str, cells: Cells, train: Array) -> Column:
    """The centre and the scale are medians, which no outlier moves."""
    values = cells.per_row(cells.numbers)[train]
    values = values[np.isfinite(values)]
    centre = float(np.quantile(values, 0.5, method="lower"))
    deviations = np.abs(values - centre)
    spread = np.median(deviations[deviations > 0]) if deviations.any() else abs(centre) or 1.0
    scale = _tidy(1.4826 * spread, 6)  # a Gaussian's standard deviation
    integer = bool((values == values.round()).all())
    grid, origin = _grid(values)
    step = max(grid, _power_of_ten(FINEST_STEP * scale), float(integer))
    origin = origin if step == grid else 0.0
    return Column(
        name,
        "real",
        shift=_tidy(origin + round((centre - origin) / step) * step, 15),
        scale=scale,
        step=step,
        integer=integer,
        non_negative=bool(values.min() >= 0),
    )


def _grid(values: Array) -> tuple[float, float]:
    """The usual distance from a value to the nearest other, and a point of that grid.

    It may be 0.1, or 25, or 1 / 255. If values lie on no such grid, it is rounded down. The
    commonest value has no say in it, since it may stand far from the rest, as zero does in a
    column of sums paid.
    """
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) == 1:
        return 0.0, 0.0
    gaps, commonest = np.r_[np.inf, np.diff(distinct), np.inf], distinct[counts.argmax()]
    counts[counts.argmax()] = 0
    nearest = np.minimum(gaps[:-1], gaps[1:]).repeat(counts)
    usual = float(np.quantile(nearest, 0.5, method="lower"))
    # Few digits first: subtraction leaves 0.0999999 for 0.1, the more so in float32.
    for gap in (_tidy(usual, 3), _tidy(usual, 10)):
        for origin in (0.0, _tidy(commonest, 15)):
            multiples = (distinct - origin) / gap
            if counts[np.abs(multiples - multiples.round()) < 5e-3].sum() >= 0.9 * counts.sum():
                return gap, origin
    return _power_of_ten(_tidy(usual, 3)), 0.0


def _power_of_ten(value: float) -> float:
    return float(f"1e{math.floor(math.log10(value))}")


def _tidy(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")
