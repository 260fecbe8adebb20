"""Each kernel against its torch expression in float64, in values and in gradients."""

import os
import subprocess
import sys

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from made_bench.kernels import jit, update
from made_bench.kernels.linear import Connections, linear, linear_expression
from made_bench.kernels.tied import tied_expression, tied_layer
from made_bench.runs.machine import isolated
from tests.helpers import ROOT

sizes = st.sampled_from([1, 2, 5, 6, 7, 15, 16, 17, 33, 63, 64, 65, 130])
seeds = st.integers(0, 1000)
spreads = st.sampled_from([0.01, 1.0, 1e4])


def inputs(rows, dims, binary):
    x = (torch.rand(rows, dims) < 0.3).float() if binary else torch.randn(rows, dims)
    x[:1], x[1:2] = 0, 1
    return x


def values_and_gradients(function, tensors, dtype):
    tensors = [t.detach().to(dtype).requires_grad_(t.requires_grad) for t in tensors]
    y = function(*tensors)
    weights = torch.randn(y.shape, generator=torch.Generator().manual_seed(0)).to(dtype)
    return [y, *torch.autograd.grad(y, [t for t in tensors if t.requires_grad], weights)]


def assert_agree(kernel, expression, tensors, tolerance=2e-5):
    ours = values_and_gradients(kernel, tensors, torch.float32)
    exact = values_and_gradients(expression, tensors, torch.float64)
    for got, wanted in zip(ours, exact, strict=True):
        scale = max(1.0, wanted.abs().max().item())
        torch.testing.assert_close(got.double(), wanted, rtol=0, atol=tolerance * scale)


@given(sizes, sizes, sizes, seeds, spreads, st.booleans(), st.booleans(), st.booleans())
def test_linear(rows, fan_in, fan_out, seed, spread, masked, shuffled, relu):
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    first = np.sort(random.integers(0, fan_out + 1, fan_in)) * masked
    places = (random.permutation(fan_in), random.permutation(fan_out)) if shuffled else None
    connections = Connections(first, places)
    tensors = [
        inputs(rows, fan_in, binary=seed % 2),
        spread * torch.randn(fan_in, fan_out),
        torch.randn(fan_out),
    ]
    assert_agree(
        lambda *args: linear(*args, connections, relu=relu),
        lambda *args: linear_expression(*args, connections, relu),
        [tensor.requires_grad_() for tensor in tensors],
    )


def tied_tensors(rows, dims, units, outputs, per_position, binary, spread=1.0):
    positions = dims if per_position else 1
    return [
        inputs(rows, dims, binary),
        (spread * torch.randn(dims, units)).requires_grad_(),
        (0.5 + torch.rand(positions, 1)).requires_grad_(per_position),
        torch.randn(positions, units, requires_grad=True),
        torch.randn(dims, outputs, units, requires_grad=True),
    ]


@pytest.mark.parametrize("activation", ["sigmoid", "relu"])
@given(sizes, sizes, sizes, st.sampled_from([1, 3, 7]), st.booleans(), st.booleans(), seeds)
def test_tied_layer(activation, rows, dims, units, outputs, per_position, binary, seed):
    torch.manual_seed(seed)
    assert_agree(
        lambda *args: tied_layer(*args, activation),
        lambda *args: tied_expression(*args, activation),
        tied_tensors(rows, dims, units, outputs, per_position, binary),
    )


@pytest.mark.parametrize("outputs", [1, 3])
@pytest.mark.parametrize("activation", ["sigmoid", "relu"])
def test_tied_layer_with_huge_weights(activation, outputs):
    torch.manual_seed(0)
    assert_agree(
        lambda *args: tied_layer(*args, activation),
        lambda *args: tied_expression(*args, activation),
        tied_tensors(9, 12, 21, outputs, per_position=False, binary=True, spread=1e6),
    )


