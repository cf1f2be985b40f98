"""The best path of links through a pair of documents, and each link's posterior probability.

A cell (i, j) stands for i source and j target sentences done. Only a band of cells around the diagonal is
visited. A link's score is the log of its shape's prior plus log-likelihood ratios, translation against
chance, of its lengths and its words.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from mtdifficulty import UserError
from mtdifficulty.corpus.alignment.lexicon import Lexicon
from mtdifficulty.corpus.alignment.tokens import VOCABULARY, Side

SHAPES = np.array(
    [(1, 1), (1, 0), (0, 1), (2, 1), (1, 2), (2, 2), (3, 1), (1, 3), (3, 2), (2, 3), (4, 1), (1, 4), (3, 3)]
)
_LONGEST = 4
_BLOCK = 8  # rows whose word evidence is worked out together
# For each row of a block and each k, the bits of its last k + 1 sentences. The first row's own is bit 3.
_WINDOWS = np.array(
    [(2 << k) - 1 << row + _LONGEST - 1 - k for row in range(_BLOCK) for k in range(_LONGEST)]
)
_WORDS = 0.35  # the weight of each side's words, which are far from independent
_SAME_BREAK, _LONE_BREAK = 1.5, -1.5  # a link ends a paragraph on both sides; a break that the other lacks
_UNRELATED = -1.5  # the score of the case that the two documents do not translate each other at all
_IMPOSSIBLE = -1e30
_NEGLIGIBLE = -16  # the log posterior of a cell whose paths need not be followed back
_MAX_CELLS = 10_000_000  # about a gigabyte
_TOO_FAR_APART = (
    "These texts drift too far apart to be aligned at their length. Take out long passages that only one "
    "has, or divide both into documents."
)

_arithmetic = njit(cache=True, fastmath=True, error_model="numpy")  # with no test before each division


class Model(NamedTuple):
    forward: Lexicon
    backward: Lexicon
    log_priors: np.ndarray  # of SHAPES
    ratio: float  # target characters per source character
    spread: float  # of `length_gap`


class _Band(NamedTuple):
    """Row i has the columns low[i] to high[i]; cell (i, j) is stored at base[i] + j."""

    low: np.ndarray
    high: np.ndarray
    base: np.ndarray
    cells: int


@_arithmetic
def length_gap(source: float, target: float, ratio: float) -> float:
    """Gale and Church's (1993) difference of lengths over the root of their mean, in a unit between both."""
    return (target - source * ratio) / np.sqrt((source * ratio + target) * (np.sqrt(ratio) / 2) + 5 * ratio)


@njit(cache=True)
def _band(low: np.ndarray, high: np.ndarray) -> _Band:
    ends = np.cumsum(high - low + 1)
    return _Band(low, high, ends - high - 1, ends[-1])


@njit(cache=True)
def _diagonal(source: np.ndarray, target: np.ndarray, width: int) -> _Band:
    """The band around the cells where equal shares of the characters are done, given as cumulative counts."""
    last = len(target) - 1
    ratio = (target[-1] - target[0]) / max(source[-1] - source[0], 1)
    low, high = np.zeros(len(source), np.int64), np.full(len(source), last)
    centre = 0
    for i in range(1, len(source)):
        low[i] = max(centre - width, 0)
        while centre < last and target[centre] - target[0] < (source[i] - source[0]) * ratio:
            centre += 1
        high[i - 1] = min(centre + width, last)
    return _band(low, high)


