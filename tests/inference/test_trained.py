import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

import made_bench
from tests.helpers import QUICK, run_folders

SCRIPT = """
import sys, numpy as np, torch, made_bench
torch.manual_seed(123)
for index, run in enumerate(sys.argv[1:]):
    model = made_bench.load(run)
    np.savez(f"{index}.npz", model.log_prob(np.load("bits.npz")["test"]), model.sample(20, seed=5))
"""


def test_a_fresh_process_gives_the_same_scores_and_samples(cli, bits):
    cli(f"train -m {bits} {QUICK} model=made,nade,deep_nade").ok()
    cli(f"train {bits} {QUICK} model=made_sampling model.valid_masks=2 model.test_masks=5").ok()
    subprocess.run([sys.executable, "-c", SCRIPT, *run_folders()], check=True)
    for index, run in enumerate(run_folders()):
        scores, samples = np.load(f"{index}.npz").values()
        np.testing.assert_array_equal(scores, np.load(next(run.glob("*.npy"))))
        np.testing.assert_array_equal(samples, made_bench.load(run).sample(20, seed=5))


def test_real_values_are_in_the_users_units(cli, reals):
    cli(f"train {reals} model=gaussian").ok()
    model, rows = made_bench.load(run_folders()[0]), np.load("reals.npz")["train"]
    wanted = stats.multivariate_normal(rows.mean(0), np.cov(rows.T, bias=True)).logpdf(rows)
    np.testing.assert_allclose(model.log_prob(rows), wanted, rtol=1e-5)
    np.testing.assert_allclose(model.sample(10_000, seed=0).std(0), rows.std(0), rtol=0.03)


@pytest.mark.parametrize(
    ("x", "cause"),
    [
        (np.zeros((2, 5)), "5 columns"),
        (np.full((2, 6), 2), "takes only 0 and 1"),
        (np.zeros(6), "shape"),
    ],
)
def test_rows_of_the_wrong_kind_are_refused(cli, bits, x, cause):
    cli(f"train {bits} model=chow_liu").ok()
    with pytest.raises(made_bench.UserError, match=cause):
        made_bench.load(run_folders()[0]).log_prob(x)
