"""Lexical XMI: the bits per test sentence that a count-based translation model saves over a unigram model.

The model is IBM Model 1 on subwords (Brown et al., 1993), with a table of relative positions:

    P(target subword w at j | source s) = Σ_i P(i | j) · t(w | s_i)

Position 0 of every source is an empty word. It is learnt by expectation maximisation on the training rows.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numba import njit
from sentencepiece import SentencePieceProcessor

from mtdifficulty.predictors.evidence import Evidence
from mtdifficulty.predictors.similarity import Similarity

_MOST_ROWS = 10_000  # of the training text, evenly spaced
_LONGEST = 200  # subwords that are read of a sentence, since the work grows with the square of its length
_ROUNDS = 6
_BUCKETS = 8  # of relative position, on each side
_UNIGRAM_WEIGHT = 0.1  # so that no subword is impossible


class Text(NamedTuple):
    """One language's training rows and then its test rows, as one array of subwords."""

    subwords: np.ndarray
    starts: np.ndarray  # of each row, and then the end of the last
    buckets: np.ndarray  # each subword's relative position
    by_type: np.ndarray  # the indices of `subwords`, ordered by subword
    rows: np.ndarray  # each subword's row
    training_rows: int
    size: int  # of the vocabulary


def as_text(train: Sequence[Sequence[int]], test: Sequence[Sequence[int]], size: int) -> Text:
    sentences = [sentence[:_LONGEST] for sentence in (*train, *test)]
    lengths = np.array(list(map(len, sentences)))
    starts, rows = np.append(0, lengths.cumsum()), np.repeat(np.arange(len(lengths)), lengths)
    subwords = np.array([subword for sentence in sentences for subword in sentence], np.int32)
    buckets = (np.arange(len(rows)) - starts[rows] + 0.5) / lengths[rows] * _BUCKETS
    by_type = np.argsort(subwords, kind="stable")
    return Text(subwords, starts, buckets.astype(np.uint8), by_type, rows, len(train), size)


def similarities(evidence: Evidence) -> Iterator[Similarity]:
    if not evidence.sentences("train", evidence.languages[0]):
        note = "the corpus has no training text to count"
        return (Similarity(*pair, "lexical_xmi", note=note) for pair in evidence.directions)
    texts = {code: _read(evidence, code) for code in evidence.languages}
    return (
        Similarity(source, target, "lexical_xmi", lexical_xmi(texts[source], texts[target]), 1)
        for source, target in evidence.directions
    )


def _read(evidence: Evidence, language: str) -> Text:
    model = SentencePieceProcessor(model_proto=evidence.subword_model(language))
    train, test = (evidence.sentences(split, language) for split in ("train", "test"))
    sample = [train[row] for row in np.linspace(0, len(train) - 1, min(len(train), _MOST_ROWS), dtype=int)]
    return as_text(model.encode(sample, num_threads=1), model.encode(test, num_threads=1), len(model))


def lexical_xmi(source: Text, target: Text) -> float:
    is_test = target.rows >= target.training_rows
    counts = np.bincount(target.subwords[~is_test], minlength=target.size) + 1
    unigram = (counts / counts.sum())[target.subwords[is_test]]
    mixed = (1 - _UNIGRAM_WEIGHT) * _probabilities(source, target)[is_test] + _UNIGRAM_WEIGHT * unigram
    return float(np.log2(mixed / unigram).sum() / (len(target.starts) - 1 - target.training_rows))


@njit(cache=True)
def _cells(source: Text, target: Text) -> tuple[np.ndarray, np.ndarray]:
    """The table t holds only the pairs of subwords that share a row, so any vocabulary fits in memory.

    Returns the cell of each target subword with each source position, in the order of `by_type`; and each
    cell's source subword. The empty word has the number `source.size`.
    """
    lengths = source.starts[1:] - source.starts[:-1] + 1
    cells = np.empty(lengths[target.rows].sum(), np.int32)
    owners, latest = np.empty(len(cells), np.int32), np.full(source.size + 1, -1)
    link, used, first_of_type, previous = 0, 0, 0, -1
    for index in target.by_type:
        if target.subwords[index] != previous:
            first_of_type, previous = used, target.subwords[index]
        start = source.starts[target.rows[index]]
        for position in range(lengths[target.rows[index]]):
            word = source.subwords[start + position - 1] if position else source.size
            if latest[word] < first_of_type:
                latest[word], owners[used] = used, word
                used += 1
            cells[link] = latest[word]
            link += 1
    return cells, owners[:used]


@njit(cache=True)
def _probabilities(source: Text, target: Text) -> np.ndarray:
    """Of each target subword. Only those of the test rows are filled in, and they are never counted."""
    cells, owners = _cells(source, target)
    table, found = np.ones(len(owners)), np.zeros(len(target.subwords))
    # By the target's bucket and the source's. The last column is the empty word's.
    positions, weights = np.ones((_BUCKETS, _BUCKETS + 1)), np.empty(_LONGEST + 1)
    for step in range(_ROUNDS + 1):
        counts, link = np.zeros(len(table)), 0
        aligned, offered = np.zeros_like(positions), np.zeros_like(positions)
        for index in target.by_type:
            row, bucket = target.rows[index], target.buckets[index]
            columns = source.buckets[source.starts[row] : source.starts[row + 1]]
            own = cells[link : link + len(columns) + 1]
            link += len(own)
            is_test = row >= target.training_rows
            if is_test != (step == _ROUNDS):
                continue
            total, norm = 0.0, 0.0
            for position in range(len(own)):
                prior = positions[bucket, columns[position - 1] if position else _BUCKETS]
                weights[position] = prior * table[own[position]]
                total, norm = total + weights[position], norm + prior
            if is_test:
                found[index] = total / norm
                continue
            for position in range(len(own)):
                column = columns[position - 1] if position else _BUCKETS
                counts[own[position]] += weights[position] / total
                aligned[bucket, column] += weights[position] / total
                offered[bucket, column] += 1 / norm
        if step < _ROUNDS:
            table = counts / np.maximum(np.bincount(owners, counts)[owners], 1e-300)
            positions = (aligned + 1e-3) / (offered + 1e-3)
    return found