@pytest.mark.parametrize("activation", ["sigmoid", "relu"])
def test_a_nan_weight_is_not_hidden(activation):
    x, W, *rest = tied_tensors(3, 4, 5, 1, per_position=False, binary=True)
    W.data[0, 0] = torch.nan
    assert tied_layer(x, W, *rest, activation)[1, 1:].isnan().all()
    assert linear(x, W, None, relu=True)[1, 0].isnan()


@pytest.mark.parametrize("rows", [21, 131])
def test_results_do_not_depend_on_the_thread_count(rows):
    torch.manual_seed(0)
    tied = tied_tensors(101, 70, 300, 1, per_position=False, binary=True)
    dense = [torch.randn(shape, requires_grad=True) for shape in [(rows, 200), (200, 300), (300,)]]

    def results(threads):
        with isolated(torch.device("cpu"), threads):
            sigmoid = values_and_gradients(
                lambda *a: tied_layer(*a, "sigmoid"), tied, torch.float32
            )
            return sigmoid + values_and_gradients(linear, dense, torch.float32)

    assert all(map(torch.equal, results(1), results(2), strict=True))


@pytest.mark.parametrize(
    ("rule", "constants"),
    [
        (update.SGD, (0.1, 0.09, 0.9)),
        (update.ADAGRAD, (0.1, 1e-6)),
        (update.ADADELTA, (1.0, 0.95, 1e-7)),
        (update.ADAM, (0.1, 0.5, 0.9, 0.999, 1e-8)),
    ],
)
@given(size=sizes, seed=seeds)
def test_update(rule, constants, size, seed):
    torch.manual_seed(seed)
    weight, state = torch.randn(size, 3), torch.zeros(rule.slots, 3 * size)
    exact, exact_state = weight.double(), state.double()
    step = update.updater(rule, weight, state, (0.1, 0.2, 3.0))
    for gradient in torch.randn(3, size, 3):
        step(gradient, constants)
        update.update_expression(
            rule, exact, exact_state, (0.1, 0.2, 3.0), gradient.double(), constants
        )
    torch.testing.assert_close(weight, exact.float(), rtol=1e-4, atol=1e-5)
    torch.testing.assert_close(state, exact_state.float(), rtol=1e-4, atol=1e-5)


def test_running_values_decay_to_zero_without_denormals():
    weight, state = torch.ones(5), torch.full((2, 5), 1e-29)
    step = update.updater(update.ADADELTA, weight, state, (0.0, 0.0, 0.0))
    for _ in range(60):
        step(torch.zeros(5), (1.0, 0.95, 1e-7))
    assert not state.any()


SCRIPT = """
import torch
from made_bench.kernels import linear, linear_cpu, simd, update
x, w = torch.randn(7, 70), torch.randn(70, 90)
assert linear.linear(x, w, None).allclose(x @ w, atol=1e-4)
update.updater(update.SGD, w, torch.zeros(1, w.numel()), (0.0,) * 3)(w.clone(), (0.1, 0.09, 0.9))
kernels = linear_cpu.forward, update._compiled(update.SGD)
print(simd.WIDTH, sum(len(kernel.stats.cache_misses) for kernel in kernels))
"""


def test_kernels_run_on_a_plain_processor_and_are_compiled_once(tmp_path):
    plain = {
        "NUMBA_CPU_NAME": "generic",
        "NUMBA_CPU_FEATURES": "",
        "NUMBA_CACHE_DIR": str(tmp_path),
    }
    command = [sys.executable, "-c", SCRIPT]
    outputs = [subprocess.check_output(command, env=os.environ | plain, cwd=ROOT) for _ in "12"]
    assert outputs == [b"16 2\n", b"16 0\n"]


def test_a_read_only_cache_is_replaced_by_a_temporary_one(tmp_path, monkeypatch):
    (tmp_path / "cache").mkdir(mode=0o555)
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    assert not jit._cache_folder.__wrapped__().startswith(str(tmp_path))
