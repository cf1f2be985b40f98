"""A source's and a target's level, combined by a power mean between a floor and a ceiling.

    expected score = floor + m / (1 + saturation · m),   m = ((aᵖ + bᵖ) / 2)^(1/p)

The levels a and b add where the power p is 1, and multiply where it is 0. As p falls, the weaker one decides.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mtdifficulty.analysis.basis import Columns, dense, level_columns, span, weighted
from mtdifficulty.analysis.effects import Floats, Mask, fit_effects

_MAX_POWER = 30  # beyond it, the mean is the minimum or the maximum
_ROUNDS = 3  # of fitting the curve and then the noise
_STEPS = 15
# The noise's variance is (steepness² + constant²)^exponent, so it is constant or grows with the score.
_EXPONENTS = np.array([0, 0.5, 0.75, 1])
_CONSTANTS = np.array([0.003, 0.03, 0.1, 0.3])


@dataclass(frozen=True)
class Curve:
    expected: Floats
    noise: Floats  # a standard deviation, up to a common factor
    jacobian: Columns  # [direction, parameter]: the derivatives of `expected`


class _Point(NamedTuple):
    parameters: Floats  # the logarithms of the levels, then the power, the saturation and the floor
    expected: Floats
    steepness: Floats  # the derivative of `expected` by log m
    jacobian: Columns


def deviance(residual: Floats, noise: Floats | float = 1) -> float:
    """Minus twice the normal log-likelihood, up to a constant."""
    squares = max(np.sum((residual / noise) ** 2), np.finfo(float).tiny)
    return float(len(residual) * np.log(squares) + 2 * np.log(noise).sum())


def fit_curve(scores: Floats, pairs: Mask) -> Curve:
    """Weighted least squares, starting from levels that multiply. `scores` has a value per direction."""
    zero = min(scores.min(), 0)
    unit = np.mean(scores - zero)
    y = (scores - zero) / unit
    logarithms = np.zeros(pairs.shape)
    logarithms[pairs] = np.log(y + 0.01)
    as_source, as_target = fit_effects(logarithms, pairs)
    sources, targets = np.nonzero(pairs)
    shift = (as_target[targets].mean() - as_source[sources].mean()) / 2
    used = np.concatenate([pairs.any(axis=1), pairs.any(axis=0)])
    levels = 2 * np.concatenate([as_source + shift, as_target - shift])[used]
    columns = np.cumsum(used) - 1
    indices = columns[sources], columns[len(pairs) + targets]

    point = _evaluate(np.append(levels, [-0.01, 0, 0]), indices)
    noise = np.sqrt(point.expected + 0.03)
    for round in range(_ROUNDS):
        point = _descend(point, y, noise, indices)
        if round < _ROUNDS - 1:
            noise = _likeliest_noise(point, y, noise)
    return Curve(zero + unit * point.expected, noise, point.jacobian)


def _evaluate(parameters: Floats, indices: tuple[np.ndarray, np.ndarray]) -> _Point:
    source, target = (parameters[index] for index in indices)
    power, saturation, floor = parameters[-3:]
    # log m = the mean of the two logarithms + log cosh(gap) / power, which stays exact near a power of 0.
    gap = power * (source - target) / 2
    log_cosh, lean = np.logaddexp(gap, -gap) - np.log(2), np.tanh(gap)
    mean = np.exp(np.clip((source + target) / 2 + log_cosh / power, -30, 30))
    above_floor = mean / (1 + saturation * mean)
    steepness = above_floor / (1 + saturation * mean)
    by_levels = steepness * (1 + lean) / 2, steepness * (1 - lean) / 2
    by_shape = steepness * (gap * lean - log_cosh) / power**2, -(above_floor**2), np.ones(len(mean))
    positions = np.column_stack([*indices, np.tile(len(parameters) - np.arange(3, 0, -1), (len(mean), 1))])
    jacobian = level_columns(positions, np.column_stack([*by_levels, *by_shape]), len(parameters))
    return _Point(parameters, floor + above_floor, steepness, jacobian)


def _descend(point: _Point, y: Floats, noise: Floats, indices: tuple[np.ndarray, np.ndarray]) -> _Point:
    """Levenberg–Marquardt. SciPy's solvers take many times as long, since the levels are not unique."""
    damping = 1e-3
    for _ in range(_STEPS):
        residual, jacobian = (y - point.expected) / noise, weighted(point.jacobian, 1 / noise)
        squares, gram, gradient = residual @ residual, dense(jacobian.T @ jacobian), residual @ jacobian
        scale = gram.diagonal() + 1e-3 * gram.diagonal().mean()
        for _ in range(8):
            parameters = point.parameters + np.linalg.solve(gram + np.diag(damping * scale), gradient)
            parameters[-3] = np.clip(parameters[-3], -_MAX_POWER, _MAX_POWER)
            trial = _evaluate(parameters, indices)
            fall = squares - np.sum(((y - trial.expected) / noise) ** 2)
            # A negative saturation has a pole, beyond which scores would lie below the floor.
            if fall > 0 and (trial.expected >= parameters[-1]).all():
                break
            damping *= 8
        else:
            break
        point, damping = trial, max(damping / 8, 1e-8)
        if fall < 0.05 * squares / len(y):
            break
    return point


def _likeliest_noise(point: _Point, y: Floats, noise: Floats) -> Floats:
    """By restricted maximum likelihood: each direction has the weight 1 − leverage."""
    free = 1 - span(weighted(point.jacobian, 1 / noise)).leverage
    bases = (point.steepness / point.steepness.mean()) ** 2 + _CONSTANTS[:, None] ** 2
    variances = np.concatenate([bases**exponent for exponent in _EXPONENTS])
    squares = np.sum((y - point.expected) ** 2 / variances, axis=1)
    misfit = free.sum() * np.log(squares + np.finfo(float).tiny) + np.log(variances) @ free
    return np.sqrt(variances[misfit.argmin()])
