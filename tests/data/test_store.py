import hashlib
import os
import socket
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from made_bench import UserError
from made_bench.config.schema import DatasetConfig, Environment
from made_bench.data import download
from made_bench.data.formats import write_cache
from made_bench.data.loading import load_data
from tests.helpers import correlated_bits

ROWS = correlated_bits(30, 4)
ENVIRONMENT = Environment("results", "data", None, "cpu", None, 0, False)


@pytest.fixture
def toy(serve):
    """A set in three text files on a loopback server, and the server's requests."""
    Path("upstream").mkdir()
    checksums = {}
    for split, rows in zip(("train", "valid", "test"), np.split(ROWS, 3), strict=True):
        np.savetxt(path := Path("upstream", f"toy.{split}.data"), rows, "%d", ",")
        checksums[path.name] = "sha256:" + hashlib.sha256(path.read_bytes()).hexdigest()
    url, requests = serve("upstream")
    return DatasetConfig("toy", "text", url=url, checksums=checksums, sep=","), requests


def test_parallel_jobs_download_once(toy):
    dataset, requests = toy
    with ThreadPoolExecutor(4) as pool:
        loaded = list(pool.map(lambda _: load_data(dataset, ENVIRONMENT), range(4)))
    assert all(np.array_equal(np.vstack([d.train, d.valid, d.test]), ROWS) for d in loaded)
    assert len(requests) == 3
    assert [path.name for path in Path("data").glob("[!.]*")] == ["toy.h5"]


def test_a_wrong_download_is_not_cached(toy):
    Path("upstream/toy.test.data").write_text("0,0,0,0\n")
    with pytest.raises(UserError, match="wrong checksum"):
        load_data(toy[0], ENVIRONMENT)
    assert not list(Path("data").glob("[!.]*"))


def test_upstream_files_put_in_place_need_no_download(toy):
    data = load_data(toy[0], replace(ENVIRONMENT, data_dir="upstream"))
    assert np.array_equal(data.test, ROWS[20:])
    assert not toy[1]


def test_a_read_only_folder_is_left_alone(toy, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_dir", lambda _: "cache")
    Path("data").mkdir(mode=0o555)
    assert np.array_equal(load_data(toy[0], ENVIRONMENT).train, ROWS[:10])
    assert not os.listdir("data")


def test_a_truncated_cache_is_named(toy):
    load_data(toy[0], ENVIRONMENT)
    os.truncate("data/toy.h5", 900)
    with pytest.raises(UserError, match=r"(?s)toy\.h5 is damaged.*Delete it"):
        load_data(toy[0], ENVIRONMENT)


@pytest.mark.parametrize("silent", [False, True])
def test_offline_one_message_says_what_to_do(cli, monkeypatch, silent):
    monkeypatch.setattr(download, "TIMEOUT_SECONDS", 0.1)
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        if silent:
            server.listen()
        url = f"http://127.0.0.1:{server.getsockname()[1]}"
        message = cli(f"train model=made dataset=adult mirror={url} data_dir=here").refusal()
    assert f"{url}/adult.train.data" in message
    assert "in here" in message
    assert "dataset=digits" in message


def test_other_rows_under_a_sets_name_are_marked(cli):
    write_cache(Path("data/dna.h5"), ["train", "valid", "test"], np.split(ROWS, 3))
    out = cli("train model=chow_liu dataset=dna").ok()
    assert "not the published rows" in out
    assert "NADE Table 2" not in out


def test_data_lists_the_sets_without_downloading(cli):
    lines = {line.split()[0]: line for line in cli("data").ok().splitlines()}
    assert "5000 / 1414 / 26147 x 123" in lines["adult"]
    assert lines["adult"].endswith("not downloaded")


@pytest.mark.real_data
@pytest.mark.parametrize("name", ["adult", "dna"])
def test_the_true_upstream_files_download_and_give_the_published_rows(cli, serve, name):
    sources = Path(os.environ["MADE_BENCH_DATA"], "sources")
    url, _ = serve(next(sources.rglob(f"{name}.*")).parent)
    cli(f"data {name} data_dir=fresh mirror={url}").ok()
    assert "NADE Table 2" in cli(f"train model=chow_liu dataset={name} data_dir=fresh").ok()
