"""The score that a direction's two languages lead us to expect, whatever their relation to each other.

Each language has one level as source and one as target. Related languages have similar levels, so any error
in how the two levels combine would look like an effect of similarity. The data therefore choose the way.
"""

from dataclasses import dataclass

import numpy as np

from mtdifficulty.analysis import level_curve
from mtdifficulty.analysis.effects import (
    Floats,
    Mask,
    effect_columns,
    fit_effects,
    known_pairs,
    remove,
    span,
    standardise,
)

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
    slopes: Floats  # of the expected score, with a column for each level and each other parameter

    def on(self, pairs: Mask) -> tuple[Floats, Floats, Floats]:
        """For some of the directions: their noise relative to its mean, the residuals divided by it, and an
        orthonormal basis of what other levels or another shape could still fit."""
        rows = pairs[self.pairs]
        noise = self.noise[rows] / self.noise[rows].mean()
        return noise, self.residual[rows] / noise, span(self.slopes[rows] / noise[:, None])


def fit_surface(scores: Floats) -> Surface:
    """The sum of the two levels, or `level_curve` where that fits clearly better."""
    pairs = known_pairs(scores)
    y, effects = scores[pairs], effect_columns(pairs)
    basis = span(effects)
    residual, freedom = remove(basis, y), len(y) - basis.shape[1]
    if residual.any() and freedom >= _LEAST_FREEDOM_FOR_CURVE:
        curve = level_curve.fit_curve(y, pairs)
        gain = level_curve.deviance(residual, np.ones(len(y))) - level_curve.deviance(
            y - curve.expected, curve.noise
        )
        if gain * freedom / len(y) > _CURVE_PENALTY:
            left = y - curve.expected
            # With no noise at all, the fit's own small error would pass for a pattern.
            if np.linalg.norm(remove(span(curve.slopes), left)) < _FIT_ERROR * np.linalg.norm(residual):
                left *= 0
            return Surface(pairs, False, left, curve.noise, curve.slopes)
    if freedom < _LEAST_FREEDOM_FOR_PRODUCT:
        return Surface(pairs, True, residual, np.ones(len(y)), effects)
    # Tukey's term for non-additivity takes up a bend that is too slight to choose the curve.
    as_source, as_target = fit_effects(scores, pairs)
    sources, targets = np.nonzero(pairs)
    product = standardise(as_source[sources]) * standardise(as_target[targets])
    return Surface(pairs, True, residual, np.ones(len(y)), np.column_stack([effects, product]))
