import numpy as np
import pytest
import torch
from scipy import stats

from made_bench import Domain, UserError
from tests.helpers import builder, correlated_bits


def test_chow_liu_finds_a_shuffled_chain():
    columns = [3, 0, 4, 1, 2]
    model = builder("chow_liu")(Domain(5, True))
    model.fit(torch.from_numpy(correlated_bits(3000, 5)[:, columns]))
    edges = {frozenset([columns[d], columns[model.parent[d]]]) for d in range(1, 5)}
    assert edges == {frozenset([d, d + 1]) for d in range(4)}


def test_em_never_lowers_the_likelihood():
    torch.manual_seed(0)
    model = builder("mob components=4 alpha=1e-9")(Domain(6, True)).double()
    rows, losses = torch.from_numpy(correlated_bits(500, 6)), []
    for _ in range(15):
        model.fit(rows)
        losses.append(model.validation_loss(rows))
    assert np.diff(losses).max() < 1e-9
    assert losses[-1] < losses[0] - 0.1


def test_the_gaussian_is_scipys():
    rows = np.random.default_rng(0).normal(size=(50, 3)).cumsum(1)
    model = builder("gaussian")(Domain(3, False)).double()
    model.fit(torch.from_numpy(rows))
    wanted = stats.multivariate_normal(rows.mean(0), np.cov(rows.T, bias=True)).logpdf(rows)
    np.testing.assert_allclose(model.score(torch.from_numpy(rows)), wanted)


def test_the_gaussian_refuses_dependent_columns():
    rows = torch.randn(50, 2)
    with pytest.raises(UserError, match="linear function"):
        builder("gaussian")(Domain(3, False)).fit(torch.cat([rows, rows.sum(1, keepdim=True)], 1))
