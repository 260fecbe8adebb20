"""A row's conditionals: one distribution for each dimension, which need not be of one kind.

A network reads a flat vector of features and writes a flat vector of parameters. In both, each
dimension has a run of adjacent places, in the order of the dimensions.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Literal

import numpy as np
import torch
from torch import Tensor, nn

from made_bench.kernels.device import on_device, take
from made_bench.kernels.jit import Indices
from made_bench.models.base import Domain, Variable
from made_bench.models.distributions import Bernoulli, Categorical, Distribution
from made_bench.models.location_scale import FixedVariance, Gaussian, Laplace, SinhArcsinh
from made_bench.models.mixtures import LogisticMixture, Mixture

RealDistribution = Literal["fv", "gaussian", "laplace", "sas", "mog", "mol", "logistic"]

_FAMILIES: dict[str, type[Gaussian | Laplace]] = {
    "gaussian": Gaussian,
    "mog": Gaussian,
    "laplace": Laplace,
    "mol": Laplace,
    "sas": SinhArcsinh,
}


def places(sizes: Indices, dims: Indices) -> Indices:
    """The places of `dims`, one run after another, where dimension d has sizes[d] places."""
    if (total := sizes.sum()) == len(sizes):
        return dims
    starts, lengths = (sizes.cumsum() - sizes)[dims], sizes[dims]
    shifts: Indices = (starts - (lengths.cumsum() - lengths)).repeat(lengths)
    return shifts + np.arange(total)


class Conditionals:
    """Dimensions of one kind are computed together.

    `variables` are those of the domain's dimensions `dims`, for any of which `real` gives a
    distribution. A model must register `log_scale`, the fixed variances, as its own.
    """

    def __init__(
        self,
        variables: Sequence[Variable],
        dims: Indices,
        real: Callable[[Indices], Distribution],
        log_scale: nn.Module | None,
    ) -> None:
        self._variables, self._dims, self._real, self.log_scale = variables, dims, real, log_scale
        self._alike = len(set(variables)) == 1 and log_scale is None
        kinds = defaultdict(list)
        for dim, variable in enumerate(variables):
            kinds[variable.kind, variable.categories].append(dim)
        self._groups = [(self._distribution(dims), len(dims)) for dims in kinds.values()]
        self._grouped = np.concatenate(list(kinds.values()))  # the dimensions, group by group
        shapes = [(shared.inputs, shared.size) for shared, n in self._groups for _ in range(n)]
        self.input_sizes, self.output_sizes = np.array(shapes)[self._grouped.argsort()].T
        self.inputs, self.outputs = int(self.input_sizes.sum()), int(self.output_sizes.sum())
        self._limits = np.array([variable.categories or np.inf for variable in variables])
        # Whether each dimension has one feature, and as many parameters as any other.
        self.regular = len(kinds) == 1 and not variables[0].categories

    def _distribution(self, dims: list[int]) -> Distribution:
        first = self._variables[dims[0]]
        if first.kind == "real":
            return self._real(self._dims[dims])
        return Bernoulli() if first.kind == "binary" else Categorical(first.categories)

    @cached_property
    def each(self) -> list[Distribution]:
        """By dimension, for work that goes one dimension at a time."""
        if self._alike:
            return [self._distribution([0])] * len(self._variables)
        return [self._distribution([dim]) for dim in range(len(self._variables))]

    def reordered(self, ordering: Indices) -> Conditionals:
        if self._alike:
            return self
        variables = [self._variables[dim] for dim in ordering]
        return Conditionals(variables, self._dims[ordering], self._real, self.log_scale)

    def known(self, x: Tensor) -> Tensor:
        """1 where a cell is neither missing nor an unseen category, else 0."""
        return (x < on_device(self._limits, x)).to(x.dtype)

    def _by_group(self, x: Tensor) -> tuple[Tensor, ...]:
        return take(x, self._grouped).split_with_sizes([n for _, n in self._groups], dim=1)

    def _by_dim(self, parts: list[Tensor], sizes: Indices) -> Tensor:
        return take(torch.cat(parts, dim=1), places(sizes, self._grouped).argsort())

    def features(self, x: Tensor) -> Tensor:
        """(B, D) -> (B, inputs)"""
        if len(self._groups) == 1:
            return self._groups[0][0].features(x)
        pairs = zip(self._groups, self._by_group(x), strict=True)
        return self._by_dim([shared.features(x) for (shared, _), x in pairs], self.input_sizes)

    def mean_features(self, rows: Tensor, like: Tensor) -> Tensor:
        """Over each dimension's known cells: (N, D) -> (inputs,). Binary rows may be bytes."""
        sums, counts = like.new_zeros(self.inputs), like.new_zeros(self.inputs)
        for x in (chunk.to(like) for chunk in rows.split(4096)):
            known = self.per_feature(self.known(x))
            sums += (self.features(x.nan_to_num()) * known).sum(0)
            counts += known.sum(0)
        return sums / counts.clamp(min=1)

    def per_feature(self, per_dim: Tensor) -> Tensor:
        """(B, D) -> (B, inputs), each value repeated for its dimension's features."""
        if self.inputs == len(self.input_sizes):
            return per_dim
        return take(per_dim, np.arange(len(self.input_sizes)).repeat(self.input_sizes))

    def log_prob(self, outputs: Tensor, x: Tensor, *, training: bool = False) -> Tensor:
        """(B, outputs) and (B, D) -> (B, D)"""

        def of_group(shared: Distribution, outputs: Tensor, x: Tensor) -> Tensor:
            log_prob = shared.training_log_prob if training else shared.log_prob
            return log_prob(outputs.reshape(*x.shape, shared.size), x)

        if len(self._groups) == 1:
            return of_group(self._groups[0][0], outputs, x)
        widths = [shared.size * n for shared, n in self._groups]
        parts = take(outputs, places(self.output_sizes, self._grouped)).split(widths, dim=1)
        shared = [distribution for distribution, _ in self._groups]
        log_probs = list(map(of_group, shared, parts, self._by_group(x), strict=True))
        return take(torch.cat(log_probs, dim=1), self._grouped.argsort())

    def initial_outputs(self, rows: Tensor) -> Tensor:
        """Starting values for the output biases: (N, D) -> (outputs,)."""
        if len(self._groups) == 1:
            return self._groups[0][0].initial_outputs(rows).ravel()
        pairs = zip(self._groups, self._by_group(rows), strict=True)
        parts = [shared.initial_outputs(x).reshape(1, -1) for (shared, _), x in pairs]
        return self._by_dim(parts, self.output_sizes)[0]


def conditionals_for(
    domain: Domain, real: RealDistribution | None, components: int, scale_mean_gradient: bool
) -> Conditionals:
    """Real dimensions get the distribution named by `real`."""
    if real is None and "real" in domain.kinds:
        domain.require_binary("use model=rnade or model=deep_nade, or add model.distribution=mog")
    log_scale = nn.ParameterList([torch.zeros(1, domain.dims)])  # follows the model to a device

    def distribution(dims: Indices) -> Distribution:
        steps = [domain.variables[dim].step for dim in dims]
        if real == "logistic":
            return LogisticMixture(components, steps)
        if real == "fv":
            return FixedVariance(steps, scale_mean_gradient, lambda: take(log_scale[0], dims)[0])
        single = _FAMILIES[str(real)](steps, scale_mean_gradient)
        return Mixture(single, components) if real in ("mog", "mol") else single

    return Conditionals(
        domain.variables, np.arange(domain.dims), distribution, log_scale if real == "fv" else None
    )
