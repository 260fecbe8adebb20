import shutil
import tarfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from made_bench.data.patches import Patches, patch_data, whole_patches
from tests.helpers import results_in, run_folders, save_images, trained_state

SMALL = "dataset=bsds300 dataset.patches=[300,20,50]"
QUICK = "model=rnade_gaussian model.hidden=[4] trainer.updates_per_epoch=2 trainer.max_epochs=3"


def striped(height):
    return np.repeat([[height], [0]], 4, axis=0).repeat(8, axis=1).astype(np.uint8)


def heights(rows):
    """Which images the patches came from."""
    return set(np.rint(25.6 * (rows[:, 0] - rows[:, -1])).astype(int) * 10)


def test_a_patch_is_a_dequantised_window_less_its_mean():
    image = np.random.default_rng(0).integers(256, size=(9, 10), dtype=np.uint8)
    patches = 256 * whole_patches(Patches([image])(600, seed=0))
    windows = np.lib.stride_tricks.sliding_window_view(image, (8, 8)).reshape(6, 64)
    noise = patches[:, None] - (windows - windows.mean(1, keepdims=True))
    window = np.abs(noise).max(2).argmin(1)
    noise = noise[np.arange(600), window]
    assert np.bincount(window).min() > 70
    assert np.ptp(noise, axis=1).max() < 1.001
    assert noise.var() == pytest.approx(63 / 64 / 12, rel=0.02)


def test_splits_share_no_image_and_fresh_rows_come_from_training_images():
    train, test = list(map(striped, range(10, 210, 10))), [striped(250)]
    data, again = (patch_data(train, test, [900, 99, 9]) for _ in range(2))
    assert (len(heights(data.train)), len(heights(data.valid))) == (18, 2)
    assert heights(data.train) | heights(data.valid) == set(range(10, 210, 10))
    assert heights(data.test) == {250}
    assert heights(data.fresh_rows(900, 7)) == heights(data.train)
    assert np.array_equal(data.test, again.test)


def test_each_epoch_draws_new_patches_and_the_run_repeats(cli, monkeypatch):
    checksums, seeds, draw = save_images(), [], Patches.__call__
    monkeypatch.setattr(Patches, "__call__", lambda s, n, k: seeds.append((n, k)) or draw(s, n, k))
    for name in ("first", "second"):
        cli(f"train {QUICK} {SMALL} results_dir={name}", checksums).ok()
    assert len({seed for count, seed in seeds if count == 50 and seed > 2}) == 3
    assert trained_state("first") == trained_state("second")
    assert not results_in("first")[0]["data_published"]


def test_samples_are_drawn_as_whole_patches(cli):
    cli(f"train {QUICK} {SMALL}", save_images()).ok()
    cli(f"sample {run_folders()[0]} -n 1 -o patches.png --nearest").ok()
    nearest = np.array(Image.open("patches.png").convert("L"))[2:58, 60:116].astype(int)
    assert nearest[:28].min() > nearest[28:].max()


@pytest.fixture
def upstream(serve):
    checksums = save_images("upstream")
    Path("upstream/BSDS300/iids_train.txt").write_text("10\n")
    with tarfile.open("upstream/BSDS300-images.tgz", "w:gz") as archive:
        archive.add("upstream/BSDS300", "BSDS300")
    return f"train model=gaussian {SMALL} mirror={serve('upstream')[0]}", checksums


def test_the_archive_is_downloaded_once_and_unpacked(cli, upstream):
    cli(*upstream).ok()
    shutil.rmtree("upstream")
    Path("data/BSDS300/images/train/._10.jpg").write_text("left by a copy")
    assert "already finished" in cli(*upstream).ok()
    Path("data/BSDS300/images/test/150.jpg").unlink()
    assert "wrong checksum" in cli(*upstream).refusal()


def test_a_bad_archive_leaves_nothing(cli, upstream):
    assert "wrong checksum" in cli(upstream[0]).refusal()
    archive = Path("upstream/BSDS300-images.tgz")
    archive.write_bytes(archive.read_bytes()[:500])
    assert "damaged" in cli(*upstream).refusal()
    assert [path.name for path in Path("data").iterdir()] in ([], [".bsds300.lock"])


@pytest.mark.real_data
def test_a_gaussian_has_its_known_score(cli):
    cli("train model=gaussian dataset=bsds300").ok()
    assert results_in()[0]["test_nll"] == pytest.approx(-96.5, abs=0.5)
