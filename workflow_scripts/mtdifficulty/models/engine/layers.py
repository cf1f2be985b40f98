"""The Transformer's layers (Vaswani et al., 2017), initialised as fairseq's are."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from mtdifficulty.models.engine.matmul import Linear

if TYPE_CHECKING:
    from mtdifficulty.config.systems import Model

Attend = Callable[[Tensor], Tensor]  # from rows of projections to rows of mixed values


class Dropout(nn.Module):
    """On the CPU, masks come from 16-bit random numbers, which cost a fraction of PyTorch's own."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, states: Tensor, residual: Tensor | None = None) -> Tensor:
        """With a `residual`, its sum with the result."""
        if not self.training or not self.rate or not states.is_cpu:
            states = functional.dropout(states, self.rate, self.training)
            return states if residual is None else residual + states
        bits = np.random.SFC64(int(torch.randint(2**62, ())))  # so that torch.manual_seed rules it
        draws = bits.random_raw(states.numel() // 4 + 1).view(np.uint16)[: states.numel()]
        kept = torch.from_numpy((draws >= round(self.rate * 2**16)).view(np.uint8)).view(states.shape)
        residual = states.new_zeros(states.size(1)) if residual is None else residual
        return torch.addcmul(residual, states, kept.to(states.dtype), value=1 / (1 - self.rate))


class _NormInBf16(torch.autograd.Function):
    """On the CPU, PyTorch adds up the parameters' gradients in bf16, and loses most of a large batch's."""

    @staticmethod
    def forward(ctx: Any, states: Tensor, weight: Tensor, bias: Tensor, epsilon: float) -> Tensor:
        output, *statistics = torch.native_layer_norm(states, weight.shape, weight, bias, epsilon)
        ctx.save_for_backward(states, *statistics, weight, bias)
        return output

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        states, *saved = ctx.saved_tensors
        width, wanted = states.shape[1:], [True, False, False]
        of_states = torch.ops.aten.native_layer_norm_backward.default(
            gradient, states, width, *saved, wanted
        )[0]
        mean, scale = (statistic.to(states.dtype) for statistic in saved[:2])
        normalised = (states - mean).mul_(scale)
        return of_states, normalised.mul_(gradient).sum(0), gradient.sum(0), None


class LayerNorm(nn.LayerNorm):
    def forward(self, states: Tensor) -> Tensor:
        if states.is_cpu and states.dtype == torch.bfloat16 and torch.is_grad_enabled():
            return _NormInBf16.apply(states, self.weight, self.bias, self.eps)
        return super().forward(states)


class Projections(Linear):
    """Several of an attention's query, key and value projections, as one matrix product."""

    def __init__(self, width: int, parts: int) -> None:
        super().__init__(width, parts * width)
        self.parts = parts
        for part in self.weight.detach().chunk(parts):
            nn.init.xavier_uniform_(part, gain=1 / math.sqrt(2))


class Attention(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.output = Linear(width, width)
        nn.init.xavier_uniform_(self.output.weight)
        nn.init.zeros_(self.output.bias)


class FeedForward(nn.Sequential):
    def __init__(self, width: int, inner: int) -> None:
        super().__init__(Linear(width, inner), nn.ReLU(), Linear(inner, width))

    def forward(self, states: Tensor) -> Tensor:
        widen, activation, narrow = self
        fused = isinstance(activation, nn.ReLU)
        return narrow(widen(states, relu=True) if fused else activation(widen(states)))


class Layer(nn.Module):
    """Self-attention, then attention to the source where there is one, then the feed-forward block."""

    def __init__(self, settings: Model, reads_source: bool) -> None:
        super().__init__()
        width = settings.width
        self.pre_norm = settings.norm == "pre"
        self.dropout = Dropout(settings.dropout)
        self.self_projections = Projections(width, 3)
        self.self_attention = Attention(width)
        self.self_norm = LayerNorm(width)
        if reads_source:
            self.source_query = Projections(width, 1)
            self.source_projections = Projections(width, 2)
            self.source_attention = Attention(width)
            self.source_norm = LayerNorm(width)
        self.feed_forward = FeedForward(width, settings.feed_forward)
        self.feed_forward_norm = LayerNorm(width)

    def forward(self, states: Tensor, to_self: Attend, to_source: Attend | None = None) -> Tensor:
        """States are [rows, width]. Which rows see which is up to the two functions."""
        states = self._residual(
            states, self.self_norm, self.self_projections, to_self, self.self_attention.output
        )
        if to_source is not None:
            states = self._residual(
                states, self.source_norm, self.source_query, to_source, self.source_attention.output
            )
        return self._residual(states, self.feed_forward_norm, self.feed_forward)

    def _residual(self, states: Tensor, norm: nn.Module, *block: Callable[[Tensor], Tensor]) -> Tensor:
        branch = norm(states) if self.pre_norm else states
        for step in block:
            branch = step(branch)
        total = self.dropout(branch, states) if self.training else states + branch
        return total if self.pre_norm else norm(total)
