"""A uniform mixture of models that are trained one by one."""

import torch
from torch import Tensor, nn

from made_bench.errors import UserError
from made_bench.models.base import Ensemble, Model


class Committee(Ensemble):
    """Each model has its own weights, and its own ordering if that is random."""

    def __init__(self, models: list[Model]) -> None:
        if models[0].order_agnostic:
            raise UserError("trainer.members is for fixed-order models: use model.orderings")
        super().__init__(models[0].domain, len(models))
        self.models, self.network = models, nn.ModuleList(models)

    def trained_apart(self) -> list[Model]:
        return self.models

    def member_log_prob(self, x: Tensor, member: int) -> Tensor:
        return self.models[member].log_prob(x)

    def member_log_prob_by_cell(self, x: Tensor, member: int) -> tuple[Tensor, Tensor | None]:
        return self.models[member].log_prob_by_cell(x)

    def member_sample(self, n: int, member: int, generator: torch.Generator) -> Tensor:
        return self.models[member].sample(n, generator)
