"""Scaled dot-product attention, and how rows of tokens are brought into its shape and back.

Outside attention, states are [rows, width], a row a token. Inside it they are split by sentence and head:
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
from mtdifficulty.models.subwords import PAD

_FEW = 4
_QUERY_MULTIPLE = 8  # each length needs kernels of its own
KEY_MULTIPLE = 32  # on the CPU, a softmax over any other number of keys is several times slower


def _weights(query: Tensor, key: Tensor, mask: Tensor) -> Tensor:
    scores = query @ key.mT
    return torch.add(mask, scores, alpha=query.size(3) ** -0.5, out=scores).softmax(3)


class _ByProducts(torch.autograd.Function):
    """Autograd's own gradient would be transposed for the keys, and slow to copy."""

    @staticmethod
    def forward(ctx: Any, query: Tensor, key: Tensor, value: Tensor, mask: Tensor) -> Tensor:
        weights = _weights(query, key, mask)
        ctx.save_for_backward(query, key, value, weights)
        return weights @ value

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        query, key, value, weights = ctx.saved_tensors
        of_scores = torch._softmax_backward_data(gradient @ value.mT, weights, 3, weights.dtype)
        of_scores.mul_(query.size(3) ** -0.5)
        return of_scores @ key, of_scores.mT @ query, weights.mT @ gradient, None


def attend(query: Tensor, key: Tensor, value: Tensor, mask: Tensor) -> Tensor:
    """For more than a few sentences on the CPU, plain batched products outrun PyTorch's kernel."""
    if not query.is_cpu or (len(query) <= _FEW and not torch.is_grad_enabled()):
        return functional.scaled_dot_product_attention(query, key, value, mask)
    if torch.is_grad_enabled():
        return _ByProducts.apply(query, key, value, mask)
    return _weights(query, key, mask) @ value


class Padded:
    """Every place of [sentences, length] subwords is a row. This takes few operations, which suits a GPU."""

    def __init__(self, subwords: Tensor, heads: int) -> None:
        self.subwords, self.heads = subwords, heads
        self.sentences, self.length = subwords.shape

    @property
    def tokens(self) -> Tensor:
        return self.subwords.flatten()

    @property
    def places(self) -> Tensor:
        """Each row's place in its sentence."""
        return torch.arange(self.length, device=self.subwords.device).repeat(self.sentences)

    @property
    def keys(self) -> int:
        """The length of keys and values."""
        return self.length

    def padding_mask(self) -> Tensor:
        padded = functional.pad(self.subwords, (0, self.keys - self.subwords.size(1)), value=PAD)
        return torch.where(padded == PAD, -math.inf, 0.0)[:, None, None, :]

    def future_mask(self) -> Tensor:
        return torch.full((self.length, self.keys), -math.inf, device=self.subwords.device).triu_(1)

    def split(self, rows: Tensor, parts: str) -> tuple[Tensor, ...]:
        """`parts` names the projections that stand side by side in a row: "q", "kv" or "qkv"."""
        return rows.view(*self.subwords.shape, len(parts), self.heads, -1).permute(2, 0, 3, 1, 4).unbind()

    def join(self, mixed: Tensor) -> Tensor:
        return mixed.transpose(1, 2).reshape(self.subwords.numel(), -1)

    def without_padding(self, rows: Tensor, positions: Tensor) -> Tensor:
        """The real tokens' rows, in order; filler may follow. `positions` is as in a batch."""
        return rows.index_select(0, positions)


class _Take(torch.autograd.Function):
    """Rows in another order. Its gradient is taken in the reverse order, and is zero from `filler` on."""

    @staticmethod
    def forward(ctx: Any, rows: Tensor, order: Tensor, reverse: Tensor, filler: int) -> Tensor:
        ctx.reverse, ctx.filler = reverse, filler
        return rows.index_select(0, order)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None, None]:
        gradient = gradient.index_select(0, ctx.reverse)
        gradient[ctx.filler :] = 0
        return gradient, None, None, None


class Packed(Padded):
    """Only real tokens are rows, which spares the CPU up to a third of its arithmetic.

    At least one filler row follows them. It stands in for all padding, and nothing learns from it.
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
    def places(self) -> Tensor:
        return self._filled(self._real[1], 0)

    @property
    def keys(self) -> int:
        return round_up(self.length, KEY_MULTIPLE)

    @cached_property
    def _row_at(self) -> np.ndarray:
        """[sentences, 1, keys]"""
        rows = np.full((self.sentences, self.keys), self._count)
        rows[self._real] = np.arange(self._count)
        return rows[:, None, :]

    def _lengths(self, parts: str) -> list[int]:
        return [self.length if part == "q" else self.keys for part in parts]

    def _order(self, parts: str) -> tuple[Tensor, Tensor]:
        """Where each head's piece of a row goes in attention's shape, and the way back."""
        if parts not in self._orders:
            pieces = np.arange(len(parts) * self.heads).reshape(len(parts), self.heads, 1)
            order = np.concatenate(
                [
                    (self._row_at[:, :, :length] * pieces.size + part).ravel()
                    for part, length in zip(pieces, self._lengths(parts), strict=True)
                ]
            )
            reverse = np.zeros(self._rows * pieces.size, dtype=order.dtype)
            reverse[order] = np.arange(len(order))
            self._orders[parts] = torch.from_numpy(order), torch.from_numpy(reverse)
        return self._orders[parts]

    def split(self, rows: Tensor, parts: str) -> tuple[Tensor, ...]:
        pieces, groups = len(parts) * self.heads, (self.sentences, self.heads)
        taken = _Take.apply(rows.view(self._rows * pieces, -1), *self._order(parts), self._count * pieces)
        sizes = [math.prod(groups) * length for length in self._lengths(parts)]
        return tuple(part.unflatten(0, (*groups, -1)) for part in taken.split(sizes))

    def join(self, mixed: Tensor) -> Tensor:
        order, reverse = self._order("q")
        return _Take.apply(mixed.flatten(0, 2), reverse, order, len(order)).view(self._rows, -1)

    def without_padding(self, rows: Tensor, positions: Tensor) -> Tensor:
        return rows


def arrange(subwords: Tensor, heads: int) -> Padded:
    return (Packed if subwords.is_cpu else Padded)(subwords, heads)
