"""Which stems translate each other, and how much evidence it is when a sentence has or lacks one."""

from typing import NamedTuple

import numpy as np
from numba import njit

from mtdifficulty.corpus.alignment.tokens import VOCABULARY, Side

PARTNERS = 3  # the stem itself, and its two best translations
_MIN_ASSOCIATION = 14.0  # Dunning's G²
_PRIOR_LINKS = 2.0  # the weight, in links, of the prior
_PRIOR_SAME = 0.5  # the probability that a stem which both languages have is copied
_PRIOR_LEARNED = 0.3
_MAX_PROBABILITY = 0.9


class Lexicon(NamedTuple):
    """From one language's stems to the other's. A missing partner is VOCABULARY, which no token is."""

    partners: np.ndarray  # [VOCABULARY, PARTNERS]
    # [VOCABULARY, 2]: p, the chance that translating the stem yields a partner, and p over the partners'
    # share of the other language's tokens.
    weights: np.ndarray


@njit(cache=True)
def _association(both: int, one: int, other: int, total: int) -> float:
    """Dunning's (1993) G² for the co-occurrence of two stems in links; 0 if it is below chance."""
    if both * total <= one * other:
        return 0.0
    score = 0.0
    for seen, row, column in (
        (both, one, other),
        (one - both, one, total - other),
        (other - both, total - one, other),
        (total - one - other + both, total - one, total - other),
    ):
        if seen:
            score += 2 * seen * np.log(seen * total / (row * column))
    return score


@njit(cache=True)
def _stems_of(side: Side, sentence: int) -> np.ndarray:
    return side.tokens[side.token_start[sentence] : side.token_start[sentence + 1]]


@njit(cache=True)
def _occurrences(side: Side, sentences: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each stem the positions in `sentences` that have it, as `found[start[stem] : start[stem + 1]]`."""
    start = np.zeros(VOCABULARY + 2, np.int64)
    for sentence in sentences:
        for stem in _stems_of(side, sentence):
            start[stem + 2] += 1
    for stem in range(VOCABULARY + 1):
        start[stem + 1] += start[stem]
    found = np.empty(start[-1], np.int32)
    for position, sentence in enumerate(sentences):
        for stem in _stems_of(side, sentence):
            found[start[stem + 1]] = position
            start[stem + 1] += 1
    return start, found


@njit(cache=True)
def _best_translations(
    stem: int, other: Side, sentences: np.ndarray, other_start: np.ndarray, links: int, together: np.ndarray
) -> tuple[int, int]:
    """The two stems most associated with `stem` in its translated `sentences`. `together` is scratch."""
    for sentence in sentences:
        for candidate in _stems_of(other, sentence):
            together[candidate] += 1
    best = second = VOCABULARY
    best_score = second_score = _MIN_ASSOCIATION
    for sentence in sentences:
        for candidate in _stems_of(other, sentence):
            both, together[candidate] = together[candidate], 0
            if both > 1 and candidate != stem:
                score = _association(
                    both, len(sentences), other_start[candidate + 1] - other_start[candidate], links
                )
                if score > best_score:
                    best, second, best_score, second_score = candidate, best, score, best_score
                elif score > second_score:
                    second, second_score = candidate, score
    return best, second


@njit(cache=True)
def learn_lexicon(own: Side, other: Side, own_linked: np.ndarray, other_linked: np.ndarray) -> Lexicon:
    """From sentences that translate each other. With none, stems can only match themselves."""
    partners = np.full((VOCABULARY, PARTNERS), VOCABULARY, np.uint32)
    weights = np.zeros((VOCABULARY, 2), np.float32)
    frequency = np.zeros(VOCABULARY + 1, np.int32)
    for token in other.tokens:
        frequency[token] += 1
    start, found = _occurrences(own, own_linked)
    other_start, _ = _occurrences(other, other_linked)
    together = np.zeros(VOCABULARY, np.int64)
    for stem in range(VOCABULARY):
        links = start[stem + 1] - start[stem]
        if frequency[stem]:
            partners[stem, 0] = stem
        elif links < 2:
            continue
        sentences = other_linked[found[start[stem] : start[stem + 1]]]
        if links > 1:
            partners[stem, 1], partners[stem, 2] = _best_translations(
                stem, other, sentences, other_start, len(own_linked), together
            )
        same, best, second = partners[stem, 0], partners[stem, 1], partners[stem, 2]
        share = (frequency[same] + frequency[best] + frequency[second]) / max(len(other.tokens), 1)
        if not share:
            continue
        # A learned partner was chosen for being in these links, so one of them proves nothing.
        hits, by_chance = -1.0 * (best != VOCABULARY), 0.0
        for sentence in sentences:
            stems = _stems_of(other, sentence)
            by_chance += 1 - np.exp(-share * len(stems))
            for token in stems:
                if token in (same, best, second):
                    hits += 1
                    break
        prior = _PRIOR_SAME if frequency[stem] else _PRIOR_LEARNED
        chance = (hits - by_chance + _PRIOR_LINKS * prior) / (links - by_chance + _PRIOR_LINKS)
        weights[stem, 0] = min(max(chance, 0.0), _MAX_PROBABILITY)
        weights[stem, 1] = weights[stem, 0] / share
    return Lexicon(partners, weights)
