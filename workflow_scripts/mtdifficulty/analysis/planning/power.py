"""The smallest effect that a design detects, found by simulating its test on the study's own predictor."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from mtdifficulty.analysis.basis import effects_basis
from mtdifficulty.analysis.effects import Floats, Mask, known_pairs
from mtdifficulty.analysis.similarity.permutation import Permuted
from mtdifficulty.analysis.similarity.pivot import Sample
from mtdifficulty.config.analysis import Analysis

POWER = 0.8
Power = Callable[[float], float]  # from the true r to the share of studies that pass the test

_STUDIES = 300
_PERMUTATIONS_IN_TAIL = 12  # so many of the simulated permutations lie beyond the critical value


def pair_noise(random: np.random.Generator, pairs: Mask, studies: int) -> Floats:
    """[study, direction]: standard noise, of which a pair's two directions share half."""
    _, pair = np.unique(np.sort(np.nonzero(pairs), axis=0), axis=1, return_inverse=True)
    own, shared = random.normal(size=(2, studies, len(pair)))
    return np.asarray((own + shared[:, pair]) / np.sqrt(2))


def _signal(r: float, noise_squares: float) -> float:
    """The length of a signal that correlates r with its sum with the noise."""
    return float(r * np.sqrt(noise_squares / (1 - r * r)))


def leading_test_power(predictor: Floats, pairs: Mask, level: float, settings: Analysis) -> Power:
    """Of the permutation test, where levels add. All studies and effect sizes share their permutations."""
    pairs = pairs & known_pairs(predictor)
    basis = effects_basis(pairs)
    count = min(settings.permutations_for(pairs.sum()), round(_PERMUTATIONS_IN_TAIL / level))
    permuted = Permuted(predictor, pairs, count, settings.seed)
    columns = np.vstack([permuted[:1], pair_noise(np.random.default_rng(settings.seed), pairs, _STUDIES)]).T
    columns = basis.remove(columns)
    columns[:, 0] /= np.linalg.norm(columns[:, 0])
    products = np.empty((len(permuted), 1 + _STUDIES))
    for part in permuted.parts():
        rows = permuted[part]
        squares = np.sum(rows**2, axis=1)
        left = squares - np.sum(basis.coordinates(rows.T) ** 2, axis=0)
        products[part] = rows @ columns / np.sqrt(np.where(left > 1e-12 * squares, left, np.inf))[:, None]
    noise_squares = np.sum(columns[:, 1:] ** 2) / _STUDIES

    def power(r: float) -> float:
        strengths = np.abs(_signal(r, noise_squares) * products[:, :1] + products[:, 1:])
        return float(np.mean(np.mean(strengths >= strengths[0] - 1e-9, axis=0) <= level))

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
