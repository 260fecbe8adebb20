"""`score`, `sample` and `impute`, end to end."""

import os
import re
import shlex
from glob import glob
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import made_bench
from made_bench.data.formats import read_digits
from made_bench.inference import nearest
from made_bench.tabular import picture, sources
from tests.helpers import QUICK, ROOT, clinic, run_folders

NEW = clinic(50, seed=1)


def read(path):
    return pd.read_csv(path, keep_default_na=False, na_values="")


@pytest.mark.parametrize("output", ["scores.csv", "scores.parquet"])
def test_scores_stream_in_order_beside_the_identifiers(cli, trained, monkeypatch, output):
    table = NEW.assign(id=[f"{n:03}" for n in range(50)])
    table.loc[3, "ward"], table.loc[9, "visits"] = "Attic", np.nan
    table.to_csv("new.csv", index=False)
    wanted = trained.score(table)
    monkeypatch.setattr(sources, "CHUNK_CELLS", 20 * 7)
    out = cli("score", trained.folder, "new.csv", "-o", output).ok()
    assert "50 row(s), 1 incomplete, 1 with an unseen category in ward" in out
    scores = pd.read_csv(output, dtype={"id": str}) if "csv" in output else pd.read_parquet(output)
    pd.testing.assert_frame_equal(scores, wanted, check_dtype=False, check_categorical=False)


def test_imputing_leaves_cells_as_they_were_typed(cli, trained):
    lines = ["Note;weight;ward;male;visits", "a;90,00;?;no;012", ";;;;", "b;;WEST wing ;YES;1e1"]
    Path("new.csv").write_text("\n".join(lines))
    assert "filled 2 cell(s)" in cli("impute", trained.folder, "new.csv", "-o", "out.csv").ok()
    filled = Path("out.csv").read_text().splitlines()
    assert filled[:3] == [lines[0], "a;90,00;West wing;no;012", ";;;;"]
    assert re.fullmatch(r"b;9\d,\d;WEST wing ;YES;1e1", filled[3])


@pytest.mark.parametrize("given", ["new.csv", "new.parquet"])
def test_imputing_to_parquet_keeps_types_across_chunks(cli, trained, monkeypatch, given):
    holes = NEW.convert_dtypes()
    holes.loc[:9, "ward"] = holes.loc[20:29, "visits"] = holes.loc[40:, "weight"] = None
    holes.to_csv("new.csv", index=False)
    holes.to_parquet("new.parquet")
    monkeypatch.setattr(sources, "CHUNK_CELLS", 20 * 10)
    cli("impute", trained.folder, given, "-o", "out.parquet").ok()
    pd.testing.assert_frame_equal(
        pd.read_parquet("out.parquet").convert_dtypes(), trained.impute(holes)
    )


def test_samples_are_those_of_python(cli, trained):
    cli("sample -n 30 --seed 3 -o s.csv --given", "ward=west wing", trained.folder).ok()
    pd.testing.assert_frame_equal(read("s.csv"), trained.sample(30, 3, {"ward": "West wing"}))


def test_a_file_that_python_trained_on_is_not_written_over(cli):
    NEW.to_csv("mine.csv", index=False)
    run = made_bench.fit("mine.csv", hidden=[8], max_epochs=1).folder
    assert "never written over" in cli("sample -o mine.csv", run).refusal()


