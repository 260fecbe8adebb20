"""From a user's table, or tables, to data that is ready to train on."""

import textwrap
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd

from made_bench.config.schema import DatasetConfig
from made_bench.data.encoding import Array, Encoding
from made_bench.data.formats import ARCHIVES, array_names, read_arrays
from made_bench.data.splits import SPLITS, Data, digest
from made_bench.errors import UserError
from made_bench.tabular.cells import Cells
from made_bench.tabular.codec import Encoder, listed, require_column
from made_bench.tabular.columns import binary_column, categorical_column, real_column
from made_bench.tabular.kinds import MAX_CATEGORIES, classify
from made_bench.tabular.sources import Source, in_memory, open_file
from made_bench.tabular.splitting import cut, duplicate_groups

MAX_CELLS = 500_000_000
MIN_ROWS = 10
BUILDERS = {"binary": binary_column, "categorical": categorical_column, "real": real_column}


def load_files(dataset: DatasetConfig) -> Data:
    if not dataset.path:
        raise UserError("dataset=file needs dataset.path: a CSV, TSV, Parquet, .npy, .npz or .h5")
    path, note = Path(dataset.path), ""
    names = array_names(path) if path.suffix.lower() in ARCHIVES and not dataset.array else []
    if "train" in names and len(names) > 1:
        arrays, note = read_arrays(path, SPLITS)
        sources = {
            split: in_memory(array, f"{path}: {split}", dataset.missing)
            for split, array in zip(SPLITS, arrays, strict=True)
        }
    else:
        sources = {"train": open_file(path, dataset)}
    expected = sources["train"].names if sources["train"].named else []
    for split, other in (("valid", dataset.valid), ("test", dataset.test)):
        if other:
            sources[split] = open_file(Path(other), dataset, expected)
    return prepare_table(sources, dataset, note)


def prepare_table(sources: dict[str, Source], options: DatasetConfig, note: str = "") -> Data:
    """`sources` has the training table, from which any split that it lacks is cut."""
    if (size := sum(source.rows * len(source.header) for source in sources.values())) > MAX_CELLS:
        raise UserError(
            f"the data has about {size:,} cells, and the limit for training is {MAX_CELLS:,}: "
            "train on a sample of the rows. Scoring and imputing have no limit"
        )
    source = sources["train"]
    frame = pd.concat(source.frames())
    cells = {name: _cells(source, frame[i], name) for i, name in enumerate(source.names)}
    fates = _fates(source, cells, options)
    modelled = [cells[name] for name, fate in fates.items() if fate in BUILDERS]
    if not modelled:
        raise UserError(f"{source.title} has no column to model: {_left_out(fates)}")

    rows = np.flatnonzero(sum((column.codes >= 0 for column in modelled), np.False_))
    if len(rows) < MIN_ROWS:
        raise UserError(f"{source.title} has {len(rows)} row(s), and training needs {MIN_ROWS}")
    # Discrete rows repeat by chance, but a repeated measurement is one that was copied.
    groups = duplicate_groups(modelled, rows) if "real" in fates.values() else np.arange(len(rows))
    cuts = cut(groups, options.split_seed, valid="valid" not in sources, test="test" not in sources)
    if not len(train := rows[cuts[0]]):
        raise UserError(f"{source.title} has too few distinct rows to split")
    fates |= {name: "empty" for name in cells if (cells[name].codes[train] < 0).all()}
    encoding = _encoding(source, cells, fates, train, options)

    x = Encoder(encoding, source)(frame)
    splits = [x[rows[chosen]] for chosen in cuts]
    for split, other in sources.items():
        if split != "train":
            encoder = Encoder(encoding, other)
            splits[SPLITS.index(split)] = np.concatenate(list(map(encoder, other.frames())))
    splits = [_without_blank_rows(x) for x in splits]
    for split, x in zip(SPLITS, splits, strict=True):
        if len(x) < (1 if split == "valid" else 2):
            raise UserError(f"{source.title} leaves too few distinct rows for the {split} split")

    data = Data(splits[0], splits[1], splits[2], encoding, digest(splits, repr(encoding)), note)
    remarks = {
        "incomplete": data.incomplete_rows,
        "blank, so not used": len(frame) - len(rows),
        "duplicate, and kept in the split of their twins": len(rows) - groups.max() - 1,
    }
    data.report.extend(_report(sources, encoding, fates, splits, remarks))
    return data


