"""Tests that permute the languages, since the directions of one language are not independent."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from mtdifficulty.analysis.basis import Basis
from mtdifficulty.analysis.effects import Floats, Mask, fill_additively, involved, known_pairs

Groups = tuple[tuple[int, ...], ...]

_TIE = 1e-9
_CELLS_AT_ONCE = 100_000  # stays in the processor's cache
LEAST_KNOWN = 0.75
_TRIAL_PERMUTATIONS = 100
_STEADY = 0.005  # this much variation in a residual's squared length changes an r by a quarter of a percent
# A large sample is worth more of this shortcut, which moves p by a fraction of the sample's own error.
_LARGE_SAMPLE, _STEADY_IN_LARGE_SAMPLE = 10_000, 0.03


@dataclass(frozen=True)
class PermutationTest:
    strengths: Floats  # the |r| of each permutation, with the true labels first
    smallest_p: float  # what a perfect relation would get
    exact: bool  # whether these are all the permutations that there are

    @property
    def p(self) -> float:
        return _share_as_strong(self.strengths)

    def critical_r(self, alpha: float) -> float:
        """p is at most `alpha` exactly where |r| exceeds this. NaN where no r could."""
        if self.smallest_p > alpha:
            return np.nan
        return float(np.sort(self.strengths)[-1 - math.floor(alpha * len(self.strengths) + _TIE)] + _TIE)


def _share_as_strong(strengths: Floats) -> float:
    return float(np.mean(strengths >= strengths[0] - _TIE))


class Permuted:
    """A predictor's values on `pairs` under each permutation of its languages, the true labels first."""

    def __init__(self, predictor: Floats, pairs: Mask, permutations: int, seed: int) -> None:
        groups = exchangeable_groups(pairs, known_pairs(predictor))
        self._orders, self.exact = _permutations(groups, len(pairs), permutations, seed)
        self._cells = fill_additively(predictor - predictor[pairs].mean())
        self._sources, self._targets = np.nonzero(pairs)

    def __len__(self) -> int:
        return len(self._orders)

    def __getitem__(self, part: slice) -> Floats:
        orders = self._orders[part]
        # No index is out of range, and "clip" skips the check, which would double the time.
        cells = (orders * len(self._cells)).take(self._sources, axis=1, mode="clip")
        cells += orders.take(self._targets, axis=1, mode="clip")
        return self._cells.take(cells, mode="clip")

    def parts(self) -> list[slice]:
        step = max(_CELLS_AT_ONCE // len(self._sources), 1)
        return [slice(start, start + step) for start in range(0, len(self), step)]


def permutation_tests(
    predictor: Floats, pairs: Mask, outcomes: Sequence[tuple[Floats, Basis]], permutations: int, seed: int
) -> list[PermutationTest]:
    """The Mantel, or quadratic assignment, test of a source × target matrix against each outcome.

    An outcome is a value per pair, and a basis of what is held fixed. The basis is removed from
    the outcome, and from the predictor after each permutation of its languages.
    """
    permuted = Permuted(predictor, pairs, permutations, seed)
    count, exact = len(permuted), permuted.exact
    own, trials = permuted[:1][0], permuted[1 :: 1 + count // _TRIAL_PERMUTATIONS]
    # Each outcome is followed by the predictor itself, whose symmetries set the floor of p.
    units = np.array([_unit(basis.remove(values)) for y, basis in outcomes for values in (y, own)])
    tolerance = _STEADY if exact or count < _LARGE_SAMPLE else _STEADY_IN_LARGE_SAMPLE
    steady = [_steady_share(trials, basis, tolerance) for _, basis in outcomes]
    products, lengths = np.empty((len(units), count)), np.empty((len(outcomes), count))
    for part in permuted.parts():
        rows = permuted[part]
        products[:, part], squares = np.abs(units @ rows.T), _squares(rows)
        for index, (_, basis) in enumerate(outcomes):
            left = (
                squares * steady[index] if steady[index] else squares - _squares(basis.coordinates(rows.T).T)
            )
            lengths[index, part] = np.sqrt(np.where(left > 1e-14 * squares, left, np.inf))
    tests = []
    for index in range(len(outcomes)):
        against_outcome, against_itself = products[2 * index : 2 * index + 2]
        if steady[index]:  # the true labels, and those that give the same predictor, get their exact length
            same = np.isclose(against_itself, against_itself[0], rtol=_TIE, atol=0)
            lengths[index, same] = against_itself[0] or np.inf
        floor = _share_as_strong(against_itself / lengths[index])
        tests.append(PermutationTest(against_outcome / lengths[index], floor, exact))
    return tests


def _unit(values: Floats) -> Floats:
    return values / (np.linalg.norm(values) or np.inf)


def _squares(rows: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", rows, rows))


def _steady_share(trials: Floats, basis: Basis, tolerance: float) -> float:
    """The share of a permuted predictor's squares that the basis leaves, if it hardly varies; else 0.

    That is so with many languages, where removing the basis each time would be nearly all the work.
    """
    if basis.rank == 1 or len(trials) < _TRIAL_PERMUTATIONS / 2 or not _squares(trials).all():
        return 0
    shares = 1 - _squares(basis.coordinates(trials.T).T) / _squares(trials)
    return float(shares.mean()) if shares.std() < tolerance * shares.mean() else 0


def _swapped(matrix: np.ndarray, one: int, other: int) -> np.ndarray:
    order = np.arange(len(matrix))
    order[[one, other]] = other, one
    return matrix[np.ix_(order, order)]


def known_share(pairs: Mask, predictor_known: Mask) -> float:
    """Of all directions from these sources to these targets, which a permutation may reach."""
    reached = np.outer(pairs.any(axis=1), pairs.any(axis=0)) & ~np.eye(len(pairs), dtype=bool)
    return float(predictor_known[reached].mean())


def exchangeable_groups(pairs: Mask, predictor_known: Mask) -> Groups:
    """Languages are permuted within their role: source, target or both.

    Where that would reach many pairs with no predictor, only languages with the same partners are exchanged.
    """
    is_source, is_target = pairs.sum(axis=1) > 0, pairs.sum(axis=0) > 0
    by_role = known_share(pairs, predictor_known) >= LEAST_KNOWN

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
def _permutations(groups: Groups, size: int, permutations: int, seed: int) -> tuple[NDArray[np.intp], bool]:
    """A row per permutation, the true labels first; and whether these are all that there are."""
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
