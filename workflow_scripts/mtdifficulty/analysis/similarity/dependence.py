"""The languages and pairs without which a verdict would differ, found by testing again without each."""

from collections.abc import Callable, Sequence

import numpy as np

from mtdifficulty.analysis.effects import (
    Mask,
    Pair,
    directions_of,
    heaviest_pair,
    involved,
    without_languages,
)
from mtdifficulty.analysis.similarity.leading_test import Relation
from mtdifficulty.analysis.similarity.permutation import holm
from mtdifficulty.analysis.similarity.verdicts import RELATED, among_languages, holm_levels

# From the directions to keep, to each measure's relation on them, or None where it has no test.
Retest = Callable[[Mask], Sequence[Relation | None]]

PAIR_SEPARATOR = "+"  # a hyphen may be part of a code
_FEW_DIRECTIONS = 250  # up to here, every language is tried
_NEAR = 1.3  # beyond, those without which some slope comes within this factor of its critical value
_MANY_DIRECTIONS = 2000  # beyond, one language hardly moves the surface, and the estimate is the answer
_SAFETY = 2  # on a first-order change, below which nothing is fitted again


def pair_name(pair: Pair, languages: Sequence[str]) -> str:
    return PAIR_SEPARATOR.join(languages[index] for index in pair)


def dependence(
    relations: Sequence[Relation], scored: Mask, languages: Sequence[str], retest: Retest, alpha: float
) -> list[str]:
    """For each relation, the space-separated names. Only each measure's most influential pair is tried."""
    before = _related(relations, alpha)
    levels = holm_levels(holm(np.array([relation.p for relation in relations])) <= alpha, alpha)
    candidates = {
        pair_name(pair, languages): scored & ~directions_of(scored, [pair])
        for relation, related in zip(relations, before, strict=True)
        for pair in ([_most_supporting(relation)] if related else relation.outliers[:1])
    } | {languages[index]: without_languages(scored, index) for index in involved(scored)}
    found: list[list[str]] = [[] for _ in relations]
    for name, kept in candidates.items():
        if scored.sum() <= _FEW_DIRECTIONS:
            after = _related(retest(kept), alpha)
        else:
            strengths = [
                _estimated_strength(kept, alpha, *one) for one in zip(relations, levels, strict=True)
            ]
            after = [strength > 1 for strength in strengths]
            is_near = any(
                not strength > _NEAR if related else strength > 1 / _NEAR
                for strength, related in zip(strengths, before, strict=True)
            )
            if is_near and scored.sum() <= _MANY_DIRECTIONS:
                after = _related(retest(kept), alpha)
        for names, old, new in zip(found, before, after, strict=True):
            if old != new:
                names.append(name)
    return [" ".join(names) for names in found]


def _related(relations: Sequence[Relation | None], alpha: float) -> list[bool]:
    rows = iter(among_languages([relation for relation in relations if relation], alpha))
    return [relation is not None and next(rows)["verdict"] == RELATED for relation in relations]


def _most_supporting(relation: Relation) -> Pair:
    fitted = (relation.without or relation.whole).partial
    return heaviest_pair(fitted.pairs, fitted.x * fitted.y * np.sign(fitted.line.xy))


def _estimated_strength(kept: Mask, alpha: float, relation: Relation, level: float) -> float:
    """A quick estimate, which keeps the whole study's surface and critical value."""
    tests = relation.required_tests(level, alpha)
    whole = _strength([fit.bounds(own) for fit, own in tests])
    change = sum(fit.partial.change_without(kept) / fit.test.critical_r(own) for fit, own in tests)
    if whole - _SAFETY * change > _NEAR or whole + _SAFETY * change < 1 / _NEAR:
        return whole
    return _strength([fit.bounds(own, fit.partial.on(kept)) for fit, own in tests])


def _strength(intervals: Sequence[tuple[float, float]]) -> float:
    """The least slope over its margin, so that the tests pass above 1."""
    bounds = np.array(intervals)
    return float(np.min(np.abs(bounds.sum(axis=1)) / np.maximum(np.ptp(bounds, axis=1), np.finfo(float).eps)))
