import pytest
import torch
from scipy import stats

from made_bench.models.distributions import Bernoulli
from made_bench.models.mixtures import GaussianMixture
from tests.helpers import all_rows

MIXTURE = GaussianMixture(components=2, scale_mean_gradient=True, steps=[0.0])


@pytest.mark.parametrize("distribution", [Bernoulli(), MIXTURE])
def test_extreme_outputs_give_finite_losses_gradients_and_samples(distribution):
    outputs = (200 * all_rows(distribution.size) - 100).float().requires_grad_()
    loss = distribution.training_log_prob(outputs, torch.ones(len(outputs)))
    (gradient,) = torch.autograd.grad(loss.sum(), outputs)
    draws = distribution.sample(outputs, torch.Generator().manual_seed(0))
    assert torch.cat([loss, gradient.ravel(), draws]).isfinite().all()


@pytest.mark.parametrize(
    ("outputs", "limit"),
    [([0.3, -0.5, -2, 1, -1, 0.5], 20), ([0, 0, 0, 0, 2, 3], 200), ([0, 0, 0, 0, 100, 100], 2e6)],
)
def test_a_mixture_integrates_to_one_and_its_samples_follow_it(outputs, limit):
    outputs, grid = torch.tensor(outputs).double(), torch.linspace(-limit, limit, 20_001).double()
    density = MIXTURE.log_prob(outputs.expand(len(grid), -1), grid).exp()
    cdf = torch.cumulative_trapezoid(density, grid)
    assert cdf[-1].item() == pytest.approx(1, abs=1e-4)
    draws = MIXTURE.sample(outputs.expand(5000, -1), torch.Generator().manual_seed(0))
    assert stats.kstest(cdf[torch.searchsorted(grid[1:], draws)], "uniform").pvalue > 0.01


def test_training_scales_each_means_gradient_by_its_standard_deviation():
    outputs, x = torch.randn(5, 6, requires_grad=True), torch.randn(5)
    (true,) = torch.autograd.grad(MIXTURE.log_prob(outputs, x).sum(), outputs)
    (scaled,) = torch.autograd.grad(MIXTURE.training_log_prob(outputs, x).sum(), outputs)
    true[:, 2:4] *= outputs.detach()[:, 4:].exp()
    torch.testing.assert_close(scaled, true)
