"""One contract over all models, and proof that it catches what it is there for."""

from functools import partial

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.utils._python_dispatch import TorchDispatchMode

from examples.gru import GRU
from made_bench import Domain, check_contract
from made_bench.config.catalogue import choices
from made_bench.config.schema import AdadeltaConfig
from made_bench.models import base
from made_bench.training.optimizer import Optimizer
from tests.helpers import all_rows, builder, scrambled

NETWORKS = [
    "made hidden=[9]",
    "made hidden=[9,7] activation=softplus conditioning=true masks=3",
    "made hidden=[2] activation=tanh direct=false ordering=natural",
    "made_sampling hidden=[9] test_masks=5",
    "made hidden=[9,7] centred=true even_degrees=true dropout=0.5 masks=2",
    "made hidden=[9] ordering=greedy",
    "fvsbn",
    "nade hidden=[9]",
    "nade hidden=[9] activation=relu ordering=natural",
    "deep_nade hidden=[9] orderings=3",
    "deep_nade hidden=[9] orderings=1 input_mask=false activation=sigmoid",
    "deep_nade hidden=[9,5,7] orderings=2 pretrain_epochs=1",
    "deep_nade hidden=[9] orderings=2 centred=true",
    "deep_nade hidden=[9,5] orderings=2 centred=true",
    "conv_nade hidden=[3,4] orderings=2",
    "conv_deep_nade hidden=[3] dense=[5] orderings=single input_mask=false",
]
BINARY = [*NETWORKS, "mob components=3", "chow_liu"]
REAL_NETWORKS = [
    "rnade hidden=[9] components=2",
    "deep_nade hidden=[9] orderings=2 components=2",
    "deep_nade hidden=[9,5] orderings=2 components=2",
    "made hidden=[9] distribution=mog components=2",
    "made hidden=[9] distribution=mog components=2 masks=2",
]
REAL_NETWORKS += [
    words
    for name in ("fv", "gaussian", "laplace", "sas", "mol")
    for words in (
        f"rnade_{name} hidden=[9] components=2",
        # Bounded outputs, since the grid cannot resolve the narrow ridges of far tails.
        f"made hidden=[9] distribution={name} components=2 masks=3 direct=false activation=tanh",
        f"deep_nade hidden=[9] distribution={name} components=2 orderings=3",
    )
]
REAL = [*REAL_NETWORKS, "gaussian"]
EVERY_NETWORK = [(words, words in NETWORKS) for words in NETWORKS + REAL_NETWORKS]


@pytest.mark.parametrize("words", BINARY + REAL)
def test_contract(words):
    check_contract(builder(words), binary=words in BINARY)


def test_the_contract_is_run_on_every_model():
    assert {words.split()[0] for words in BINARY + REAL} == set(choices("model"))


def test_the_example_keeps_the_contract():
    check_contract(partial(GRU, units=4))


class Leaky(GRU):
    def logits(self, x):
        return super().logits(x) + x.roll(-1, 1)


class Reversed(GRU):
    def sample(self, n, generator):
        return super().sample(n, generator).flip(1)


class Unseeded(GRU):
    def sample(self, n, generator):
        return super().sample(n, None)


class Forgetful(GRU):
    def __init__(self, domain, units):
        super().__init__(domain, units)
        self.offset = torch.randn(domain.dims)

    def logits(self, x):
        return super().logits(x) + self.offset


@pytest.mark.parametrize(
    ("broken", "rule"),
    [
        (Leaky, "sums to"),
        (Reversed, "frequencies"),
        (Unseeded, "generator"),
        (Forgetful, "buffers"),
    ],
)
def test_the_contract_catches(broken, rule):
    with pytest.raises(AssertionError, match=rule):
        check_contract(partial(broken, units=4))


@given(st.sampled_from(NETWORKS), st.integers(1, 7), st.integers(0, 1000))
def test_sums_to_one_for_any_size_and_ordering(words, dims, seed):
    model = scrambled(words, Domain(dims, binary=True, image=(1, dims)), spread=2.0, seed=seed)
    assert model.score(all_rows(dims)).logsumexp(0).item() == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize(("words", "binary"), EVERY_NETWORK)
def test_the_fast_path_gives_the_scores_of_the_exact_one(words, binary, monkeypatch):
    model = scrambled(words, Domain(11, binary, image=(11, 1)), spread=0.3)
    x = (torch.rand(50, 11) < 0.4).byte() if binary else torch.randn(50, 11)
    exact = model.score(x)
    monkeypatch.setattr(base, "LARGE_CHUNK_ROWS", 7)  # the last chunk has one row
    torch.testing.assert_close(model.float().score(x), exact, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize(("words", "binary"), EVERY_NETWORK)
def test_an_update_never_reads_a_value_from_the_device(words, binary):
    """Tensors on the meta device have no values, so a step that waited for one would raise."""
    model = builder(words)(Domain(6, binary, image=(2, 3))).to("meta")
    rule = AdadeltaConfig("adadelta", 1.0, "constant", 0.0, 0.1, 0.1, 0.3, 1.0, 0.95, 1e-7)
    written = set()

    class Writes(TorchDispatchMode):
        def __torch_dispatch__(self, function, types, args=(), kwargs=None):
            if function is torch.ops.aten.sub_.Tensor:
                written.add(id(args[0]))
            return function(*args, **kwargs or {})

    with Writes():
        Optimizer(model, rule, 1, 1).step(model.loss(torch.empty(3, 6, device="meta"), 0), 0)
    assert written >= set(map(id, model.parameters()))


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize(("words", "binary"), EVERY_NETWORK)
def test_cuda_gives_the_scores_of_the_cpu(words, binary):
    model = scrambled(words, Domain(11, binary, image=(11, 1)), spread=0.3).float().cuda()
    x = model.sample(50, torch.Generator("cuda").manual_seed(0))
    with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
        scores = model.score(x).cpu()
    torch.testing.assert_close(scores, model.cpu().score(x.cpu()), rtol=1e-4, atol=1e-3)
