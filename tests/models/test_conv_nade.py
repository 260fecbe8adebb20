import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from made_bench import Domain
from made_bench.errors import UserError
from made_bench.models.conv_nade import fitted_kernels
from scripts.bench.plain_nade import pass_per_step
from tests.helpers import all_rows, builder, scrambled

MNIST = Domain(784, True, image=(28, 28))


def test_the_layers_are_the_papers():
    model, h, shapes = builder("conv_nade")(MNIST), torch.zeros(1, 2, 28, 28), []
    for layer in [*model.valid, *reversed(model.full)]:
        shapes.append((h := layer(h)).shape[1:3])
    assert shapes == [(64, side) for side in (21, 18, 13, 7, 13, 18, 21)] + [(1, 28)]


def test_the_parallel_network_adds_its_logits():
    model, inputs = builder("conv_deep_nade")(MNIST), torch.rand(2, 1568)
    sizes = [layer.weight.shape for layer in model.dense[::2]]
    assert sizes == [(500, 1568), (500, 500), (784, 500)]
    both, dense, model.dense = model.network_outputs(inputs), model.dense(inputs), None
    torch.testing.assert_close(both, dense + model.network_outputs(inputs))


@given(st.lists(st.integers(1, 12), min_size=1, max_size=6), st.integers(1, 40))
def test_fitted_kernels_fit(kernels, side):
    fitted = fitted_kernels(kernels, side)
    assert min(fitted) >= 1
    assert sum(fitted) - len(fitted) < side
    assert fitted == kernels or sum(kernels) - len(kernels) >= side


@given(st.integers(1, 8), st.integers(1, 8), st.sampled_from(["[2,3,2]", "[3,1,2]", "[8,4,6]"]))
def test_windows_give_the_scores_of_whole_passes(height, width, kernels):
    domain = Domain(height * width, True, image=(height, width))
    model = scrambled(f"conv_deep_nade hidden=[3,2,4] dense=[3] kernels={kernels}", domain, 0.5)
    x, ordering = (torch.rand(3, domain.dims) < 0.5).double(), model.ordering(0).tolist()
    with torch.no_grad():
        torch.testing.assert_close(
            model.member_log_prob(x, 0), pass_per_step(model.outputs, x, ordering)
        )


def test_the_estimate_agrees_with_the_exact_figure(monkeypatch):
    monkeypatch.setattr("made_bench.models.orderless.SINGLE_ORDERINGS", 200)
    domain, rows = Domain(6, True, image=(2, 3)), all_rows(6)[5:8]
    exact, rough = (
        scrambled(f"conv_nade hidden=[3] orderings={kind}", domain, spread=0.7)
        for kind in ("single", "estimate")
    )
    parts = [exact.score_part(rows, part) for part in range(exact.parts)]
    estimates = rough.reported_scores(rows.repeat(1000, 1), []).view(1000, 3)
    error = (estimates.var(0) / 1000 + torch.stack(parts).var(0) / 200).sqrt()
    assert error.max() < 0.1
    assert ((estimates.mean(0) - exact.reported_scores(rows, parts)).abs() < 4 * error).all()


def test_known_pixels_are_kept_and_the_rest_follow_them():
    model = scrambled("conv_nade hidden=[3] orderings=1", Domain(4, True, image=(2, 2)))
    x = torch.tensor([1, 0, torch.nan, 1]).double().repeat(20_000, 1)
    drawn = model.complete(x, torch.Generator().manual_seed(0)).mean(0)
    wanted = x[0].nan_to_num(model.predict(x[:1])[2][1].sigmoid().item())
    torch.testing.assert_close(drawn, wanted, rtol=0, atol=0.015)


@pytest.mark.parametrize("domain", [Domain(4, True), Domain(4, False, image=(2, 2))])
def test_other_data_is_refused(domain):
    with pytest.raises(UserError, match="binary images"):
        builder("conv_nade")(domain)
