"""The package, installed away from the checkout, trains from an empty folder."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import ROOT, results_in

pytestmark = pytest.mark.install


def pip(*words):
    subprocess.run([sys.executable, "-m", "pip", *words, "--quiet", "--no-deps"], check=True)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_trains(source, tmp_path):
    if source == "wheel":
        pip("wheel", str(ROOT), "--wheel-dir", "dist")
    target = next(Path("dist").glob("*.whl")) if source == "wheel" else f"git+{ROOT.as_uri()}"
    pip("install", str(target), "--target", "site")
    Path("empty").mkdir()
    options = {"cwd": "empty", "env": os.environ | {"PYTHONPATH": str(tmp_path / "site")}}
    script = "from made_bench.config.catalogue import CONFIGS; print(CONFIGS)"
    configs = subprocess.check_output([sys.executable, "-c", script], text=True, **options)
    assert configs.startswith(str(tmp_path))
    for words in ("train model=fvsbn dataset=digits", "tables"):
        subprocess.run([tmp_path / "site/bin/made-bench", *words.split()], check=True, **options)
    assert results_in("empty/results")[0]["test_nll"] < 22
    assert Path("empty/results/tables/other_runs.csv").exists()
