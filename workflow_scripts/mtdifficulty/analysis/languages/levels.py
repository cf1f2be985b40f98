"""Each language's fixed effect as source and as target, with an interval."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from mtdifficulty.analysis.basis import dense, effect_columns
from mtdifficulty.analysis.effects import Floats, Mask, known_pairs

_LEAST_FREEDOM = 2.5  # three languages leave one residual degree of freedom, and four leave five
_ROUNDING = 1e-6


@dataclass(frozen=True)
class Effects:
    """Each array has the languages as sources, then as targets. NaN where the design cannot tell."""

    values: Floats  # the difference from the mean language in that role
    margins: Floats  # half the interval's width
    clear: Mask  # whether it differs from zero after Bonferroni's correction over its role's languages


def language_effects(scores: Floats, alpha: float, resamples: Floats | None = None) -> Effects:
    """Least squares on source + target. `resamples` has a row per known direction, of bootstrap scores.

    A language's interval rests on its own residuals, since the scores of an easy language vary more: the HC2
    variance, with Satterthwaite's degrees of freedom. The noise of the test sentences is partly the same in
    all directions of a language, where residuals cannot show it, so it is added.
    """
    pairs = known_pairs(scores)
    y, x = scores[pairs], dense(effect_columns(pairs))
    roles = [np.outer(used, used) / used.sum() for used in np.split(x.any(axis=0), 2)]
    mean_of_role = np.block([[roles[0], 0 * roles[0]], [0 * roles[1], roles[1]]])
    contrasts = np.diag(x.any(axis=0)) - mean_of_role
    solver = np.linalg.pinv(x.T @ x, rcond=1e-10, hermitian=True) @ x.T
    weights = contrasts @ solver
    # In a design that falls into parts, or has one language in a role, effects cannot be told apart.
    known = (np.abs(weights @ x - contrasts).max(axis=1) < _ROUNDING) & contrasts.any(axis=1)
    free = 1 - np.einsum("ij,ji->i", x, solver)
    is_exact = free < _ROUNDING  # a direction that is always fitted exactly shows no noise
    squares = np.where(is_exact, 0, (y - x @ (solver @ y)) ** 2 / np.maximum(free, _ROUNDING))
    shares = weights[known] ** 2
    freedom = np.minimum(shares.sum(axis=1) ** 2 / (shares**2).sum(axis=1) - 1, free.sum())
    is_unknown = (shares @ is_exact > 0.5 * shares.sum(axis=1)) | (free.sum() < _LEAST_FREEDOM)
    variances = np.where(is_unknown, np.nan, shares @ squares)
    of_sentences = 0 if resamples is None else (weights[known] @ resamples).var(axis=1)

    def margin(level: float | Floats) -> Floats:
        t, z = (stdtrit(df, 1 - level / 2) for df in (np.maximum(freedom, 1), np.inf))
        return np.asarray(np.sqrt(t**2 * variances + z**2 * of_sentences))

    values, margins, corrected = np.full((3, len(weights)), np.nan)
    values[known], margins[known] = weights[known] @ y, margin(alpha)
    corrected[known] = margin(alpha * mean_of_role.diagonal()[known])
    return Effects(values, margins, np.abs(values) > corrected + _ROUNDING * np.abs(y).max())
