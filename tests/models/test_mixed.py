"""Tables of mixed columns, and missing cells, against enumeration."""

import pytest
import torch
from scipy import stats

from made_bench import Domain, UserError
from made_bench.models.base import Variable
from made_bench.models.location_scale import Gaussian
from made_bench.models.mixtures import LogisticMixture, Mixture
from tests.helpers import all_rows, builder, scrambled

STEP = 0.5
VARIABLES = (
    Variable("categorical", 3),
    Variable("real", step=STEP),
    Variable("binary"),
    Variable("categorical", 2),
)
MIXED = Domain(4, False, VARIABLES)
GRID = torch.cartesian_prod(
    torch.arange(3.0), STEP * torch.arange(-1200, 1201), torch.arange(2.0), torch.arange(2.0)
).double()
NETWORKS = [
    "made hidden=[9]",
    "made hidden=[9,5] masks=3 conditioning=true",
    "made hidden=[9] ordering=greedy centred=true",
    "nade hidden=[9]",
    "rnade hidden=[9]",
    "deep_nade hidden=[9] orderings=3",
    "deep_nade hidden=[9] orderings=2 centred=true",
    "deep_nade hidden=[9,5] orderings=2 input_mask=false",
]


def mixed(words):
    return scrambled(f"{words} distribution=logistic components=2", MIXED, spread=0.3)


def assert_frequencies(draws, rows, probabilities):
    found = torch.stack([(draws == row).all(1).sum() for row in rows])
    expected = len(draws) * probabilities
    assert ((found - expected).abs() < 4.5 * expected.sqrt() + 3).all()


@pytest.mark.parametrize("words", NETWORKS)
def test_mixed_rows_sum_to_one_and_samples_follow(words):
    model = mixed(words)
    probabilities = model.score(GRID).exp() * STEP
    assert probabilities.sum().item() == pytest.approx(1, abs=2e-3)
    likeliest = probabilities.topk(60)
    draws = model.sample(40_000, torch.Generator().manual_seed(0))
    assert_frequencies(draws, GRID[likeliest.indices], likeliest.values)


@pytest.mark.parametrize("words", NETWORKS)
def test_the_kernels_give_the_same_scores_after_reloading(words):
    model, x = mixed(words), GRID[14_350:14_450]
    other = scrambled(f"{words} distribution=logistic components=2", MIXED, seed=1).float()
    other.load_state_dict(model.state_dict())
    torch.testing.assert_close(other.score(x), model.score(x), rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("words", ["made hidden=[9]", "nade hidden=[9]", "deep_nade orderings=1"])
def test_cells_add_up_to_their_row_and_stand_in_their_own_column(words):
    x = torch.tensor([[3, 0.5, 1, 0], [0, 0.5, 1, 2]]).double()  # each with an unseen category
    total, cells = mixed(words).log_prob_by_cell(x)
    torch.testing.assert_close(cells.sum(1), total)
    assert (cells == 0).nonzero().tolist() == [[0, 0], [1, 3]]


@pytest.mark.parametrize("words", ["chow_liu", "gaussian"])
def test_other_models_refuse_mixed_columns(words):
    with pytest.raises(UserError, match="binary and categorical and real columns"):
        builder(words)(MIXED)


@pytest.fixture(params=["hidden=[9]", "hidden=[9,5]"])
def orderless(request):
    return scrambled(f"deep_nade {request.param} orderings=4", Domain(4, True, incomplete_rows=1))


def observed_first(model, member, missing):
    ordering = model.ordering(member)
    return ordering[missing.numpy()[ordering].argsort(kind="stable")]


def completions(model, row):
    """Every completion, and its probability under each member with the observed cells first."""
    missing = row.isnan()
    rows = all_rows(4)[((all_rows(4) == row) | missing).all(1)]
    orderings = [observed_first(model, member, missing) for member in range(model.members)]
    joint = [model.ordered_conditionals(rows, ordering).sum(1).exp() for ordering in orderings]
    return rows, torch.stack(joint).detach()


@pytest.mark.parametrize("missing", [[0], [3], [0, 2], [0, 1, 3]])
def test_incomplete_rows_are_scored_and_completed_as_enumeration_says(orderless, missing):
    row = torch.tensor([1, 0, 1, 1.0]).double()
    row[missing] = torch.nan
    rows, joint = completions(orderless, row)
    assert orderless.score(row[None]).exp().item() == pytest.approx(joint.mean(0).sum().item())
    draws = orderless.complete(row.repeat(40_000, 1), torch.Generator().manual_seed(0))
    assert_frequencies(draws, rows, joint.sum(0) / joint.sum())


def test_the_prediction_of_a_lone_missing_cell_is_its_conditional(orderless):
    row = torch.tensor([1, torch.nan, 1, 0]).double()
    _, joint = completions(orderless, row)
    distribution, outputs = orderless.predict(row[None])[1]
    torch.testing.assert_close(distribution.probabilities(outputs)[0], joint.sum(0) / joint.sum())


def test_the_loss_of_an_incomplete_row_is_unbiased_for_its_observed_cells(orderless):
    row = torch.tensor([[1, torch.nan, 0, torch.nan]]).double()
    orderings = torch.tensor([[0, 2, 1, 3], [2, 0, 1, 3]]).numpy()
    exact = sum(orderless.ordered_conditionals(row, order).sum().item() for order in orderings) / 2
    assert -orderless.loss(row.repeat(100_000, 1), 0).item() == pytest.approx(exact, rel=0.02)


@pytest.mark.parametrize("step", [1e-4, 0.3, 5.0])
def test_the_logistic_mixture_is_a_density_with_the_mean_that_it_reports(step):
    mixture, outputs = LogisticMixture(2, [step]), torch.tensor([0.3, 0, -2, 4, -1, -2]).double()
    grid = torch.linspace(-7, 7, 40_001).double().sinh()
    density = mixture.log_prob(outputs.expand(len(grid), -1), grid).exp()
    assert torch.trapezoid(density, grid).item() == pytest.approx(1, abs=1e-4)
    mean = torch.trapezoid(density * grid, grid).item()
    assert mixture.best_guess(outputs[None]).item() == pytest.approx(mean, abs=1e-3)


def test_fine_logistic_samples_follow_the_density():
    mixture, outputs = LogisticMixture(2, [0.0]), torch.tensor([0.3, 0, -2, 4, -1, -2]).double()
    grid = torch.linspace(-7, 7, 40_001).double().sinh()
    density = mixture.log_prob(outputs.expand(len(grid), -1), grid).exp()
    draws = mixture.sample(outputs.expand(5000, -1), torch.Generator().manual_seed(0))
    ranks = torch.cumulative_trapezoid(density, grid)[torch.searchsorted(grid[1:], draws)]
    assert stats.kstest(ranks, "uniform").pvalue > 0.01


@pytest.mark.parametrize("mixture", [LogisticMixture(1, [0.1]), Mixture(Gaussian([0.1], True), 1)])
def test_no_density_exceeds_one_over_the_step(mixture):
    spike = torch.tensor([[0, 0, -100.0]])
    assert 5 < mixture.log_prob(spike, torch.zeros(1)).exp().item() <= 10.0001


def test_the_farthest_values_have_finite_losses_and_gradients():
    outputs = (200 * all_rows(3) - 100).float().requires_grad_()
    loss = LogisticMixture(1, [1e-4]).log_prob(outputs, torch.full((8,), 1e15))
    assert torch.cat([loss, torch.autograd.grad(loss.sum(), outputs)[0].ravel()]).isfinite().all()
