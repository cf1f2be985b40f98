"""The score that a direction's two languages lead us to expect, whatever their relation to each other.

Each language has one level as source and one as target. Related languages have similar levels, so any error
in how the two levels combine would look like an effect of similarity. The data therefore choose the way.
"""

from dataclasses import dataclass

import numpy as np

from mtdifficulty.analysis.basis import (
    Basis,
    Columns,
    effect_columns,
    effects_basis,
    joined,
    span,
    standardise,
    weighted,
)
from mtdifficulty.analysis.effects import Floats, Mask, fit_effects, known_pairs
from mtdifficulty.analysis.similarity.level_curve import deviance, fit_curve

# In deviance, which is twice the log-likelihood. The curve has five more parameters than the sum.
_CURVE_PENALTY = 10
_FIT_ERROR = 1e-4
_LEAST_FREEDOM_FOR_CURVE = 9
_LEAST_FREEDOM_FOR_PRODUCT = 100  # in a smaller study it costs more power than it prevents error


@dataclass(frozen=True)
class Surface:
    """A fit to the directions in `pairs`. The arrays have a row per direction, in the order of `pairs`."""

    pairs: Mask
    additive: bool
    residual: Floats  # score minus expected score, in metric points
    noise: Floats  # the residual's standard deviation, up to a common factor
    jacobian: Columns  # of the expected score, with a column for each level and each other parameter

    def on(self, pairs: Mask) -> tuple[Floats, Floats, Basis]:
        """For some of the directions: their noise relative to its mean, the residuals divided by it, and a
        basis of what other levels or another shape could still fit."""
        rows = pairs[self.pairs]
        noise = self.noise[rows] / self.noise[rows].mean()
        return noise, self.residual[rows] / noise, span(weighted(self.jacobian[rows], 1 / noise))

    def deviance_on(self, pairs: Mask) -> float:
        noise, y, basis = self.on(pairs)
        return deviance(basis.remove(y) * noise, noise)


def fit_surface(scores: Floats) -> Surface:
    """The sum of the two levels, or `level_curve` where that fits clearly better."""
    pairs = known_pairs(scores)
    y, basis = scores[pairs], effects_basis(pairs)
    residual, freedom = basis.remove(y), basis.freedom
    if residual.any() and freedom >= _LEAST_FREEDOM_FOR_CURVE:
        curve = fit_curve(y, pairs)
        left = y - curve.expected
        if prefers_curve(deviance(residual) - deviance(left, curve.noise), freedom, len(y)):
            # With no noise at all, the fit's own small error would pass for a pattern.
            if np.linalg.norm(span(curve.jacobian).remove(left)) < _FIT_ERROR * np.linalg.norm(residual):
                left *= 0
            return Surface(pairs, False, left, curve.noise, curve.jacobian)
    return fit_sum(scores)


def prefers_curve(gain: float, freedom: int, directions: int) -> bool:
    """`gain` is the sum's deviance minus the curve's, and `freedom` its residual degrees of freedom."""
    return gain * freedom / directions > _CURVE_PENALTY


def fit_sum(scores: Floats) -> Surface:
    pairs = known_pairs(scores)
    y, effects = scores[pairs], effect_columns(pairs)
    basis = span(effects)
    if basis.freedom >= _LEAST_FREEDOM_FOR_PRODUCT:
        # Tukey's term for non-additivity absorbs curvature that is too slight to choose the curve.
        as_source, as_target = fit_effects(scores, pairs)
        sources, targets = np.nonzero(pairs)
        product = standardise(as_source[sources]) * standardise(as_target[targets])
        effects = joined(effects, product[:, None])
    return Surface(pairs, True, basis.remove(y), np.ones(len(y)), effects)