def _cells(source: Source, series: pd.Series, name: str) -> Cells:
    try:
        return Cells(series, source.spelling)
    except (TypeError, NotImplementedError):  # lists or records, which are of use only as text
        return Cells(pd.Series(map(str, series.tolist())), source.spelling)


def _without_blank_rows(x: Array) -> Array:
    return x if x.dtype == np.uint8 else x[~np.isnan(x).all(1)]


def _fates(source: Source, cells: dict[str, Cells], options: DatasetConfig) -> dict[str, str]:
    """By name, each column's kind, or why it is left out."""
    names = source.names
    chosen: dict[str, str] = {}
    for key, fate in (("real", "real"), ("categorical", "categorical"), ("drop", "dropped")):
        for word in getattr(options, key) or []:
            by_position = word not in names and word.isdecimal() and int(word) < len(names)
            name = names[
                int(word) if by_position else require_column(word, names, f"dataset.{key}")
            ]
            if chosen.setdefault(name, fate) != fate:
                raise UserError(f"column '{name}' cannot be both {chosen[name]} and {fate}")
    fates = {
        name: chosen.get(name)
        or classify(name, cells[name], source.title, name if str(i) in names else str(i))
        for i, name in enumerate(names)
    }
    # A matrix of bits, or an image, keeps every column: the rows would not be the same without.
    bits = set(fates.values()) & set(BUILDERS) <= {"binary"}
    for name in set(names) - set(chosen):
        if bits and fates[name] == "constant" and cells[name].keys[0] in (0.0, 1.0):
            fates[name] = "binary"
        elif source.image and not bits:
            fates[name] = "real"
    return fates


def _encoding(
    source: Source,
    cells: dict[str, Cells],
    fates: dict[str, str],
    train: Array,
    options: DatasetConfig,
) -> Encoding:
    columns = []
    for name, fate in fates.items():
        if fate == "real" and (unfit := ~np.isfinite(cells[name].numbers)).any():
            cell = cells[name].describe_first(unfit)
            raise UserError(
                f"{source.title}: column '{name}' has {cell}, which is no finite number"
            )
        if fate in BUILDERS:
            columns.append(BUILDERS[fate](name, cells[name], train))
            if (count := len(columns[-1].labels)) > MAX_CATEGORIES:
                raise UserError(f"column '{name}' has {count} categories, over {MAX_CATEGORIES}")
    image = options.image or source.image
    if options.image and np.prod(options.image) != len(columns):
        raise UserError(f"dataset.image={options.image} does not fit {len(columns)} columns")
    return Encoding(
        columns,
        source.names,
        source.named,
        identifiers=[name for name, fate in fates.items() if fate in ("identifier", "dropped")],
        missing=options.missing,
        image=image if image and np.prod(image) == len(columns) else None,
    )


def _left_out(fates: dict[str, str]) -> str:
    reasons = [f"{name} ({fate})" for name, fate in fates.items() if fate not in BUILDERS]
    return listed(reasons, 200)


def _report(
    sources: dict[str, Source],
    encoding: Encoding,
    fates: dict[str, str],
    splits: list[Array],
    remarks: dict[str, int],
) -> list[str]:
    kinds: dict[str, list[str]] = defaultdict(list)
    for column in encoding.columns:
        levels = f" ({len(column.labels)})" * (column.kind == "categorical")
        kinds[column.kind].append(column.name + levels)
    sizes = ", ".join(f"{len(x)} {split}" for split, x in zip(SPLITS, splits, strict=True))
    parts = {kind: listed(kinds[kind]) for kind in BUILDERS} | {
        "left out": _left_out(fates),
        "rows": "; ".join(
            [sizes, *(f"{count} {what}" for what, count in remarks.items() if count)]
        ),
    }
    return [f"{source.title}: {source.layout}" for source in sources.values() if source.layout] + [
        textwrap.fill(text, 100, initial_indent=f"  {title:<13}", subsequent_indent=" " * 15)
        for title, text in parts.items()
        if text
    ]
