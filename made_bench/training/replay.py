"""Updates on a GPU as CUDA graphs, since launching their small kernels one by one is most of
the time that they take."""

from collections.abc import Callable

import torch
from torch import Tensor

from made_bench.kernels.device import Copies, keeping
from made_bench.kernels.update import Constants

# From the rows' numbers, the step's number and the optimiser's constants, to the loss.
Update = Callable[[Tensor, int, Constants], Tensor]

MAX_PERIOD = 128  # each graph costs time to record, and memory


def replayed(update: Update, period: int | None, device: torch.device) -> Update:
    """`update`, whose operations repeat after `period` steps, in its fastest form."""
    if device.type != "cuda" or period is None or period > MAX_PERIOD:
        return update
    return _Replay(update, period, device)


class _Replay:
    """Each kind of step runs once as it is, is recorded the second time, and is then replayed."""

    def __init__(self, update: Update, period: int, device: torch.device) -> None:
        self.update, self.period = update, period
        self.stream, self.pool = torch.cuda.Stream(device), torch.cuda.graph_pool_handle()
        self.copies: Copies = {}
        self.inputs: dict[tuple[int, int], tuple[Tensor, Tensor]] = {}
        self.graphs: dict[tuple[int, int], tuple[torch.cuda.CUDAGraph, Tensor]] = {}

    def __call__(self, batch: Tensor, step: int, constants: Constants) -> Tensor:
        kind, values = (step % self.period, len(batch)), torch.tensor(constants)
        if kind not in self.inputs:
            self.inputs[kind] = batch.clone(), values.to(batch.device)
            return self._run(kind, None)
        for recorded, value in zip(self.inputs[kind], (batch, values), strict=True):
            recorded.copy_(value, non_blocking=True)
        if kind not in self.graphs:
            graph = torch.cuda.CUDAGraph()
            self.graphs[kind] = graph, self._run(kind, graph)
        graph, loss = self.graphs[kind]
        graph.replay()
        return loss

    def _run(self, kind: tuple[int, int], graph: torch.cuda.CUDAGraph | None) -> Tensor:
        """On a stream of its own, as recording requires."""
        batch, constants = self.inputs[kind]
        torch.cuda.synchronize(batch.device)
        with torch.cuda.stream(self.stream), keeping(self.copies):
            if graph:
                graph.capture_begin(self.pool)
            loss = self.update(batch, kind[0], constants.unbind())
            if graph:
                graph.capture_end()
        self.stream.synchronize()
        return loss
