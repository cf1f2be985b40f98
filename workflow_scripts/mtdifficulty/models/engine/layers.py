"""The Transformer's layers (Vaswani et al., 2017), initialised as fairseq's are."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from mtdifficulty.models.engine.attention import Padded, attend
from mtdifficulty.models.engine.matmul import Linear
from mtdifficulty.models.operators import has_layer_norm, layer_norm, layer_norm_backward

if TYPE_CHECKING:
    from mtdifficulty.config.systems import Model

Cache = Callable[[Tensor, Tensor], tuple[Tensor, Tensor]]  # stores new keys and values, returns all so far


class Dropout(nn.Module):
    """On the CPU, masks come from 16-bit random numbers, which cost a fraction of PyTorch's own."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, states: Tensor, residual: Tensor | None = None) -> Tensor:
        """Adds `residual` to the result, if given."""
        if not self.training or not self.rate or not states.is_cpu:
            states = functional.dropout(states, self.rate, self.training)
            return states if residual is None else residual + states
        bits = np.random.SFC64(int(torch.randint(2**62, ())))  # so that torch.manual_seed controls it
        draws = bits.random_raw(states.numel() // 4 + 1).view(np.uint16)[: states.numel()]
        kept = torch.from_numpy((draws >= round(self.rate * 2**16)).view(np.uint8)).view(states.shape)
        residual = states.new_zeros(states.size(1)) if residual is None else residual
        return torch.addcmul(residual, states, kept.to(states.dtype), value=1 / (1 - self.rate))


class _Bf16LayerNorm(torch.autograd.Function):
    """On the CPU, PyTorch adds up the parameters' gradients in bf16, and loses most of a large batch's."""

    @staticmethod
    def forward(ctx: Any, states: Tensor, weight: Tensor, bias: Tensor, epsilon: float) -> Tensor:
        output, *statistics = layer_norm(states, weight, bias, epsilon)
        ctx.save_for_backward(states, *statistics, weight, bias)
        return output

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        states, *saved = ctx.saved_tensors
        state_gradient = layer_norm_backward(gradient, states, *saved)
        mean, scale = (statistic.to(states.dtype) for statistic in saved[:2])
        normalised = (states - mean).mul_(scale)
        return state_gradient, normalised.mul_(gradient).sum(0), gradient.sum(0), None


class LayerNorm(nn.LayerNorm):
    def forward(self, states: Tensor) -> Tensor:
        if not (states.is_cpu and states.dtype == torch.bfloat16 and torch.is_grad_enabled()):
            return super().forward(states)
        if has_layer_norm():
            return _Bf16LayerNorm.apply(states, self.weight, self.bias, self.eps)
        return super().forward(states.float()).to(states.dtype)


class Projections(Linear):
    """Several of an attention's query, key and value projections, fused into one matmul."""

    def __init__(self, width: int, parts: int) -> None:
        super().__init__(width, parts * width)
        self.parts = parts
        for part in self.weight.detach().chunk(parts):
            nn.init.xavier_uniform_(part, gain=1 / math.sqrt(2))


class Attention(nn.Module):
    """Multi-head attention and its output projection. The layer holds the input projections."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.output = Linear(width, width)
        nn.init.xavier_uniform_(self.output.weight)
        nn.init.zeros_(self.output.bias)

    def forward(self, query: Tensor, key: Tensor, value: Tensor, mask: Tensor, layout: Padded) -> Tensor:
        """From [sentences, heads, length, width / heads] to the [rows, width] of the query's `layout`."""
        return self.output(layout.merge_heads(attend(query, key, value, mask)))


class FeedForward(nn.Sequential):
    def __init__(self, width: int, inner: int) -> None:
        super().__init__(Linear(width, inner), nn.ReLU(), Linear(inner, width))

    def forward(self, states: Tensor) -> Tensor:
        fc1, activation, fc2 = self
        fused = isinstance(activation, nn.ReLU)
        return fc2(fc1(states, relu=True) if fused else activation(fc1(states)))


class Layer(nn.Module):
    """Self-attention, then cross-attention to the source if there is one, then the feed-forward block."""

    def __init__(self, settings: Model, cross_attention: bool) -> None:
        super().__init__()
        width = settings.width
        self.pre_norm = settings.norm == "pre"
        self.dropout = Dropout(settings.dropout)
        self.self_projections = Projections(width, 3)
        self.self_attention = Attention(width)
        self.self_norm = LayerNorm(width)
        if cross_attention:
            self.source_query = Projections(width, 1)
            self.source_projections = Projections(width, 2)
            self.source_attention = Attention(width)
            self.source_norm = LayerNorm(width)
        self.feed_forward = FeedForward(width, settings.feed_forward)
        self.feed_forward_norm = LayerNorm(width)

    def forward(
        self,
        states: Tensor,
        layout: Padded,
        mask: Tensor,
        source: tuple[Tensor, ...] | None = None,
        cache: Cache | None = None,
    ) -> Tensor:
        """`states` is [rows, width], and `source` is the keys, values and mask for cross-attention."""
        projections = self.self_projections(self._pre_norm(states, self.self_norm))
        query, key, value = layout.split_heads(projections, "qkv")
        if cache is not None:
            key, value = cache(key, value)
        states = self._residual(states, self.self_attention(query, key, value, mask, layout), self.self_norm)
        if source is not None:
            (query,) = layout.split_heads(self.source_query(self._pre_norm(states, self.source_norm)), "q")
            states = self._residual(states, self.source_attention(query, *source, layout), self.source_norm)
        branch = self.feed_forward(self._pre_norm(states, self.feed_forward_norm))
        return self._residual(states, branch, self.feed_forward_norm)

    def _pre_norm(self, states: Tensor, norm: nn.Module) -> Tensor:
        return norm(states) if self.pre_norm else states

    def _residual(self, states: Tensor, branch: Tensor, norm: nn.Module) -> Tensor:
        total = self.dropout(branch, states) if self.training else states + branch
        return total if self.pre_norm else norm(total)
