import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import QUICK, run_folders


def add_run(**changes):
    """A made-up row: by default, MADE's cell on adult."""
    row = {
        "format": 1,
        "run": "made-up",
        "settings": {"trainer.batch_size": 100},
        "model": "made",
        "dataset": "adult",
        "recipe": "paper",
        "seed": 0,
        "settings_hash": "a",
        "changes": {},
        "outside_model": False,
        "data_name": "adult",
        "data_hash": "d",
        "data_note": "",
        "data_published": True,
        "scoring": {},
        "valid_nll": 20.0,
        "test_nll": 21.0,
        "test_ci95": 0.5,
    }
    path = Path("results/runs", str(len(run_folders())), "result.json")
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps(row | changes))
    return path


def read(name):
    return list(csv.DictReader(Path(f"results/tables/{name}.csv").read_text().splitlines()))


def cell(model, dataset="adult", table="made_table4"):
    return next(line[dataset] for line in read(table) if line["model"] == model)


def test_cells_have_the_papers_layout_and_sign(cli):
    add_run(seed=0, test_nll=13.0)
    add_run(seed=1, test_nll=13.4)
    cli("tables").ok()
    assert (cell("MADE"), cell("MADE", table="nade_table2")) == ("13.20", "-13.20")
    assert cell("MADE", "dna") == cell("FVSBN") == ""
    assert cell("DARN (published only)") == "13.19"
    lines = [list(line.values()) for line in read("comparison") if line["ours"]]
    note = "Mean of 2 seeds, s.d. 0.283."
    assert lines == [
        ["made_table4", "MADE", "adult", "13.12", "13.200", "0.500", "0.080", note],
        ["nade_table2", "MADE", "adult", "-13.12", "-13.200", "0.500", "0.080", note],
    ]
    markdown = Path("results/tables/made_table4.md").read_text()
    assert all(text in markdown for text in ("**13.20**", "±0.50", "0.28 (2)"))


def test_validation_chooses_between_candidates(cli):
    for model in ("made", "mine"):
        add_run(model=model, settings_hash="a", valid_nll=10.0, test_nll=12.0)
        add_run(model=model, settings_hash="b", valid_nll=11.0, test_nll=9.0)
    cli("tables").ok()
    assert cell("MADE") == cell("mine") == "12.00"


@pytest.mark.parametrize(
    "other",
    [
        {"recipe": "short"},
        {"settings": {"trainer.max_epochs": 2}, "settings_hash": "b"},
        {"data_published": False, "data_hash": "e"},
        {"outside_model": True, "settings_hash": "b"},
        {"scoring": {"orderings": 2}},
    ],
)
def test_other_runs_neither_fill_a_cell_nor_join_its_mean(cli, other):
    run, label = {"model": "deep_nade", "scoring": {"orderings": 16}}, "EoNADE 1hl (16 ord.)"
    add_run(**run | other, seed=1, valid_nll=1.0, test_nll=1.0)
    cli("tables").ok()
    assert cell(label) == ""
    add_run(**run)
    cli("tables").ok()
    assert cell(label) == "21.00"
    assert [line["test_nll"] for line in read("other_runs")] == ["1.000"]


def test_an_image_row_takes_its_own_settings_and_scoring(cli):
    run = {"model": "deep_nade", "dataset": "mnist", "data_name": "mnist"}
    for layers in (1, 2):
        for orderings, nll in [("estimate", 10), ("single", 20), (2, 30)]:
            settings = {"model.hidden": [500] * layers, "model.input_mask": True}
            own = {"settings": settings, "settings_hash": str(layers)}
            add_run(**run | own, scoring={"orderings": orderings}, test_nll=nll + layers)
    cli("tables").ok()
    ours = {line["model"]: float(line["ours"]) for line in read("comparison") if line["ours"]}
    assert ours == {
        "DeepNADE 1hl": 21,
        "DeepNADE 2hl": 22,
        "EoNADE 1hl (2 orderings)": 31,
        "EoNADE 2hl (2 orderings)": 32,
        "DeepNADE 2hl (estimate)": 12,
    }


