"""What a careful user would write in place of D passes: a running sum, and one output a step."""

import torch
from torch import Tensor

from made_bench.models.deep_nade import DeepNADE
from scripts.bench.plain_made import Degrees, DenseMade
from scripts.bench.plain_nade import bernoulli


def sample(made: DenseMade, n: int, degrees: Degrees, generator: torch.Generator) -> Tensor:
    made.use(degrees)
    W, V, A = (layer.weight * layer.mask for layer in made.layers)
    a, b, W = made.layers[0].bias.repeat(n, 1), made.layers[1].bias, W.T.contiguous()
    x: Tensor = a.new_zeros(n, len(V))
    for d in degrees[0].argsort().tolist():
        p = (a.relu() @ V[d] + x @ A[d] + b[d]).sigmoid()
        x[:, d] = drawn = (torch.rand(n, generator=generator, device=x.device) < p).float()
        a.addr_(drawn, W[d])
    return x


def log_prob(model: DeepNADE, x: Tensor, ordering: list[int]) -> Tensor:
    first, *upper = model.layers
    assert first.bias is not None
    a, V, total = first.bias.repeat(len(x), 1), model.V.T.contiguous(), x.new_zeros(len(x))
    for d in ordering:
        h = a.relu()
        for layer in upper:
            h = torch.nn.functional.linear(h, layer.weight.T, layer.bias).relu_()
        total += bernoulli(h @ V[d] + model.b[d], x[:, d])
        a.addr_(x[:, d], first.weight[d]).add_(first.weight[x.shape[1] + d])
    return total
