"""A file as people save it gives the clean file's rows, or a message that names the cause."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from made_bench import UserError
from made_bench.tabular import loading, sources
from tests.helpers import clinic, load_table

TABLE = clinic(60)
TABLE.loc[[3, 7], "weight"] = np.nan
TABLE.loc[5, "ward"] = np.nan
CLEAN = TABLE.to_csv(index=False)
HEADER, *LINES = CLEAN.splitlines(keepends=True)


def rows_of(text, *words, name="table.csv"):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    data = load_table(name, *words)
    return np.concatenate([data.train, data.valid, data.test])


SAVED = {
    "BOM": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "decimal commas": TABLE.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": TABLE.to_csv(index=False, decimal=","),
    "tabs": TABLE.to_csv(index=False, sep="\t"),
    "all quoted": TABLE.to_csv(index=False, quoting=1),
    "no header": "".join(LINES),
    "title": "Clinic, spring\n\n" + CLEAN,
    "padded title": "Clinic report,,,,\n,,,,\n" + CLEAN,
    "blank rows": HEADER
    + "\n"
    + "".join(LINES[:9])
    + "\n,,,,\n  \n"
    + "".join(LINES[9:])
    + ",,,,\n",
    "padded": CLEAN.replace(",", " , "),
    "cases": CLEAN.replace("East", "EAST", 3).replace("Yes", "yes", 4),
    "accents": CLEAN.replace("East", "E\u0301st", 3)
    .replace("East", "\u00c9st")
    .replace("None", "\u00d1")
    .replace("West", "\u00d8"),
    "NA": TABLE.to_csv(index=False, na_rep="NA"),
    "?": TABLE.to_csv(index=False, na_rep=" ? "),
    "true and false": re.sub(",No,", ",FALSE,", CLEAN.replace("Yes", "TRUE")),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": HEADER + "".join(LINES).replace("\n", ",\n"),
    "R's row names": TABLE.to_csv(sep=" ", index_label=False, na_rep="NA"),
    "NumPy's header": "# " + TABLE.to_csv(sep=" ", index=False, na_rep="nan"),
    "pandas' index": TABLE.to_csv(),
}


@pytest.mark.parametrize("way", SAVED)
def test_any_way_of_saving_gives_the_same_rows(way, monkeypatch):
    clean = rows_of(CLEAN)
    assert clean.shape == (60, 4)
    assert np.isnan(clean).sum() == 3
    monkeypatch.setattr(sources, "CHUNK_CELLS", 20 * 7)
    np.testing.assert_array_equal(rows_of(SAVED[way]), clean)


@pytest.mark.parametrize(
    "table", [TABLE, TABLE.convert_dtypes(), TABLE.astype({"ward": "category"})]
)
def test_parquet_gives_the_rows_of_the_csv(table):
    np.testing.assert_array_equal(rows_of(table.to_parquet(), name="t.parquet"), rows_of(CLEAN))


def test_the_users_words_for_missing_add_to_the_usual_ones():
    text = TABLE.to_csv(index=False, na_rep="n/A").replace("n/A\n", "-999\n")
    np.testing.assert_array_equal(rows_of(text, "dataset.missing=[-999]"), rows_of(CLEAN))


def line_20(text):
    return HEADER + "".join(LINES[:18]) + text + "\n" + "".join(LINES[18:])


YEARS = "2019,2020\n" + "".join(f"{n}.5,{n % 7}.5\n" for n in range(20))
THOUSANDS = "a;b\n" + "".join(f"1,{n:03};{n % 7}\n" for n in range(30))


@pytest.mark.parametrize(
    ("text", "cause", "remedy"),
    [
        (
            line_20("P9,East,No,3,heavy"),
            "'weight' holds numbers, but 'heavy' in row 19",
            "drop=[4]",
        ),
        (line_20("P9,East,No,3,-"), "'-' in row 19", "missing=[-]"),
        (CLEAN.replace("\n", "%\n"), "'weight%' holds numbers", "drop=[weight%]"),
        (
            CLEAN.replace("East", "Été").encode("cp1252"),
            "dataset.encoding=cp1252",
            "encoding=cp1252",
        ),
        (CLEAN.encode("utf-16"), "dataset.encoding=utf-16", "encoding=utf-16"),
        (THOUSANDS.replace(",", "."), "decimals or thousands", "decimal=."),
        (CLEAN.replace("P0003", '"P3').replace("P0009", 'P9"'), "runs to line 11", "quotes=false"),
        (CLEAN.replace("East", "EU").replace("None", "NA"), "label like EU", "usual_missing=[]"),
        (CLEAN.replace("East", "NY").replace("None", "NA"), "label like NY", "missing=[NA]"),
        (
            TABLE.assign(visits=TABLE["visits"].mask(TABLE.index > 25, -1))
            .to_csv()
            .replace("-1", "few"),
            "'few'",
            "missing=[few]",
        ),
        (re.sub(r"(\.\d)\n", r"\1 kg\n", CLEAN), "'weight' holds numbers", "drop=[4]"),
        (YEARS, "dataset.header=true", "header=true"),
        (THOUSANDS, "decimals or thousands", "decimal=,"),
        ("Clinic\n" + "".join(LINES), "dataset.skip=1", "skip=1"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_doubt_is_named_with_a_remedy_that_works(text, cause, remedy):
    with pytest.raises(UserError, match=re.escape(cause)):
        rows_of(text)
    assert len(rows_of(text, f"dataset.{remedy}")) >= 18


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (line_20("P9,East,No,3"), "line 20 has 4 cell"),
        (line_20("P9,East,No,3,70,5"), "line 20 has 6 cell"),
        (line_20("P9,East,No,3,70,5,5"), "line 20 has 7 cell"),
        (line_20('P9,"East,No,3,70'), "a quote on line 20"),
        (line_20("P9,East,No,3,inf"), "'inf' in row 19"),
        (CLEAN + f"Total,,,{TABLE['visits'].sum()},", "last row is the sum"),
        (CLEAN.replace("visits", "ward"), "2 columns named 'ward'"),
        (HEADER + "".join(LINES[:5]), "training needs 10"),
        (HEADER, "has no rows"),
        ("", "has no rows"),
        (",".join(["1"] * 10_001), "give 1 to 10000"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_broken_file_is_named(text, cause, monkeypatch):
    monkeypatch.setattr(sources, "CHUNK_CELLS", 20 * 6)  # line 20 begins a chunk
    with pytest.raises(UserError, match=cause):
        rows_of(text)


def test_too_many_cells_are_refused_before_they_are_read(monkeypatch):
    monkeypatch.setattr(loading, "MAX_CELLS", 200)
    monkeypatch.delattr(pd, "read_csv")
    with pytest.raises(UserError, match="limit for training is 200"):
        rows_of(CLEAN)
