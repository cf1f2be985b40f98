"""Telling a file whose lines are out of order from the output of a poor system.

Neither is like its references row by row. But a misplaced line is still the translation of one reference,
while a poor system's line is no closer to another row's reference than any other sentence is.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import bdtrc

from mtdifficulty.metrics.ngrams import characters

_FALSE_ALARM = 1e-6  # per file. It takes 20 misplaced lines or more to reach it.
_ORDERS = 4
_BUCKETS = 1 << 20  # for counting n-grams
_DIMENSIONS = 1024  # for comparing sentences
_ROWS_AT_ONCE = 2048
_TIE = 1e-4


def misplaced_lines(lines: Sequence[str], references: Sequence[str]) -> int:
    """How many lines belong to another row's reference; 0 where chance explains them.

    Lines and references are pooled, and two sentences match where each is the other's nearest. If the order
    is right, a match across rows is between a line and a reference at most half of the time, however poor
    the system. A sign test asks whether it is so more often (cf. the cross-match test of Rosenbaum, 2005).
    """
    rows = len(lines)
    nearest = _nearest_neighbours(_vectors([*lines, *references]))
    one = np.flatnonzero((nearest[nearest] == np.arange(2 * rows)) & (nearest > np.arange(2 * rows)))
    one = one[nearest[one] != one + rows]
    misplaced = np.count_nonzero((one < rows) & (nearest[one] >= rows))
    return int(misplaced) if misplaced and bdtrc(misplaced - 1, len(one), 0.5) < _FALSE_ALARM else 0


def _vectors(sentences: Sequence[str]) -> np.ndarray:
    """Unit vectors of hashed character n-grams, in which rare n-grams weigh most."""
    symbols, lengths = characters([sentence.casefold() for sentence in sentences])
    row = np.arange(len(sentences)).repeat(lengths)
    hashes, rows, buckets = np.zeros(len(symbols), np.uint64), [], []
    for order in range(_ORDERS):
        starts = max(len(symbols) - order, 0)
        hashes = (hashes[:starts] + symbols[order:].astype(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(32)
        within = row[:starts] == row[order:]
        rows.append(row[:starts][within])
        buckets.append((hashes[within] % _BUCKETS).astype(int))
    row, bucket = np.concatenate(rows), np.concatenate(buckets)
    weights = np.log(len(sentences) / np.bincount(bucket)[bucket]).clip(0)
    signs = np.where(bucket < _BUCKETS // 2, 1, -1)  # so that collisions cancel on average
    cells = np.bincount(
        row * _DIMENSIONS + bucket % _DIMENSIONS, weights * signs, len(sentences) * _DIMENSIONS
    )
    vectors = cells.reshape(-1, _DIMENSIONS).astype(np.float32)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), _TIE)


def _nearest_neighbours(vectors: np.ndarray) -> np.ndarray:
    """The first half are lines. A tie goes to the sentence's own row, and then to its own half."""
    rows, nearest = len(vectors) // 2, []
    for start in range(0, len(vectors), _ROWS_AT_ONCE):
        similarity = vectors[start : start + _ROWS_AT_ONCE] @ vectors.T
        for index, own in enumerate(similarity, start):
            own[slice(rows) if index < rows else slice(rows, None)] += _TIE
            own[(index + rows) % len(vectors)] += 2 * _TIE
            own[index] = -np.inf
        nearest.append(similarity.argmax(axis=1))
    return np.concatenate(nearest)