@_arithmetic
def _word_evidence(
    own: Side, own_first: int, other: Side, other_first: int, band: _Band, lexicon: Lexicon, seen: np.ndarray
) -> np.ndarray:
    """[cell, k]: how well the last k + 1 of the row's `other` sentences explain the column's `own` one.

    With n stems there, a stem whose partners make up the share f of the language counts log(1 + p / fn) if
    one is among them, and log(1 - p) if not. `seen` is scratch, all zeros before and after.
    """
    evidence = np.zeros((band.cells, _LONGEST), np.float32)
    inverse, odds = np.zeros(len(_WINDOWS)), np.empty(len(_WINDOWS))
    partners, weights, tokens, start = lexicon.partners, lexicon.weights, own.tokens, own.token_start
    low, high, ends = band.low, band.high, other.token_start[other_first:]
    for top in range(1, len(low), _BLOCK):
        bottom, oldest = min(top + _BLOCK, len(low)), max(top - _LONGEST + 1, 1)
        for row in range(oldest, bottom):
            for position in range(ends[row - 1], ends[row]):
                seen[other.tokens[position]] |= 1 << row - top + _LONGEST - 1
        for row in range(top, bottom):
            for k in range(_LONGEST):
                inverse[(row - top) * _LONGEST + k] = 1 / (ends[row] - ends[max(row - k - 1, 0)] + 3)
        for column in range(max(low[top], 1), high[bottom - 1] + 1):
            odds.fill(1.0)
            first = start[own_first + column - 1]
            # Multiplying saves one logarithm per stem, and 100 factors stay within a float's range.
            for position in range(first, min(start[own_first + column], first + 100)):
                stem = tokens[position]
                found = seen[partners[stem, 0]] | seen[partners[stem, 1]] | seen[partners[stem, 2]]
                missed, gain = 1.0 - weights[stem, 0], weights[stem, 1]
                for lane in range(_BLOCK * _LONGEST):  # compiles to vector instructions
                    hit = min(1 + gain * inverse[lane], 1e3)
                    odds[lane] *= hit if found & _WINDOWS[lane] else missed
            for row in range(top, bottom):
                if low[row] <= column <= high[row]:
                    for k in range(_LONGEST):
                        evidence[band.base[row] + column, k] = np.log(odds[(row - top) * _LONGEST + k])
        for position in range(ends[oldest - 1], ends[bottom - 1]):
            seen[other.tokens[position]] = 0
    return evidence


@_arithmetic
def _link_scores(
    source: Side, i0: int, target: Side, j0: int, band: _Band, model: Model, seen: np.ndarray
) -> np.ndarray:
    """[cell, shape]: the score of the link that ends there. The documents start at sentences i0 and j0."""
    low, high, base = band.low, band.high, band.base
    columns = np.arange(high[-1] + 1)
    transposed = _band(np.searchsorted(high, columns), np.searchsorted(low, columns, side="right") - 1)
    of_source = _word_evidence(source, i0, target, j0, transposed, model.forward, seen)
    of_target = _word_evidence(target, j0, source, i0, band, model.backward, seen)
    scores = np.full((band.cells, len(SHAPES)), _IMPOSSIBLE, np.float32)
    for i in range(len(low)):
        for j in range(low[i], high[i] + 1):
            breaks = source.opens_paragraph[i0 + i] + target.opens_paragraph[j0 + j]
            for shape in range(len(SHAPES)):
                a, b = SHAPES[shape, 0], SHAPES[shape, 1]
                if a > i or not low[i - a] <= j - b <= high[i - a]:
                    continue
                if a and b and (i - a + 1 < transposed.low[j] or j - b + 1 < low[i]):
                    continue
                score = model.log_priors[shape]
                if a and b:
                    score += _SAME_BREAK if breaks == 2 else _LONE_BREAK * breaks
                    for back in range(a):
                        score += _WORDS * of_source[transposed.base[j] + i - back, b - 1]
                        score += _LONE_BREAK * (back > 0 and source.opens_paragraph[i0 + i - back])
                    for back in range(b):
                        score += _WORDS * of_target[base[i] + j - back, a - 1]
                        score += _LONE_BREAK * (back > 0 and target.opens_paragraph[j0 + j - back])
                    gap = length_gap(
                        source.characters[i0 + i] - source.characters[i0 + i - a],
                        target.characters[j0 + j] - target.characters[j0 + j - b],
                        model.ratio,
                    )
                    score += _length_evidence(gap / model.spread)
                scores[base[i] + j, shape] = score
    return scores


@_arithmetic
def _length_evidence(deviations: float) -> float:
    """Student's t with 6 degrees of freedom, for free translations' heavy tails, against a flat chance."""
    return 1.5 - 3.5 * np.log(np.float32(1 + deviations * deviations / 6))


