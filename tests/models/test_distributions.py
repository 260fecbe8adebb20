import pytest
import torch
from scipy import stats

from made_bench.models.distributions import Bernoulli
from made_bench.models.location_scale import FixedVariance, Gaussian, Laplace, SinhArcsinh
from made_bench.models.mixtures import Mixture
from tests.helpers import all_rows

GAUSSIAN, LAPLACE, SAS = (kind([0.0], True) for kind in (Gaussian, Laplace, SinhArcsinh))
FV = FixedVariance([0.0], True, lambda: torch.tensor([-0.7]))
MOG, MOL = Mixture(GAUSSIAN, 2), Mixture(LAPLACE, 2)


@pytest.mark.parametrize("distribution", [Bernoulli(), FV, GAUSSIAN, LAPLACE, SAS, MOG, MOL])
def test_extreme_outputs_give_finite_losses_gradients_and_samples(distribution):
    outputs = (200 * all_rows(distribution.size) - 100).float().requires_grad_()
    loss = distribution.training_log_prob(outputs, torch.ones(len(outputs)))
    (gradient,) = torch.autograd.grad(loss.sum(), outputs)
    draws = distribution.sample(outputs, torch.Generator().manual_seed(0))
    assert torch.cat([loss, gradient.ravel(), draws]).isfinite().all()


@pytest.mark.parametrize(
    ("distribution", "outputs"),
    [
        (FV, [1.5]),
        (GAUSSIAN, [-1, 0.5]),
        (LAPLACE, [-1, 0.5]),
        (SAS, [1, -0.5, 0.8, -0.6]),
        (SAS, [1, 0.5, -100, 100]),
        *(
            (mixture, outputs)
            for mixture in (MOG, MOL)
            for outputs in ([0.3, -0.5, -2, 1, -1, 0.5], [0, 0, 1e5, 1e5, 100, 100])
        ),
    ],
)
def test_a_density_integrates_to_one_and_gives_its_samples_and_its_mean(distribution, outputs):
    outputs, grid = torch.tensor(outputs).double(), torch.linspace(-17, 17, 40_001).double().sinh()
    density = distribution.log_prob(outputs.expand(len(grid), -1), grid).exp()
    cdf = torch.cumulative_trapezoid(density, grid)
    assert cdf[-1].item() == pytest.approx(1, abs=1e-4)
    draws = distribution.sample(outputs.expand(5000, -1), torch.Generator().manual_seed(0))
    assert stats.kstest(cdf[torch.searchsorted(grid[1:], draws)], "uniform").pvalue > 0.01
    mean = torch.trapezoid(grid * density, grid).item()
    assert distribution.best_guess(outputs[None]).item() == pytest.approx(mean, rel=2e-3)


@pytest.mark.parametrize(
    ("distribution", "outputs", "reference"),
    [
        (FV, [2.0], stats.norm(2, torch.e**-0.7)),
        (GAUSSIAN, [2.0, 1.0], stats.norm(2, torch.e)),
        (SAS, [2.0, 1.0, 0.0, 0.0], stats.norm(2, torch.e)),
        (LAPLACE, [2.0, 1.0], stats.laplace(2, torch.e)),
    ],
)
def test_densities_are_scipys(distribution, outputs, reference):
    x = torch.linspace(-5, 5, 7)
    ours = distribution.log_prob(torch.tensor(outputs).expand(7, -1), x)
    assert ours.numpy() == pytest.approx(reference.logpdf(x), rel=1e-5)


@pytest.mark.parametrize(
    ("distribution", "locations", "log_scales"),
    [(MOG, [2, 3], [4, 5]), (MOL, [2, 3], [4, 5]), (GAUSSIAN, [0], [1]), (SAS, [0], [1])],
)
def test_training_scales_each_locations_gradient_by_its_scale(distribution, locations, log_scales):
    outputs, x = torch.randn(5, distribution.size, requires_grad=True), torch.randn(5)
    (true,) = torch.autograd.grad(distribution.log_prob(outputs, x).sum(), outputs)
    (scaled,) = torch.autograd.grad(distribution.training_log_prob(outputs, x).sum(), outputs)
    true[:, locations] *= outputs.detach()[:, log_scales].exp()
    torch.testing.assert_close(scaled, true)
