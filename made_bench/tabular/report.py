"""What the user is told of how a table was read."""

import textwrap
from collections import defaultdict

from made_bench.data.encoding import KINDS, Array, Encoding
from made_bench.data.splits import SPLITS
from made_bench.tabular.cells import Cells
from made_bench.tabular.codec import listed
from made_bench.tabular.sources import Source


def left_out(fates: dict[str, str]) -> str:
    return listed([f"{name} ({fate})" for name, fate in fates.items() if fate not in KINDS], 200)


def report(
    sources: dict[str, Source],
    encoding: Encoding,
    fates: dict[str, str],
    cells: dict[str, Cells],
    splits: list[Array],
    remarks: dict[str, int],
) -> list[str]:
    names: dict[str, list[str]] = defaultdict(list)
    for column in encoding.columns:
        levels = f" ({len(column.labels)})" * (column.kind == "categorical")
        names[column.kind].append(column.name + levels)
        if levels:  # where a word for a missing cell could have been a label
            words = sorted(cells[column.name].read_as_missing)
            names["missing"] += [f"{word} in {column.name}" for word in words]
    sizes = ", ".join(f"{len(x)} {split}" for split, x in zip(SPLITS, splits, strict=True))
    parts = {kind: listed(names[kind]) for kind in KINDS} | {
        "left out": left_out(fates),
        "missing": listed(names["missing"]),
        "rows": "; ".join([sizes, *(f"{n} {what}" for what, n in remarks.items() if n)]),
    }
    return [f"{source.title}: {source.layout}" for source in sources.values() if source.layout] + [
        textwrap.fill(text, 100, initial_indent=f"  {title:<13}", subsequent_indent=" " * 15)
        for title, text in parts.items()
        if text
    ]
