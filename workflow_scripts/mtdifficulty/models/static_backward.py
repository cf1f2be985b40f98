"""A batch's forward and backward pass in a form that a CUDA graph can capture.

It has few shapes, few operations and no value from the host, and its results are always in the same tensors.
"""

from copy import deepcopy

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import parameters_to_vector, vector_to_parameters

from mtdifficulty.models.batches import Batch
from mtdifficulty.models.products import round_up
from mtdifficulty.models.subwords import PAD
from mtdifficulty.models.transformer import Transformer

_LENGTH_MULTIPLE = 8  # PyTorch's attention would pad every mask to this by itself


def with_static_shape(batch: Batch, longest: int) -> Batch:
    """The same batch with its lengths rounded up, and with a label, perhaps PAD, at every position."""

    def widen(subwords: Tensor) -> Tensor:
        length = min(longest, round_up(subwords.size(1), _LENGTH_MULTIPLE))
        return functional.pad(subwords, (0, length - subwords.size(1)), value=PAD)

    labels = torch.full_like(batch.previous, PAD)
    labels.view(-1)[batch.positions] = batch.labels
    labels = widen(labels).flatten()
    source = None if batch.source is None else widen(batch.source)
    positions = torch.arange(len(labels), device=labels.device)
    return Batch(batch.rows, source, widen(batch.previous), positions, labels)


def _flatten(model: nn.Module) -> Tensor:
    """Moves the parameters into one tensor, so that one operation converts them all."""
    flat = parameters_to_vector(model.parameters()).detach()
    vector_to_parameters(flat, model.parameters())
    return flat


class StaticBackward:
    """Works on a copy of the model in `dtype`. Autocast would convert each weight and gradient by itself."""

    def __init__(self, model: Transformer, smoothing: float, dtype: torch.dtype) -> None:
        self._copy = deepcopy(model).to(dtype).train()
        self._weights, self._copied_weights = _flatten(model), _flatten(self._copy)
        # fairseq spreads the smoothing over the other subwords, and PyTorch over all.
        self._smoothing = smoothing * model.vocabularies[1] / (model.vocabularies[1] - 1)
        self.scale = self._weights.new_ones(())  # the caller's factor for the gradient
        self.loss = self._weights.new_zeros(())  # summed over the labels
        self.gradient = torch.zeros_like(self._weights)
        parts = self.gradient.split([parameter.numel() for parameter in model.parameters()])
        self.gradients = list(map(Tensor.view_as, parts, model.parameters()))

    def __call__(self, batch: Batch) -> None:
        """The batch comes from `with_static_shape`."""
        self._copied_weights.copy_(self._weights)
        logits = self._copy.logits(self._copy.read(batch)).float()
        loss = functional.cross_entropy(
            logits, batch.labels, ignore_index=PAD, reduction="sum", label_smoothing=self._smoothing
        )
        gradients = torch.autograd.grad(loss, list(self._copy.parameters()), self.scale)
        torch._foreach_copy_(self.gradients, gradients)
        self.loss.copy_(loss.detach())