def test_formulas_stay_text_and_are_read_back(cli):
    labels = np.resize(["=1+1", "@x", 'a, "b"'], 60)
    pd.DataFrame({"=name": labels, "x": -np.arange(60) / 7}).to_csv("t.csv", index=False)
    cli(f"train dataset=file dataset.path=t.csv {QUICK}").ok()
    cli("sample -o s.csv", *run_folders()).ok()
    assert set(read("s.csv")["'=name"]) == {"'=1+1", "'@x", 'a, "b"'}
    assert read("s.csv")["x"].dtype == float
    assert "unseen" not in cli("score -o scores.csv", *run_folders(), "s.csv").ok()
    assert set(read("scores.csv")["most_surprising"]) <= {"'=name", "x"}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("impute RUN new.csv -o ./new.csv", "never written over"),
        ("score RUN new.csv -o link.csv", "never written over"),
        ("score RUN bad.csv -o old.csv", "'weight' takes only finite numbers, not 'x' in row 50"),
        ("score RUN absent.csv -o old.csv", "No such file"),
        ("score RUN new.csv -o old.xlsx", "must end in"),
        ("score RUN -o old.csv", "usage"),
        ("score RUN new.csv dataset.drop=[id]", "unknown key"),
        ("score RUN new.csv dataset.encoding=klingon", "no such encoding"),
        ("score new.csv RUN", "not a finished run"),
        ("sample RUN -n 0", "from 1"),
        ("sample RUN -o s.npy", "'ward' is text"),
        ("sample RUN -o s.png", "not images"),
        ("sample RUN --given size=3", "no column 'size'"),
        ("impute RUN new.csv --draws 0", "from 1"),
        ("impute RUN new.csv --probabilities weight", "is real"),
    ],
)
def test_bad_input_is_named_and_changes_no_file(cli, trained, monkeypatch, words, cause):
    NEW.to_csv("new.csv", index=False)
    NEW.assign(weight=[*NEW["weight"][:-1], "x"]).to_csv("bad.csv", index=False)
    os.link("new.csv", "link.csv")
    Path("old.csv").write_text("kept")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    monkeypatch.setattr(sources, "CHUNK_CELLS", 20 * 7)
    finished = cli(words.replace("RUN", str(trained.folder)))
    assert finished.code == 1
    assert cause in finished.err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_images_are_drawn_and_inpainted(cli):
    cli(f"train model=deep_nade dataset=digits {QUICK} model.orderings=2").ok()
    cli("sample -n 4 -o s.npy", *run_folders()).ok()
    cli("sample -n 4 -o s.png", *run_folders()).ok()
    images = np.load("s.npy").reshape(4, 8, 8).astype(float)
    np.testing.assert_array_equal(np.array(Image.open("s.png"))[2:58:7, 2:58:7, 0], 255 * images[0])
    images[:, 4:] = np.nan
    np.save("holes.npy", images)
    cli("impute -o filled.png", *run_folders(), "holes.npy").ok()
    pixels = np.array(Image.open("filled.png"))
    given, filled = pixels[2:58, 2:58], pixels[2:58, 60:116]
    assert (given[28:] == picture.MISSING).all()
    assert set(filled[28:].ravel()) <= {0, 255}
    np.testing.assert_array_equal(filled[:28], given[:28])


def test_samples_stand_beside_their_nearest_training_images(cli, monkeypatch):
    monkeypatch.setattr(nearest, "ROWS_AT_ONCE", 500)
    cli(f"train model=made dataset=digits {QUICK}").ok()
    cli("sample -n 1 --nearest -o s.png", *run_folders()).ok()
    pixels, train = np.array(Image.open("s.png"))[2:58:7, :, 0] // 255, read_digits()[0]
    sample, beside = pixels[:, 2:58:7].ravel(), pixels[:, 60:116:7].ravel()
    assert (train == beside).all(1).any()
    assert (sample != beside).sum() == (train != sample).sum(1).min()
    assert "for pictures" in cli("sample --nearest -o s.npy", *run_folders()).refusal()


def test_images_of_another_shape_are_refused(cli):
    images = np.random.default_rng(0).random((60, 2, 3)) < 0.5
    np.save("wide.npy", images)
    np.save("tall.npy", images.transpose(0, 2, 1))
    line = f"train model=conv_nade dataset=file dataset.path=wide.npy {QUICK}"
    assert "[2, 3], not [3, 2]" in cli(f"{line} dataset.image=[3,2]").err
    cli(line).ok()
    assert "[3, 2], not [2, 3]" in cli("score", *run_folders(), "tall.npy").refusal()


def test_the_walk_through_runs(cli):
    page = (ROOT / "docs/your-data.md").read_text()
    blocks = re.findall(r"```(sh|python)\n(.*?)```", page, re.DOTALL)
    assert len(blocks) >= 6
    for language, block in blocks:
        if language == "python":
            exec(block, {})
            continue
        for _, *words in (shlex.split(line, comments=True) for line in block.splitlines()):
            words = [path for word in words for path in (glob(word) if "*" in word else [word])]
            cli("", *words).ok()
    assert not read("filled.csv").isna().any(axis=None)
    assert len(read("scores.csv")) == len(read("wines.csv"))


@pytest.mark.real_data
def test_a_table_of_rounded_duplicated_measurements(cli):
    path = Path(os.environ["MADE_BENCH_DATA"], "winequality-white.csv")
    out = cli("train dataset=file threads=1 trainer.max_epochs=40", f"dataset.path={path}").ok()
    assert "sep=';'" in out
    assert "937 duplicate" in out
    assert "categorical  quality" in out