@_arithmetic
def _log_add(one: float, other: float) -> float:
    larger, gap = max(one, other), abs(one - other)
    return larger if gap > 12 else larger + np.log(np.float32(1) + np.exp(np.float32(-gap)))


@njit(cache=True)
def _best_path(band: _Band, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Viterbi's links as rows of (i, j, shape) at their starts, and their forward-backward posteriors."""
    low, high, base = band.low, band.high, band.base
    before, after = np.full(band.cells, _IMPOSSIBLE), np.full(band.cells, _IMPOSSIBLE)
    best, choice = before.copy(), np.zeros(band.cells, np.int8)
    before[0] = best[0] = after[-1] = 0.0
    for i in range(len(low)):
        for j in range(low[i], high[i] + 1):
            cell = base[i] + j
            for shape in range(len(SHAPES)):
                score = scores[cell, shape]
                if score > _IMPOSSIBLE / 2:
                    origin = base[i - SHAPES[shape, 0]] + j - SHAPES[shape, 1]
                    before[cell] = _log_add(before[cell], before[origin] + score)
                    if best[origin] + score > best[cell]:
                        best[cell], choice[cell] = best[origin] + score, shape
    for i in range(len(low) - 1, -1, -1):
        for j in range(high[i], low[i] - 1, -1):
            cell = base[i] + j
            if before[cell] + after[cell] < before[-1] + _NEGLIGIBLE:
                continue
            for shape in range(len(SHAPES)):
                score = scores[cell, shape]
                if score > _IMPOSSIBLE / 2:
                    origin = base[i - SHAPES[shape, 0]] + j - SHAPES[shape, 1]
                    after[origin] = _log_add(after[origin], after[cell] + score)
    total = _log_add(before[-1], _UNRELATED)
    i, j = len(low) - 1, high[-1]
    path, posteriors, first = np.empty((i + j, 3), np.int64), np.empty(i + j), i + j
    while i + j > 0:
        first -= 1
        cell = base[i] + j
        shape = choice[cell]
        i -= SHAPES[shape, 0]
        j -= SHAPES[shape, 1]
        path[first, 0], path[first, 1], path[first, 2] = i, j, shape
        posteriors[first] = np.exp(before[base[i] + j] + scores[cell, shape] + after[cell] - total)
    return path[first:], posteriors[first:]


@njit(cache=True)
def _near_band_edge(path: np.ndarray, band: _Band, margin: int) -> bool:
    for link in range(len(path)):
        i, j = path[link, 0], path[link, 1]
        if 0 < band.low[i] > j - margin or band.high[-1] > band.high[i] < j + margin:
            return True
    return False


@njit(cache=True)
def search(source: Side, target: Side, model: Model, documents: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The links of these documents as rows of (first source, first target, shape), and their posteriors."""
    most = len(source.characters) + len(target.characters)
    links, posteriors, count = np.empty((most, 3), np.int64), np.empty(most), 0
    seen = np.zeros(VOCABULARY + 1, np.uint16)
    for document in documents:
        i0, i1 = source.document_start[document], source.document_start[document + 1]
        j0, j1 = target.document_start[document], target.document_start[document + 1]
        width = int(2 * np.sqrt(min(i1 - i0, j1 - j0))) + min(abs((i1 - i0) - (j1 - j0)), 100) // 2
        width = max(2, min(width - 3, _MAX_CELLS // (4 * (i1 - i0 + 1))))
        while True:
            band = _diagonal(source.characters[i0 : i1 + 1], target.characters[j0 : j1 + 1], width)
            path, confidence = _best_path(band, _link_scores(source, i0, target, j0, band, model, seen))
            if 2 * band.cells > _MAX_CELLS or not _near_band_edge(path, band, 1 + width // 2):
                break
            width *= 2
        if _near_band_edge(path, band, 2):  # the right path runs outside the widest band that fits in memory
            raise UserError(_TOO_FAR_APART)
        for link in range(len(path)):
            links[count, 0], links[count, 1] = path[link, 0] + i0, path[link, 1] + j0
            links[count, 2], posteriors[count] = path[link, 2], confidence[link]
            count += 1
    return links[:count], posteriors[:count]
