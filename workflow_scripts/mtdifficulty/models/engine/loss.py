"""The training objective, and the plain cross-entropy of held-out text."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from mtdifficulty.models.engine.batches import Batch
from mtdifficulty.models.engine.transformer import Transformer

_CACHED_LOGITS = 2**18  # this many fit in a core's cache through all passes


class _SmoothedLoss(torch.autograd.Function):
    """Its gradient, the predicted distribution minus the smoothed one, is computed in the forward pass."""

    @staticmethod
    def forward(ctx: Any, logits: Tensor, labels: Tensor, smoothing: float) -> Tensor:
        uniform = smoothing / (logits.size(1) - 1)
        peak = 1 - smoothing - uniform
        ctx.gradient = torch.empty_like(logits)
        ctx.gradient[len(labels) :] = 0
        rows = max(16, _CACHED_LOGITS // logits.size(1)) if logits.is_cpu else len(labels)
        columns = (part[: len(labels)].split(rows) for part in (logits, labels.unsqueeze(1), ctx.gradient))
        losses = []
        for part, gold, gradient in zip(*columns, strict=True):
            log_probabilities = part.log_softmax(1, dtype=torch.float32)
            chosen = log_probabilities.gather(1, gold)
            losses.append(torch.add(peak * chosen.sum(), log_probabilities.sum(), alpha=uniform))
            predicted = log_probabilities.mul_(math.log2(math.e)).exp2_()  # exp is four times slower
            gradient.copy_(predicted.scatter_(1, gold, chosen.exp_().sub_(peak)).sub_(uniform))
        return -torch.stack(losses).sum()

    @staticmethod
    def backward(ctx: Any, scale: Tensor) -> tuple[Tensor, None, None]:
        return ctx.gradient.mul_(scale), None, None


def smoothed_loss(logits: Tensor, labels: Tensor, smoothing: float) -> Tensor:
    """fairseq's label-smoothed loss, in nats, summed over tokens: (1−ε−e)·NLL + e·Σ(−log p), e = ε/(V−1).

    Rows of logits beyond the labels are ignored.
    """
    return _SmoothedLoss.apply(logits, labels, smoothing)


@torch.no_grad()
def sentence_bits(model: Transformer, batches: Sequence[Batch]) -> Tensor:
    """−log₂ p of each target sentence with its EOS, unsmoothed, in input order."""
    model.eval()
    nats = []
    for batch in batches:
        chosen = model(batch).log_softmax(-1, dtype=torch.float32).gather(1, batch.labels.unsqueeze(1))
        padded = chosen.new_zeros(batch.previous.numel())
        padded.index_copy_(0, batch.label_indices, chosen.squeeze(1))
        nats.append(-padded.view_as(batch.previous).sum(1))
    rows = torch.tensor([row for batch in batches for row in batch.rows])
    return torch.cat(nats).cpu().double()[rows.argsort()] / math.log(2)
