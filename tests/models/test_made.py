import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from made_bench import Domain
from made_bench.models.conditionals import conditionals_for
from made_bench.models.distributions import Bernoulli
from made_bench.models.made import UPDATE
from made_bench.models.masks import draw_mask
from made_bench.models.ordering import greedy_ordering
from tests.helpers import all_rows, scrambled


def random_mask(seed, dims, *hidden):
    bits = conditionals_for(Domain(dims, True), None, 1, False)
    return draw_mask(
        np.random.RandomState(seed), bits, hidden, ordering=None, even=False, stored_sorted=False
    )


@pytest.mark.parametrize(
    "words", ["hidden=[3]", "hidden=[200] direct=false", "hidden=[200,200] direct=false"]
)
@pytest.mark.parametrize("masks", [1, 2])
def test_an_output_depends_on_every_earlier_input_and_on_no_other(words, masks):
    model = scrambled(f"made {words} masks={masks} activation=tanh", Domain(6, True), spread=0.1)
    jacobian = torch.autograd.functional.jacobian(
        lambda x: model.outputs(x[None], model.mask(0))[0], torch.rand(6).double()
    )
    assert torch.equal(jacobian != 0, torch.ones(6, 6).tril(-1).bool())


@given(st.lists(st.integers(1, 30), min_size=1, max_size=4), st.integers(0, 1000))
def test_masks_follow_the_papers_rule(widths, seed):
    mask = random_mask(seed, *widths)
    allowed = [
        below[:, None] <= above
        for below, above in zip(mask.degrees, mask.degrees[1:], strict=False)
    ]
    allowed.append(mask.degrees[-1][:, None] < mask.degrees[0])
    for layer, wanted in zip(mask.layers, allowed, strict=True):
        assert np.array_equal(layer.first[:, None] <= np.arange(wanted.shape[1]), wanted)


def test_degrees_span_the_inputs_when_the_layer_is_narrower():
    mask = random_mask(0, 784, 500)
    assert np.histogram(mask.degrees[1], bins=8, range=(1, 783))[0].min() > 40


def test_the_ensemble_is_the_mean_of_its_masks_probabilities():
    model, x = scrambled("made hidden=[9] masks=3", Domain(4, True)), all_rows(4)
    members = torch.stack([model.member_log_prob(x, k) for k in range(3)])
    assert not members[0].allclose(members[1])
    torch.testing.assert_close(model.log_prob(x).exp(), members.exp().mean(0))


def test_training_cycles_through_exactly_the_masks_that_are_scored():
    model, x = scrambled("made hidden=[9] masks=3", Domain(4, True)), all_rows(4)
    for step in range(7):
        torch.testing.assert_close(model.loss(x, step), -model.member_log_prob(x, step % 3).mean())


def test_unlimited_masks_are_new_at_each_update():
    model = scrambled("made_sampling hidden=[9]", Domain(30, True))
    assert len({model.draw(UPDATE, step).ordering.tobytes() for step in range(50)}) == 50


@pytest.mark.parametrize("words", ["hidden=[40,50] conditioning=true", "hidden=[20] masks=2"])
def test_the_one_pass_sampler_draws_what_d_passes_would(words):
    model = scrambled(f"made {words}", Domain(75, True), spread=0.3)  # several of its spans
    mask, generator, x = (
        model.mask(0),
        torch.Generator().manual_seed(0),
        torch.zeros(30, 75).double(),
    )
    with torch.no_grad():
        for d in range(75):
            x[:, d] = Bernoulli().sample(model.outputs(x, mask)[:, d, None], generator)
        assert model.member_sample(30, 0, generator.manual_seed(0))[:, mask.ordering].equal(x)


@pytest.mark.parametrize("first", range(6))
def test_a_greedy_ordering_follows_a_chain_outwards(first):
    steps = torch.randn(5000, 6, generator=torch.Generator().manual_seed(0))
    chain = steps.clone()
    for d in range(1, 6):
        chain[:, d] += 0.8 * chain[:, d - 1]
    shuffled = np.array([3, 0, 5, 1, 4, 2])
    links = shuffled[greedy_ordering(chain[:, shuffled], np.ones(6, np.int64), first)]
    assert links[0] == shuffled[first]
    assert [np.ptp(links[: count + 1]) for count in range(6)] == list(range(6))


def test_a_greedy_ordering_takes_categories_and_constant_columns():
    category = torch.eye(3)[torch.arange(600) % 3]
    noise, constant = (torch.arange(600.0) % 2)[:, None], torch.zeros(600, 1)
    features = torch.cat([category, noise, constant, category[:, :1]], dim=1)
    assert greedy_ordering(features, np.array([3, 1, 1, 1]), 0).tolist()[:2] == [0, 3]
