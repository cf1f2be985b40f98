"""Scaled dot-product attention, and the layouts that split token states into heads and merge them again.

Outside attention, states are [rows, width], one row per token. Inside it they are split by sentence and head:
[sentences, heads, length, width / heads]. A mask is added to the scores.
"""

import math
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from mtdifficulty.models.engine.matmul import bucket_size, round_up
from mtdifficulty.models.operators import has_softmax_backward, softmax_backward
from mtdifficulty.models.subwords import PAD

_FEW_SENTENCES = 4
_QUERY_MULTIPLE = 8  # each length needs kernels of its own
KEY_MULTIPLE = 32  # on the CPU, a softmax over any other number of keys is several times slower


def _attention_weights(query: Tensor, key: Tensor, mask: Tensor) -> Tensor:
    scores = query @ key.mT
    return torch.add(mask, scores, alpha=query.size(3) ** -0.5, out=scores).softmax(3)


class _MatmulAttention(torch.autograd.Function):
    """Autograd's own gradient would be transposed for the keys, and slow to copy."""

    @staticmethod
    def forward(ctx: Any, query: Tensor, key: Tensor, value: Tensor, mask: Tensor) -> Tensor:
        weights = _attention_weights(query, key, mask)
        ctx.save_for_backward(query, key, value, weights)
        return weights @ value

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        query, key, value, weights = ctx.saved_tensors
        score_gradient = softmax_backward(gradient @ value.mT, weights)
        score_gradient.mul_(query.size(3) ** -0.5)
        return score_gradient @ key, score_gradient.mT @ query, weights.mT @ gradient, None


def attend(query: Tensor, key: Tensor, value: Tensor, mask: Tensor) -> Tensor:
    """For more than a few sentences on the CPU, plain batched matmuls are faster than PyTorch's kernel."""
    if query.is_cpu and torch.is_grad_enabled() and has_softmax_backward():
        return _MatmulAttention.apply(query, key, value, mask)
    if query.is_cpu and not torch.is_grad_enabled() and len(query) > _FEW_SENTENCES:
        return _attention_weights(query, key, mask) @ value
    return functional.scaled_dot_product_attention(query, key, value, mask)


class Padded:
    """A layout with one row per position, padding included. It takes few operations, which suits a GPU."""

    def __init__(self, subwords: Tensor, heads: int) -> None:
        self.subwords, self.heads = subwords, heads
        self.sentences, self.length = subwords.shape

    @property
    def tokens(self) -> Tensor:
        return self.subwords.flatten()

    @property
    def positions(self) -> Tensor:
        """Each row's position in its sentence."""
        return torch.arange(self.length, device=self.subwords.device).repeat(self.sentences)

    @property
    def key_length(self) -> int:
        return self.length

    def padding_mask(self) -> Tensor:
        padded = functional.pad(self.subwords, (0, self.key_length - self.subwords.size(1)), value=PAD)
        return torch.where(padded == PAD, -math.inf, 0.0)[:, None, None, :]

    def future_mask(self) -> Tensor:
        return torch.full((self.length, self.key_length), -math.inf, device=self.subwords.device).triu_(1)

    def split_heads(self, rows: Tensor, parts: str) -> tuple[Tensor, ...]:
        """`parts` names the projections that are concatenated in each row: "q", "kv" or "qkv"."""
        return rows.view(*self.subwords.shape, len(parts), self.heads, -1).permute(2, 0, 3, 1, 4).unbind()

    def merge_heads(self, context: Tensor) -> Tensor:
        return context.transpose(1, 2).reshape(self.subwords.numel(), -1)

    def without_padding(self, rows: Tensor, label_indices: Tensor) -> Tensor:
        """The real tokens' rows, in order; filler rows may follow."""
        return rows.index_select(0, label_indices)


class _Reorder(torch.autograd.Function):
    """Gathers rows by `order`. The gradient is gathered by `inverse`, and is zero from row `filler` on."""

    @staticmethod
    def forward(ctx: Any, rows: Tensor, order: Tensor, inverse: Tensor, filler: int) -> Tensor:
        ctx.inverse, ctx.filler = inverse, filler
        return rows.index_select(0, order)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None, None]:
        gradient = gradient.index_select(0, ctx.inverse)
        gradient[ctx.filler :] = 0
        return gradient, None, None, None


class Packed(Padded):
    """A layout with rows for real tokens only, which saves the CPU up to a third of its arithmetic.

    At least one filler row follows them. It stands for all padding, and gets no gradient.
    """

    def __init__(self, subwords: Tensor, heads: int) -> None:
        super().__init__(subwords, heads)
        self.length = round_up(self.length, _QUERY_MULTIPLE)
        self._real = np.nonzero(subwords.numpy() != PAD)
        self._count = len(self._real[0])
        self._rows = bucket_size(self._count + 1)
        self._orders: dict[str, tuple[Tensor, Tensor]] = {}

    def _filled(self, values: np.ndarray, filler: int) -> Tensor:
        return torch.from_numpy(np.concatenate([values, np.full(self._rows - self._count, filler)]))

    @property
    def tokens(self) -> Tensor:
        return self._filled(self.subwords.numpy()[self._real], PAD)

    @property
    def positions(self) -> Tensor:
        return self._filled(self._real[1], 0)

    @property
    def key_length(self) -> int:
        return round_up(self.length, KEY_MULTIPLE)

    @cached_property
    def _row_at(self) -> np.ndarray:
        """[sentences, 1, keys]"""
        rows = np.full((self.sentences, self.key_length), self._count)
        rows[self._real] = np.arange(self._count)
        return rows[:, None, :]

    def _lengths(self, parts: str) -> list[int]:
        return [self.length if part == "q" else self.key_length for part in parts]

    def _order(self, parts: str) -> tuple[Tensor, Tensor]:
        """Where each head's piece of a row goes in attention's shape, and the inverse of that order."""
        if parts not in self._orders:
            pieces = np.arange(len(parts) * self.heads).reshape(len(parts), self.heads, 1)
            order = np.concatenate(
                [
                    (self._row_at[:, :, :length] * pieces.size + part).ravel()
                    for part, length in zip(pieces, self._lengths(parts), strict=True)
                ]
            )
            inverse = np.zeros(self._rows * pieces.size, dtype=order.dtype)
            inverse[order] = np.arange(len(order))
            self._orders[parts] = torch.from_numpy(order), torch.from_numpy(inverse)
        return self._orders[parts]

    def split_heads(self, rows: Tensor, parts: str) -> tuple[Tensor, ...]:
        pieces, groups = len(parts) * self.heads, (self.sentences, self.heads)
        moved = _Reorder.apply(rows.view(self._rows * pieces, -1), *self._order(parts), self._count * pieces)
        sizes = [math.prod(groups) * length for length in self._lengths(parts)]
        return tuple(part.unflatten(0, (*groups, -1)) for part in moved.split(sizes))

    def merge_heads(self, context: Tensor) -> Tensor:
        order, inverse = self._order("q")
        return _Reorder.apply(context.flatten(0, 2), inverse, order, len(order)).view(self._rows, -1)

    def without_padding(self, rows: Tensor, label_indices: Tensor) -> Tensor:
        return rows


def arrange(subwords: Tensor, heads: int) -> Padded:
    """The layout that suits the device."""
    return (Packed if subwords.is_cpu else Padded)(subwords, heads)
