"""The n-grams that each output shares with its reference, counted for many sentences at once."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import chain, count
from typing import NamedTuple

import numpy as np

_ROWS_AT_ONCE = 128  # keeps the sorting within the processor's cache


class Symbols(NamedTuple):
    """Sentences as numbers from 0, end to end."""

    numbers: np.ndarray
    lengths: np.ndarray


def characters(sentences: Sequence[str]) -> Symbols:
    """Without spaces, as chrF reads them."""
    joined = ["".join(sentence.split()) for sentence in sentences]
    numbers = np.frombuffer("".join(joined).encode("utf-32-le"), np.int32)
    return Symbols(numbers, np.fromiter(map(len, joined), int))


def word_reader(split_word: Callable[[str], Iterable[str]]) -> Callable[[Iterable[str]], Symbols]:
    """Numbers the tokens that `split_word` makes of what stands between spaces. It sees each word once."""
    known: dict[str, int] = {}
    fresh = count()

    @cache
    def numbered(word: str) -> list[int]:
        return list(map(known.setdefault, split_word(word), fresh))

    def read(sentences: Iterable[str]) -> Symbols:
        rows = [list(chain.from_iterable(map(numbered, sentence.split()))) for sentence in sentences]
        return Symbols(np.fromiter(chain.from_iterable(rows), np.int32), np.fromiter(map(len, rows), int))

    return read


def ngram_counts(outputs: Symbols, references: Symbols, orders: int) -> np.ndarray:
    """[sentences, orders, 3]: the output's n-grams, the reference's, and those that they share.

    Matches are clipped: an n-gram counts at most as often as it occurs on each side.
    """
    if len(outputs.lengths) != len(references.lengths):
        raise ValueError(f"{len(outputs.lengths)} outputs for {len(references.lengths)} references")
    shared = [_shared(*pair, orders) for pair in zip(_parts(outputs), _parts(references), strict=True)]
    totals = (np.maximum(side.lengths[:, None] - np.arange(orders), 0) for side in (outputs, references))
    return np.stack([*totals, np.concatenate(shared)], axis=2)


def _parts(side: Symbols) -> Iterable[Symbols]:
    cuts = np.arange(_ROWS_AT_ONCE, len(side.lengths), _ROWS_AT_ONCE)
    return map(Symbols, np.split(side.numbers, side.lengths.cumsum()[cuts - 1]), np.split(side.lengths, cuts))


def _shared(outputs: Symbols, references: Symbols, orders: int) -> np.ndarray:
    """Sorting groups the positions where one n-gram starts. Only shared ones are extended by a symbol."""
    rows = len(outputs.lengths)
    # Each side ends its sentences with a symbol of its own, so no shared n-gram reaches into the next one.
    sides = [
        np.insert(side.numbers + 2, side.lengths.cumsum(), end)
        for end, side in enumerate((outputs, references))
    ]
    symbols = np.concatenate(sides)
    row = np.tile(np.arange(rows), 2).repeat(np.concatenate([outputs.lengths, references.lengths]) + 1)
    positions, prefixes = np.arange(len(symbols)), row
    counts = np.zeros((rows, orders), int)
    for order in range(orders):
        keys = prefixes << 32 | symbols[positions + order]
        ranks = keys.argsort()
        positions = positions[ranks]
        starts = np.flatnonzero(np.diff(keys[ranks], prepend=-1))
        sizes = np.diff(starts, append=len(keys))
        in_output = np.add.reduceat(positions < len(sides[0]), starts)
        both = np.minimum(in_output, sizes - in_output)
        counts[:, order] = np.bincount(row[positions[starts]], both, rows)
        kept = np.flatnonzero(both)
        positions, prefixes = positions[(both > 0).repeat(sizes)], kept.repeat(sizes[kept])
    return counts
