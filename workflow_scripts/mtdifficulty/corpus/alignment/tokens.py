"""Documents as arrays of hashed word stems, for any script."""

import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import regex
from numba import njit

from mtdifficulty.corpus.alignment.documents import Document, sentences_of

# Both languages hash into one range, so that a name, number or cognate is the same token in both.
VOCABULARY = 1 << 18
_STEM = 5  # letters

_SPACE, _LETTER, _DIGIT, _SINGLE = range(4)
_UNSPACED = regex.compile(r"[\p{Ideographic}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Line_Break=SA}]")
_QUOTE = regex.compile(r"[\p{Quotation_Mark}--['’]]", regex.V1)


class Side(NamedTuple):
    """One language's half of the documents."""

    tokens: np.ndarray  # each sentence's distinct stems
    token_start: np.ndarray  # [sentences + 1]
    characters: np.ndarray  # [sentences + 1], cumulative
    opens_paragraph: np.ndarray  # [sentences + 1]
    document_start: np.ndarray  # [documents + 1], in sentences


def encode(documents: Sequence[Document]) -> Side:
    points = np.frombuffer("\n".join([*sentences_of(documents), ""]).encode("utf-32-le"), np.uint32)
    table = np.zeros((points.max(initial=0) + 1, 2), np.int32)
    for point in _distinct(points, len(table)).tolist():
        table[point] = _classify(chr(point))
    tokens, token_start, characters = _stems(points, table, int(np.count_nonzero(points == 10)))
    opens_paragraph = np.zeros(len(token_start), np.bool_)
    opens_paragraph[np.cumsum([0, *(len(paragraph) for document in documents for paragraph in document)])] = 1
    document_start = np.cumsum([0, *(sum(map(len, document)) for document in documents)])
    return Side(tokens, token_start, characters, opens_paragraph, document_start)


@njit(cache=True)
def _distinct(points: np.ndarray, limit: int) -> np.ndarray:
    present = np.zeros(limit, np.bool_)
    for point in points:
        present[point] = True
    return np.flatnonzero(present)


@cache
def _classify(character: str) -> tuple[int, int]:
    """Its part in a token, and its form without case, accent or width."""
    category = unicodedata.category(character)
    if _UNSPACED.match(character):
        return _SINGLE, ord(character)
    if category == "Nd":
        return _DIGIT, ord("0") + unicodedata.digit(character)
    if category[0] in "ZC":
        return _SPACE, 0
    plain = '"' if _QUOTE.match(character) else unicodedata.normalize("NFKD", character.casefold())[0]
    return _LETTER if category[0] in "LM" else _SINGLE, ord(plain)


@njit(cache=True)
def _stems(
    points: np.ndarray, table: np.ndarray, sentences: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    tokens = np.empty(len(points), np.uint32)  # unsigned indices are quicker
    token_start = np.zeros(sentences + 1, np.int64)
    characters = np.zeros(sentences + 1, np.int64)
    last_seen = np.full(VOCABULARY, -1, np.int32)
    count = sentence = letters = visible = digest = 0
    previous = _SPACE
    for point in points:
        kind = table[point, 0]
        if kind != previous or kind == _SINGLE:
            token = (digest >> 8) % VOCABULARY
            if previous != _SPACE and last_seen[token] != sentence:
                last_seen[token] = sentence
                tokens[count] = token
                count += 1
            digest = letters = 0
        if letters < _STEM or kind == _DIGIT:
            digest = ((digest ^ (digest >> 15) ^ table[point, 1]) * 0x2545F491) & 0xFFFFFFFF
        letters += 1
        visible += kind != _SPACE
        previous = kind
        if point == 10:
            sentence += 1
            token_start[sentence] = count
            characters[sentence] = visible
    return tokens[:count].copy(), token_start, characters