def test_a_short_run_is_marked_and_yields_to_the_papers_schedule(cli):
    averaged = {"trainer.average": 0.995}
    add_run(dataset="mnist", recipe="short", settings=averaged, valid_nll=1.0, test_nll=1.0)
    cli("tables").ok()
    assert cell("MADE 1hl (1 mask)", "mnist", "made_table6") == "1.00"
    assert "recipe=short" in Path("results/tables/made_table6.md").read_text()
    add_run(dataset="mnist")
    cli("tables").ok()
    assert cell("MADE 1hl (1 mask)", "mnist", "made_table6") == "21.00"
    markdown = " ".join(Path("results/tables/made_table6.md").read_text().split())
    assert "recipe=short" not in markdown
    assert "| MADE 1hl (1 mask) | **21.00** | ±0.50 | (1) | 88.40 |" in markdown


def test_runs_on_two_copies_of_a_set_are_not_averaged(cli):
    add_run(dataset="web")
    add_run(dataset="web", seed=1, data_hash="e", data_note="Cut.", valid_nll=1.0, test_nll=1.0)
    cli("tables").ok()
    assert cell("MADE", "web") == "21.00"


def test_the_published_rows_in_another_order_are_the_same_set(cli):
    add_run()
    add_run(seed=1, data_hash="e", test_nll=23.0)
    cli("tables").ok()
    assert cell("MADE") == "22.00"


def test_an_outside_models_row_is_of_its_latest_source(cli):
    mine = {"model": "mine", "outside_model": True}
    add_run(**mine, model_source="fixed", finished="2027-01-02")
    add_run(
        **mine,
        model_source="leaky",
        finished="2027-01-01",
        settings_hash="b",
        valid_nll=1.0,
        test_nll=1.0,
    )
    cli("tables").ok()
    assert cell("mine") == "21.00"


def test_own_runs_join_the_committed_rows_or_stand_alone(cli):
    committed = [add_run(seed=seed, test_nll=10.0).read_text() for seed in (0, 1)]
    shutil.rmtree("results/runs")
    Path("results/rows").mkdir()
    Path("results/rows/a.jsonl").write_text("\ufeff" + "\r\n".join(committed) + "\r\n\r\n")
    add_run(seed=1, test_nll=20.0)
    cli("tables").ok()
    assert cell("MADE") == "15.00"
    cli("tables --own").ok()
    assert "MADE,20.00," in Path("results/own/tables/made_table4.csv").read_text()
    assert cell("MADE") == "15.00"


@pytest.mark.parametrize("damage", ["", "{", "[]", '{"format": 1}', '{"format": 99}', None])
def test_an_unreadable_run_is_named_and_skipped(cli, damage):
    add_run()
    broken = add_run(seed=1, test_nll=float("nan"))
    if damage is not None:
        broken.write_text(damage)
    assert str(broken) in cli("tables").err
    assert cell("MADE") == "21.00"


def test_users_text_stays_text(cli):
    name = r"=cmd|' /C x'!A0 & 5% \input{x} _$^$ <b>"
    add_run(model=name, data_note="50% of\nrows")
    add_run(data_name=name, data_published=False, data_hash="e")
    cli("tables").ok()
    assert cell(f"'{name}") == "21.00"
    assert read("other_runs")[0]["data"] == f"'{name}"
    latex = Path("results/tables/made_table4.tex").read_text()
    assert r"\& 5\% \textbackslash{}input\{x\} \_\$\textasciicircum{}\$" in latex
    assert r"50\% of rows" in latex
    assert (
        r"=cmd\|' /C x'!A0 \& 5% \\input{x} \_\$^\$ \<b\>"
        in Path("results/tables/made_table4.md").read_text()
    )


def test_a_sweep_is_tabulated_without_torch_or_data(cli, bits):
    cli(f"train -m {bits} {QUICK} model=made,nade seed=0,1").ok()
    Path("bits.npz").unlink()
    (run_folders()[2] / "curve.csv").write_text("a,b\n1,2\n")
    script = "import sys, made_bench.cli as c; c.main(['tables']); sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
    assert sorted((line["model"], line["seeds"]) for line in read("other_runs")) == [
        ("made", "2"),
        ("nade", "2"),
    ]
    assert Path("results/figures/learning_curves.png").read_bytes().startswith(b"\x89PNG")


def test_an_empty_folder_is_an_error(cli):
    assert "no test scores" in cli("tables").refusal()
