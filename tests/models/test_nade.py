import itertools
import math

import numpy as np
import pytest
import torch

from made_bench import Domain
from made_bench.models.orderless import draw_observed
from tests.helpers import all_rows, scrambled


def test_nade_follows_the_papers_equations():
    model, x = scrambled("nade hidden=[5]", Domain(4, True)), all_rows(4)
    a, total = model.c, 0
    for d, dim in enumerate(model.ordering):
        p = (a.sigmoid() @ model.V[d] + model.b[d]).sigmoid()
        total = total + torch.where(x[:, dim] == 1, p, 1 - p).log()
        a = a + x[:, dim, None] * model.W[d]
    torch.testing.assert_close(model.log_prob(x), total)


def test_rnade_rescales_each_positions_whole_pre_activation():
    model, x = scrambled("rnade hidden=[5]", Domain(3, False)), torch.randn(4, 3).double()
    hidden = (model.rho[2] * (model.c + x[:, :2] @ model.W[:2])).relu()
    torch.testing.assert_close(model.outputs(x)[:, -30:], (hidden @ model.V.T + model.b)[:, -30:])


@pytest.mark.parametrize(
    "words", ["nade hidden=[5]", "deep_nade hidden=[5] orderings=1", "made hidden=[5]"]
)
def test_samples_match_under_an_ordering_that_is_not_its_own_inverse(words):
    def ordering(model):
        if hasattr(model, "mask"):
            return model.mask(0).ordering
        return model.ordering(0) if callable(model.ordering) else model.ordering

    models = (scrambled(words, Domain(3, True), seed=seed) for seed in itertools.count())
    model = next(model for model in models if ordering(model).tolist() == [1, 2, 0])
    codes = (
        model.sample(20_000, torch.Generator().manual_seed(0)) @ torch.tensor([4, 2, 1.0]).double()
    )
    frequencies = codes.long().bincount(minlength=8).double() / 20_000
    torch.testing.assert_close(frequencies, model.score(all_rows(3)).exp(), rtol=0, atol=0.015)


@pytest.mark.parametrize(
    "words",
    [
        "hidden=[5]",
        "hidden=[5,6]",
        "hidden=[5] input_mask=false",
        "hidden=[5] centred=true",
    ],
)
def test_the_orderless_loss_is_unbiased_for_the_mean_over_orderings(words):
    model, x = scrambled(f"deep_nade {words}", Domain(4, True)), all_rows(4)
    orderings = map(np.array, itertools.permutations(range(4)))
    exact = torch.stack([model.ordered_conditionals(x, order).sum(1) for order in orderings]).mean(
        0
    )
    expectation = sum(
        model.orderless_log_prob(x, observed.expand_as(x)) / (4 * math.comb(4, int(observed.sum())))
        for observed in all_rows(4)[:-1]
    )
    torch.testing.assert_close(expectation, exact)


def test_observed_sets_have_a_uniform_size_and_are_uniform_within_it():
    observed = draw_observed(torch.empty(60_000, 3), torch.Generator().manual_seed(0))
    frequencies = (observed @ torch.tensor([4, 2, 1.0])).long().bincount(minlength=8) / 60_000
    wanted = torch.tensor([3, 1, 1, 1, 1, 1, 1, 0]) / 9
    torch.testing.assert_close(frequencies, wanted, rtol=0, atol=0.006)


def test_the_orderless_validation_loss_uses_fixed_masks():
    model = scrambled("deep_nade hidden=[5] valid_masks=50", Domain(4, True))
    assert model.validation_loss(all_rows(4)) == model.validation_loss(all_rows(4))


def test_pretraining_adds_a_layer_and_keeps_those_below():
    model = scrambled("deep_nade hidden=[5,6] pretrain_epochs=2", Domain(4, True))
    first, top = model.layers[0].weight.clone(), model.V.clone()
    depths = []
    for stage in range(3):
        model.begin_stage(stage)
        depths.append(model.depth)
    assert (model.pretraining, depths) == ([2, 2], [1, 2, 2])
    assert model.layers[0].weight.equal(first)
    assert not model.V.equal(top)


def test_a_centred_layer_reads_centred_values_and_a_centred_mask():
    model, x = scrambled("deep_nade hidden=[5] centred=true", Domain(4, True)), all_rows(4)
    rows = torch.tensor([[1, 0, torch.nan, 1], [1, 1, 1, 0], [0, 0, 0, torch.nan]])
    model.initialise(rows)
    mask, layer = x.flip(0).roll(3, 0), model.layers[0]
    centred = (x - rows.nanmean(0)) * mask, 0.3 * (mask - 0.95 * mask.mean(1, keepdim=True))
    wanted = torch.cat(centred, dim=1) @ layer.parametrizations.weight.original
    torch.testing.assert_close(torch.cat([x * mask, mask], dim=1) @ layer.weight, wanted)
