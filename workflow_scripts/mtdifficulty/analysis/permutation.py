"""Tests that relabel the languages, since the directions of one language are not independent."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from mtdifficulty.analysis.effects import Floats, Mask, fill_additively, involved, known_pairs, remove

Groups = tuple[tuple[int, ...], ...]

_TIE = 1e-9
_CELLS_AT_ONCE = 50_000  # stays in the processor's cache
_LEAST_KNOWN = 0.75


@dataclass(frozen=True)
class PermutationTest:
    p: Floats  # one for each outcome
    smallest_p: float  # what a perfect relation would get
    relabellings: int
    exact: bool


def permutation_tests(
    predictor: Floats, outcomes: Floats, pairs: Mask, bases: Sequence[Floats], permutations: int, seed: int
) -> list[PermutationTest]:
    """The share of relabellings of the predictor's languages whose |r| is at least the observed one.

    This is the Mantel, or quadratic assignment, test, once for each basis, which is removed again after each
    relabelling. `predictor` is a source × target matrix; `outcomes` has a row an outcome and a column a pair.
    """
    groups = exchangeable_groups(pairs, known_pairs(predictor))
    orders, exact = _relabellings(groups, len(pairs), permutations, seed)
    cells = fill_additively(predictor - predictor[pairs].mean()).ravel()
    own = cells[pairs.ravel()]
    # The predictor is its own last outcome: its symmetries set the floor of p.
    measures = [
        _strengths(own, [*outcomes, own], basis, _is_symmetric(basis, pairs, groups)) for basis in bases
    ]
    observed = np.array([strengths(own[None]) for strengths in measures])
    sources, targets = np.nonzero(pairs)
    counts = np.zeros((len(bases), len(outcomes) + 1))
    for chunk in np.array_split(orders, 1 + len(orders) * len(sources) // _CELLS_AT_ONCE):
        relabelled = cells.take((chunk * len(pairs))[:, sources] + chunk[:, targets])
        counts += (np.array([strengths(relabelled) for strengths in measures]) >= observed - _TIE).sum(axis=1)
    shares = np.maximum(counts, 1) / len(orders)
    return [PermutationTest(p[:-1], float(p[-1]), len(orders), exact) for p in shares]


def _strengths(
    predictor: Floats, outcomes: Sequence[Floats], basis: Floats, symmetric: bool
) -> Callable[[Floats], Floats]:
    """From relabelled predictors, a row each, to their |r| with each outcome once the basis is removed."""
    residuals = np.column_stack([remove(basis, values) for values in outcomes])
    lengths = np.linalg.norm(residuals, axis=0)
    residuals /= np.where(lengths, lengths, np.inf)
    if symmetric:  # every relabelling leaves a residual of one length, so the basis need not be fitted again
        residuals /= np.linalg.norm(remove(basis, predictor)) or np.inf
        return lambda relabelled: np.abs(relabelled @ residuals)
    against = np.hstack([residuals, basis])

    def strengths(relabelled: Floats) -> Floats:
        products, fitted = np.split(relabelled @ against, [len(outcomes)], axis=1)
        total = np.einsum("ij,ij->i", relabelled, relabelled)
        left = total - np.einsum("ij,ij->i", fitted, fitted)
        return np.abs(products) / np.sqrt(np.where(left > 1e-14 * total, left, np.inf))[:, None]

    return strengths


def _is_symmetric(basis: Floats, pairs: Mask, groups: Groups) -> bool:
    """Whether relabelling maps the pairs, and what the basis can fit, onto themselves.

    Swaps with a group's first language generate all relabellings, and one random fit stands for all fits.
    """
    fit = np.zeros(pairs.shape)
    fit[pairs] = basis @ np.random.default_rng(0).normal(size=basis.shape[1])
    return all(
        np.array_equal(_swapped(pairs, first, other), pairs)
        and not remove(basis, _swapped(fit, first, other)[pairs]).any()
        for first, *others in groups
        for other in others
    )


def _swapped(matrix: np.ndarray, one: int, other: int) -> np.ndarray:
    order = np.arange(len(matrix))
    order[[one, other]] = other, one
    return matrix[np.ix_(order, order)]


def exchangeable_groups(pairs: Mask, predictor_known: Mask) -> Groups:
    """Languages trade labels within their role: source, target or both.

    Where that would reach many pairs with no predictor, only languages with the same partners trade.
    """
    is_source, is_target = pairs.sum(axis=1) > 0, pairs.sum(axis=0) > 0
    reached = np.outer(is_source, is_target) & ~np.eye(len(pairs), dtype=bool)
    by_role = predictor_known[reached].mean() >= _LEAST_KNOWN

    def alike(one: int, other: int) -> bool:
        if by_role:
            return bool(is_source[one] == is_source[other] and is_target[one] == is_target[other])
        return np.array_equal(_swapped(pairs, one, other), pairs)

    groups: dict[int, list[int]] = {}
    for language in involved(pairs):
        first = next((first for first in groups if alike(first, language)), language)
        groups.setdefault(first, []).append(language)
    return tuple(map(tuple, groups.values()))


@lru_cache(maxsize=4)
def _relabellings(groups: Groups, size: int, permutations: int, seed: int) -> tuple[NDArray[np.intp], bool]:
    """A row a relabelling, the true labels first; and whether these are all that there are."""
    counts = [math.factorial(len(group)) for group in groups]
    exact = math.prod(counts) <= permutations + 1
    orders = np.tile(np.arange(size), (math.prod(counts) if exact else permutations + 1, 1))
    if exact:
        for group, choice in zip(groups, np.unravel_index(np.arange(len(orders)), counts), strict=True):
            orders[:, group] = np.array(list(itertools.permutations(group)))[choice]
    else:
        random = np.random.default_rng(seed)
        for group in groups:
            orders[1:, group] = random.permuted(orders[1:, group], axis=1)
    return orders, exact


def holm(p: Floats) -> Floats:
    """Holm's step-down correction over the p-values that exist. statsmodels' would count NaN as a test."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    corrected = np.full(len(p), np.nan)
    corrected[order] = np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1)
