"""What every model must obey, checked by enumeration on a tiny domain. Users can run it too."""

import copy
from collections.abc import Callable

import torch
from torch import Tensor

from made_bench.models.base import Domain, Model

BITS = 4
# A real model is summed on a grid over asinh(x) in [-LIMIT, LIMIT]^2, which reaches far tails.
LIMIT, STEPS, BINS = 6.0, 360, 24
DRAWS = 40_000


def check_contract(build: Callable[[Domain], Model], *, binary: bool = True) -> None:
    """Raise an `AssertionError` that names the first rule which the model breaks.

    `build` makes the model for a domain: its class, or a `functools.partial` of it. The checks run
    in float64 with large random weights, under which a leak from a later dimension shows.
    """
    domain = Domain(BITS, binary, image=(2, 2)) if binary else Domain(2, binary)
    with torch.random.fork_rng([]):
        model, other = (_scrambled(build, domain, seed) for seed in (0, 1))
        with torch.no_grad():
            _check(model, other, binary)


def _require(holds: bool | Tensor, rule: str) -> None:
    if not holds:
        raise AssertionError(rule)


def _scrambled(build: Callable[[Domain], Model], domain: Domain, seed: int) -> Model:
    torch.manual_seed(seed)
    model = build(domain).double()
    rows = torch.randn(60, domain.dims, dtype=torch.float64).cumsum(1)  # correlated columns
    rows = (rows > 0).byte() if domain.binary else rows
    model.initialise(rows)
    parameters = [parameter for parameter in model.parameters() if parameter.requires_grad]
    if not parameters:
        model.fit(rows)
        return model.eval()
    for parameter in parameters:
        # A real model's scales are exponentials of its outputs, and must suit the grid.
        spread = (3.0 if domain.binary else 0.3) / max(parameter.shape, default=1) ** 0.5
        parameter.data += spread * torch.randn_like(parameter)
    gradients = torch.autograd.grad(model.loss(rows.double(), 0), parameters, allow_unused=True)
    finite = all(gradient.isfinite().all() for gradient in gradients if gradient is not None)
    _require(finite, "the loss has gradients that are not finite")
    return model.eval()


def _support(binary: bool) -> tuple[Tensor, Tensor | float]:
    """Every row, or the centre of every cell of the grid, and the volume that each stands for."""
    if binary:
        return torch.cartesian_prod(*[torch.tensor([0.0, 1.0])] * BITS).double(), 1.0
    step = 2 * LIMIT / STEPS
    centres = (torch.arange(STEPS, dtype=torch.float64) + 0.5) * step - LIMIT
    grid = torch.cartesian_prod(centres, centres)
    return grid.sinh(), (step * grid.cosh()).prod(1)


def _histogram(x: Tensor, weights: Tensor, binary: bool) -> Tensor:
    bins, low, high = (2, -0.5, 1.5) if binary else (BINS, -LIMIT, LIMIT)
    dims = x.shape[1]
    return torch.histogramdd(
        x.asinh(), [bins] * dims, range=[low, high] * dims, weight=weights
    ).hist


def _check(model: Model, other: Model, binary: bool) -> None:
    weights, (x, volume) = copy.deepcopy(model.state_dict()), _support(binary)
    few = x if binary else torch.randn(16, 2, dtype=torch.float64)
    _require(model.log_prob(few).shape == (len(few),), "log_prob must give one value per row")

    mass = model.score(x).exp() * volume
    total = mass.sum().item()
    _require(abs(total - 1) < (1e-9 if binary else 2e-3), f"p(x) sums to {total:.9g}, not to 1")
    alone = torch.cat([model.log_prob(row[None]) for row in few])
    _require(alone.allclose(model.log_prob(few)), "a row's log_prob depends on its batch")

    def sample(source: Model, n: int) -> Tensor:
        return source.sample(n, torch.Generator().manual_seed(0)).double()

    draws = sample(model, DRAWS)
    _require(draws.shape == (DRAWS, x.shape[1]), f"sample gave shape {tuple(draws.shape)}")
    expected = _histogram(x, mass * DRAWS, binary)
    counts = _histogram(draws, draws.new_ones(DRAWS), binary)
    close = (counts - expected).abs() < 5 * expected.sqrt() + 5
    _require(close.all(), "the frequencies of samples do not match log_prob")
    _require(sample(model, 50).equal(sample(model, 50)), "sample does not follow its generator")

    unchanged = all(value.equal(weights[name]) for name, value in model.state_dict().items())
    _require(unchanged, "scoring or sampling changed the weights")
    other.load_state_dict(weights)
    same = other.log_prob(few).allclose(alone) and sample(other, 50).equal(sample(model, 50))
    _require(same, "state_dict() misses part of the model: keep masks and orderings in buffers")
