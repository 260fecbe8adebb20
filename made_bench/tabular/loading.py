"""From a user's table, or tables, to data that is ready to train on."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from made_bench.config.schema import DatasetConfig
from made_bench.data.encoding import Array, Encoding
from made_bench.data.formats import ARCHIVES, array_names, read_arrays
from made_bench.data.splits import SPLITS, Data, digest
from made_bench.errors import UserError
from made_bench.tabular.cells import Cells
from made_bench.tabular.codec import Encoder
from made_bench.tabular.columns import binary_column, categorical_column, real_column
from made_bench.tabular.kinds import MAX_CATEGORIES, chosen_fates, decide_fates
from made_bench.tabular.report import left_out, report
from made_bench.tabular.sources import Source, in_memory, open_file
from made_bench.tabular.splitting import cut, duplicate_groups

MAX_CELLS = 500_000_000
MIN_ROWS = 10
CARRIED = ("identifier", "date", "dropped")  # what is left out, yet tells rows apart
BUILDERS = {"binary": binary_column, "categorical": categorical_column, "real": real_column}


def load_tables(dataset: DatasetConfig, tables: dict[str, Any] | None = None) -> Data:
    """From the data set's files, and from any `tables` in memory, which are by split."""
    words, note = dataset.missing_words, ""
    sources = {split: in_memory(table, split, words) for split, table in (tables or {}).items()}
    if dataset.path:
        path = Path(dataset.path)
        names = array_names(path) if path.suffix.lower() in ARCHIVES and not dataset.array else []
        if "train" in names:
            # Beside an array of another name, a split that is lacking may be a misspelt one.
            splits = names if set(names) <= set(SPLITS) else SPLITS
            arrays, note = read_arrays(path, splits)
            named = zip(splits, arrays, strict=True)
            sources = {
                split: in_memory(x, f"{path}: {split}", words) for split, x in named
            } | sources
        else:
            sources["train"] = open_file(path, dataset)
    if "train" not in sources:
        raise UserError("dataset=file needs dataset.path: a CSV, TSV, Parquet, .npy, .npz or .h5")
    like = Encoding([], sources["train"].names, sources["train"].named)
    for split, other in (("valid", dataset.valid), ("test", dataset.test)):
        if other:
            sources[split] = open_file(Path(other), dataset, like)
    return _prepare(sources, dataset, note)


def _prepare(sources: dict[str, Source], options: DatasetConfig, note: str) -> Data:
    """`sources` has the training table, from which any split that it lacks is cut."""
    if (size := sum(source.rows * len(source.header) for source in sources.values())) > MAX_CELLS:
        raise UserError(
            f"the data has about {size:,} cells, and the limit for training is {MAX_CELLS:,}: "
            "train on a sample of the rows. Scoring and imputing have no limit"
        )
    source = sources["train"]
    chosen = chosen_fates(source.names, options)
    as_typed = [i for i, name in enumerate(source.names) if chosen.get(name) == "categorical"]
    frame = pd.concat(source.frames(as_typed))
    cells = {name: Cells(frame[i], source.spelling) for i, name in enumerate(source.names)}
    fates = decide_fates(source, cells, chosen, options)
    modelled = [cells[name] for name, fate in fates.items() if fate in BUILDERS]
    if not modelled:
        raise UserError(f"{source.title} has no column to model: {left_out(fates)}")

    rows = np.flatnonzero(sum((column.codes >= 0 for column in modelled), np.False_))
    if len(rows) < MIN_ROWS:
        raise UserError(f"{source.title} has {len(rows)} row(s), and training needs {MIN_ROWS}")
    if _holds_totals([cells[name] for name, fate in fates.items() if fate == "real"], rows):
        raise UserError(f"{source.title}: the last row is the sum of the others: remove it")
    # Discrete rows repeat by chance, but a repeated measurement is one that was copied.
    groups = duplicate_groups(modelled, rows) if "real" in fates.values() else np.arange(len(rows))
    cuts = cut(groups, options.split_seed, valid="valid" not in sources, test="test" not in sources)
    if not len(train := rows[cuts[0]]):
        raise UserError(f"{source.title} has too few distinct rows to split")
    fates |= {name: "empty" for name in cells if (cells[name].codes[train] < 0).all()}
    encoding = _encoding(source, cells, fates, train, options)

    x = Encoder(encoding, source)(frame)
    splits = [x[rows[part]] for part in cuts]
    for split, other in sources.items():
        if split != "train":
            encoder = Encoder(encoding, other)
            splits[SPLITS.index(split)] = np.concatenate(list(map(encoder, encoder.frames())))
    splits = [_without_blank_rows(x) for x in splits]
    for split, x in zip(SPLITS, splits, strict=True):
        if len(x) < (1 if split == "valid" else 2):
            raise UserError(f"{source.title} leaves too few distinct rows for the {split} split")

    data = Data(splits[0], splits[1], splits[2], encoding, digest(splits, repr(encoding)), note)
    remarks = {
        "incomplete": data.incomplete_rows,
        "blank, so not used": len(frame) - len(rows),
        "duplicate, and kept in the split of their twins": len(rows) - int(groups.max()) - 1,
    }
    data.report.extend(report(sources, encoding, fates, cells, splits, remarks))
    return data


def _holds_totals(columns: list[Cells], rows: Array) -> bool:
    """Whether the last row is the sum of the others in most of the real cells that it fills."""
    sums = []
    for cells in columns:
        values = cells.per_row(cells.numbers)[rows]
        if np.isfinite(last := values[-1]):
            above = values[np.isfinite(values)][:-1]
            sums.append(
                bool(np.isclose(above.sum(), last, 1e-6, 0) and last > above.max(initial=0))
            )
    return sum(sums) > len(sums) / 2


def _without_blank_rows(x: Array) -> Array:
    return x if x.dtype == np.uint8 else x[~np.isnan(x).all(1)]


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
    source.require_image(options.image)
    image = options.image or source.image
    if options.image and np.prod(options.image) != len(columns):
        raise UserError(f"dataset.image={options.image} does not fit {len(columns)} columns")
    return Encoding(
        columns,
        source.names,
        source.named,
        identifiers=[name for name, fate in fates.items() if fate in CARRIED],
        missing=options.missing_words,
        decimal=source.spelling.decimal,
        image=image if image and np.prod(image) == len(columns) else None,
    )
