"""The report's figures, as PNG."""

import io
import math
import statistics
import warnings
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from made_bench.report.cells import FilledTable, Group
from made_bench.report.published import paper_tables

MAX_PANELS, COLUMNS = 8, 4

matplotlib.rcParams.update({"font.size": 9, "text.parse_math": False})


def _colours(models: Iterable[str]) -> dict[str, str]:
    """Each of our models has the same colour in every figure."""
    ours = [row.model for table in paper_tables() for row in table.rows if row.model]
    return {model: f"C{index}" for index, model in enumerate(dict.fromkeys([*ours, *models]))}


def _png(figure: Figure) -> bytes:
    file = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # in a user's name for their data
        figure.savefig(file, format="png", dpi=110, metadata={"Software": None})
    return file.getvalue()


def gaps(tables: list[FilledTable]) -> bytes | None:
    """Ours against published for each cell, with the interval over test examples."""
    # By model, so that a row which two tables print is drawn once.
    rows = {row.model: (row, cells) for filled in tables[::-1] for row, cells in filled.rows}
    drawn = [(row, cells) for row, cells in rows.values() if any(c.gap is not None for c in cells)]
    if not drawn:
        return None
    columns = list(zip(*(cells for _, cells in drawn), strict=True))
    shown = [i for i, column in enumerate(columns) if any(cell.group for cell in column)]
    datasets, figure = [tables[0].table.datasets[i] for i in shown], Figure((10, 4))
    axes = figure.add_axes((0.07, 0.08, 0.73, 0.84))
    for index, (row, cells) in enumerate(drawn):
        offset = 0.7 * ((index + 0.5) / len(drawn) - 0.5)
        points = [
            (i + offset, 100 * c.gap / c.published, 100 * c.group.mean("test_ci95") / c.published)
            for i, c in enumerate(cells[i] for i in shown)
            if c.gap is not None and c.group and c.published
        ]
        x, y, interval = zip(*points, strict=True)
        colour = _colours([])[str(row.model)]
        axes.errorbar(x, y, interval, fmt="o", color=colour, ms=4, lw=1, label=row.label)
    axes.axhline(0, color="black", linewidth=0.8)
    axes.set_xticks(range(len(datasets)), datasets)
    axes.set(xlim=(-0.5, len(datasets) - 0.5), ylabel="ours minus published, % of published")
    axes.set_title("Test NLL against the papers' (lower is better), with its 95% interval")
    figure.legend(loc="center right", frameon=False)
    return _png(figure)


def masks(filled: FilledTable) -> bytes | None:
    """MADE's Figure 2: test NLL against the number of masks."""
    cells = {row.settings["model.masks"]: cell for row, (cell,) in filled.rows}
    ours = {count: cell.group.mean("test_nll") for count, cell in cells.items() if cell.group}
    if not ours:
        return None
    figure = Figure((5.5, 3.6))
    axes = figure.add_axes((0.12, 0.13, 0.85, 0.78))
    published = [cell.published or math.nan for cell in cells.values()]
    axes.plot(list(cells), published, ".-", color="grey", label="published")
    axes.plot(list(ours), list(ours.values()), "o-", label="ours")
    axes.set(xlabel="masks", ylabel="test NLL", title="MADE with 500 units on binarized MNIST")
    axes.legend(frameon=False)
    return _png(figure)


def learning_curves(groups: list[Group]) -> bytes | None:
    """A panel per data set, the user's own first, with one seed of each model's first group."""
    panels: dict[str, dict[str, Group]] = defaultdict(dict)
    for group in (group for group in groups if not group.first.folds):
        panels[group.first.data_name].setdefault(group.first.model, group)
    if not panels:
        return None
    own = {group.first.data_name for group in groups if group.first.folder}
    names = sorted(panels, key=lambda name: name not in own)[:MAX_PANELS]
    columns, rows = min(len(names), COLUMNS), math.ceil(len(names) / COLUMNS)
    width, height = 2.7 * columns + 2, 2.6 * rows + 0.3
    figure, lines = Figure((width, height)), {}
    figure.subplots_adjust(0.7 / width, 0.5 / height, 1 - 1.7 / width, 1 - 0.3 / height, 0.3, 0.35)
    colours = _colours(model for name in names for model in panels[name])
    for index, name in enumerate(names):
        axes = figure.add_subplot(rows, columns, index + 1)
        shown, longest = [], 1
        for model, group in panels[name].items():
            if curve := group.first.learning_curve():
                epochs, losses = zip(*curve, strict=True)
                best = losses.index(min(losses))
                (lines[model],) = axes.plot(
                    list(map(math.log10, epochs)),
                    losses,
                    "o-",
                    color=colours[model],
                    markevery=[best],
                )
                shown.append((losses[best], losses[bisect(epochs, epochs[best] / 20)]))
                longest = max(longest, epochs[-1])
        if shown:  # the first epochs would flatten the rest, and so would the worst baselines
            low = min(shown)[0]
            span = max(statistics.median(early for _, early in shown) - low, 0.02 * abs(low), 0.01)
            axes.set_ylim(low - 0.1 * span, low + 1.2 * span)
        # A log axis by hand: matplotlib's own takes most of the report's time.
        powers = range(len(str(longest)))
        axes.set_xticks(powers, [str(10**power) for power in powers])
        axes.yaxis.set_major_locator(MaxNLocator(4))
        axes.set_title(name, y=1)
    caption = (
        "epoch (a dot marks the kept weights; models far worse than the rest are off the scale)"
    )
    figure.supxlabel(caption, y=0.01, fontsize=9)
    figure.supylabel("validation loss (orderless: of one ordering)", x=0.005, fontsize=9)
    figure.legend(list(lines.values()), list(lines), loc="center right", frameon=False)
    return _png(figure) if lines else None
