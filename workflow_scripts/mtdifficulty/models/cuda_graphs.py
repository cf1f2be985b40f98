"""Gradients on a GPU, from one CUDA graph per batch shape.

The host takes several times as long to launch an update's kernels one by one as the card takes to run them.
"""

from collections.abc import Sequence
from copy import deepcopy

import torch
from torch import Tensor

from mtdifficulty.models.batches import Batch
from mtdifficulty.models.static_backward import StaticBackward, with_static_shape
from mtdifficulty.models.transformer import Transformer


def _inputs(batch: Batch) -> list[Tensor]:
    return [part for part in (batch.source, batch.previous, batch.labels) if part is not None]


class GraphedGradients:
    def __init__(self, model: Transformer, smoothing: float, bf16: bool) -> None:
        self._backward = StaticBackward(model, smoothing, torch.bfloat16 if bf16 else torch.float32)
        self._parameters, self._longest = list(model.parameters()), model.longest
        self._static_batches: dict[Batch, Batch] = {}
        self._graphs: dict[tuple[torch.Size, ...], tuple[torch.cuda.CUDAGraph, Batch]] = {}
        # No result stays in a graph's own memory, so all can share it and run in any order.
        self._pool, self._stream = torch.cuda.graph_pool_handle(), torch.cuda.Stream()

    def __call__(self, batches: Sequence[Batch], tokens: int) -> Tensor:
        """Gives each parameter its gradient of the loss per token. Returns the summed loss."""
        backward = self._backward
        backward.scale.fill_(1 / tokens)
        self._replay(batches[0])
        loss = backward.loss.clone()
        for batch in batches[1:]:
            so_far = backward.gradient.clone()
            self._replay(batch)
            backward.gradient += so_far
            loss += backward.loss
        for parameter, gradient in zip(self._parameters, backward.gradients, strict=True):
            parameter.grad = gradient
        return loss

    def _replay(self, batch: Batch) -> None:
        if batch not in self._static_batches:
            self._static_batches[batch] = with_static_shape(batch, self._longest)
        static = self._static_batches[batch]
        if (shape := tuple(part.shape for part in _inputs(static))) not in self._graphs:
            self._graphs[shape] = self._capture(deepcopy(static))
        graph, captured = self._graphs[shape]
        for destination, part in zip(_inputs(captured), _inputs(static), strict=True):
            destination.copy_(part)
        graph.replay()

    def _capture(self, batch: Batch) -> tuple[torch.cuda.CUDAGraph, Batch]:
        graph = torch.cuda.CUDAGraph()
        self._stream.wait_stream(torch.cuda.current_stream())
        # A resumed job captures in a later epoch, so capturing must not use up any of dropout's numbers.
        with torch.random.fork_rng([torch.cuda.current_device()]), torch.cuda.stream(self._stream):
            self._backward(batch)  # libraries set themselves up on first use, which cannot be captured
            graph.capture_begin(self._pool)
            try:
                self._backward(batch)
            finally:
                graph.capture_end()
        torch.cuda.current_stream().wait_stream(self._stream)
        return graph, batch
