"""The smallest effect that a design detects, found by simulating its test on the study's own predictor."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from mtdifficulty.analysis.basis import Basis, effects_basis, row_columns
from mtdifficulty.analysis.effects import Floats, Mask, directions_of, heaviest_pair, known_pairs
from mtdifficulty.analysis.similarity.outliers import passes_f_test
from mtdifficulty.analysis.similarity.permutation import Permuted
from mtdifficulty.analysis.similarity.pivot import Sample
from mtdifficulty.config.analysis import Analysis

POWER = 0.8
Power = Callable[[float], float]  # from the true r to the share of studies that pass the test

_STUDIES = 300
_PERMUTATIONS_IN_TAIL = 12  # so many of the simulated permutations lie beyond the critical value
_MOST_DOMINANT, _DOMINANT_SHARE = 3, 0.1  # pairs, and the least share of the measure's squares that each has


def pair_noise(random: np.random.Generator, pairs: Mask, studies: int) -> Floats:
    """[study, direction]: standard noise, of which a pair's two directions share half."""
    _, pair = np.unique(np.sort(np.nonzero(pairs), axis=0), axis=1, return_inverse=True)
    own, shared = random.normal(size=(2, studies, len(pair)))
    return np.asarray((own + shared[:, pair]) / np.sqrt(2))


def _signal(r: float, noise_squares: float) -> float:
    """The length of a signal that correlates r with its sum with the noise."""
    return float(r * np.sqrt(noise_squares / (1 - r * r)))


class _Studies:
    """Simulated studies with one basis held fixed. All studies and effect sizes share their permutations."""

    def __init__(self, permuted: Permuted, basis: Basis, signal_and_noise: Floats) -> None:
        self.basis, self.columns = basis, basis.remove(signal_and_noise)
        self._products = np.empty((len(permuted), 1 + _STUDIES))
        for part in permuted.parts():
            rows = permuted[part]
            squares = np.sum(rows**2, axis=1)
            left = squares - np.sum(basis.coordinates(rows.T) ** 2, axis=0)
            lengths = np.sqrt(np.where(left > 1e-12 * squares, left, np.inf))
            self._products[part] = rows @ self.columns / lengths[:, None]

    def p(self, slope: float) -> Floats:
        strengths = np.abs(slope * self._products[:, :1] + self._products[:, 1:])
        return np.asarray(np.mean(strengths >= strengths[0] - 1e-9, axis=0))

    def squares(self, slope: float) -> Floats:
        return np.asarray(np.sum((slope * self.columns[:, :1] + self.columns[:, 1:]) ** 2, axis=0))


def leading_test_power(predictor: Floats, pairs: Mask, level: float, settings: Analysis) -> Power:
    """Of the permutation test and its rule for outliers, where levels add.

    An effect makes outliers of the pairs that dominate the measure, such as a study's only close relatives.
    """
    pairs = pairs & known_pairs(predictor)
    count = min(settings.permutations_for(pairs.sum()), round(_PERMUTATIONS_IN_TAIL / level))
    permuted = Permuted(predictor, pairs, count, settings.seed)
    columns = np.vstack([permuted[:1], pair_noise(np.random.default_rng(settings.seed), pairs, _STUDIES)]).T
    whole = _Studies(permuted, effects_basis(pairs), columns)
    signal_squares, nested = np.sum(whole.columns[:, 0] ** 2), [whole]
    for _ in range(_MOST_DOMINANT):
        basis, weights = nested[-1].basis, nested[-1].columns[:, 0] ** 2
        dropped = directions_of(pairs, [heaviest_pair(pairs, weights)])[pairs]
        if weights[dropped].sum() < _DOMINANT_SHARE * signal_squares or basis.freedom < dropped.sum() + 2:
            break
        nested.append(_Studies(permuted, basis.extended(row_columns(dropped)), columns))

    noise_per_signal = whole.squares(0).mean() / signal_squares

    def power(r: float) -> float:
        slope = _signal(r, noise_per_signal)
        p_without, are_outliers = np.zeros(_STUDIES), np.ones(_STUDIES, bool)
        for before, after in pairwise(nested):
            ratio, gone = before.squares(slope) / after.squares(slope), after.basis.rank - before.basis.rank
            are_outliers &= passes_f_test(ratio, gone, after.basis.freedom, pairs)
            p_without[are_outliers] = after.p(slope)[are_outliers]
        return float(np.mean((whole.p(slope) <= level) & (p_without <= settings.alpha)))

    return power


def pivot_test_power(sample: Sample, level: float, settings: Analysis) -> Power:
    """Where a genus shares half of the noise. An effect moves the slope, and leaves its error as it is."""
    _, genus = np.unique(sample.groups["genus"].to_numpy(str), return_inverse=True)
    own, shared = np.random.default_rng(settings.seed).normal(size=(2, _STUDIES, len(genus)))
    noise = (own + shared[:, genus]) / np.sqrt(2)
    low, high = np.transpose([replace(sample, y=y).slope("genus").interval(level) for y in noise])
    return lambda r: float(np.mean((low + _signal(r, 1) > 0) | (high + _signal(r, 1) < 0)))


def detectable_r(power: Power) -> float:
    """The smallest r, in hundredths, that has the wanted power. NaN if none has."""
    hundredths = bisect_left(range(100), POWER, key=lambda step: power(step / 100))
    return hundredths / 100 if hundredths < 100 else np.nan
