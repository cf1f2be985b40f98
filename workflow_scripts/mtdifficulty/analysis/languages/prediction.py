"""Scores for the directions that have none, from the two languages' effects and their similarity."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mtdifficulty.analysis.basis import dense, effect_columns
from mtdifficulty.analysis.effects import Floats, Mask, known_pairs, pair_part

# Before a logarithm, as shares of the mean score. None leaves the scores as they are, so that effects add.
_OFFSETS = (None, 0.5, 0.1, 0.01)
_PENALTIES = (math.inf, 100, 10, 1)  # ridge, on the standardised measures; the first leaves them out
_ROUNDING = 1e-6


@dataclass(frozen=True)
class Prediction:
    """The arrays are source × target, with NaN where a score is known or cannot be predicted."""

    values: Floats
    low: Floats
    high: Floats
    checked: int  # directions that were each left out and predicted from the others
    rmse: float  # of those predictions
    rmse_additive: float  # the same, from source and target effects alone
    is_logarithmic: bool
    uses_measures: bool


def predict(scores: Floats, measures: Sequence[Floats], alpha: float) -> Prediction | None:
    """With the scale and penalty of least leave-one-out error. None if too few directions can be checked.

    The interval is conformal: a quantile of the studentised leave-one-out errors, on that scale.
    """
    pairs = known_pairs(scores)
    wanted = np.outer(pairs.any(axis=1), pairs.any(axis=0)) & ~pairs & ~np.eye(len(pairs), dtype=bool)
    if not wanted.any():
        return None
    parts = [
        _standard_pair_part(measure) for measure in measures if known_pairs(measure)[wanted].mean() > 0.5
    ]
    x, new = (_columns(mask, parts) for mask in (pairs, wanted))
    y, gram, levels = scores[pairs], x.T @ x, 2 * len(pairs)
    inverses = {penalty: _inverse(gram, levels, penalty) for penalty in _PENALTIES}
    free = {penalty: 1 - _leverage(x, inverse) for penalty, inverse in inverses.items()}
    checked = free[math.inf] > _ROUNDING
    if (rank := math.ceil((checked.sum() + 1) * (1 - alpha))) > checked.sum():
        return None
    fits = []
    for offset in _OFFSETS if y.min() >= 0 and y.any() else (None,):
        scale = _Scale(offset and offset * y.mean())
        z = scale.forward(y)
        for penalty, inverse in inverses.items():
            residual = (z - x @ (inverse @ (z @ x)))[checked]
            errors = y[checked] - scale.back(z[checked] - residual / free[penalty][checked])
            fits.append((float(np.sqrt(np.mean(errors**2))), scale, penalty, residual))
    rmse, scale, penalty, residual = min(fits, key=lambda fit: fit[0])
    inverse = inverses[penalty]
    centre = new @ (inverse @ (scale.forward(y) @ x))
    quantile = np.sort(np.abs(residual) / np.sqrt(free[penalty][checked]))[rank - 1]
    margin = quantile * np.sqrt(1 + _leverage(new, inverse))
    # A direction between two parts of the design that no score connects has no estimate.
    connected = np.abs(new @ (inverses[math.inf] @ gram) - new)[:, :levels].max(axis=1) < _ROUNDING
    found = np.full((3, *scores.shape), np.nan)
    found[:, wanted] = np.where(
        connected, scale.back(np.array([centre, centre - margin, centre + margin])), np.nan
    )
    values, low, high = np.maximum(found, 0) if y.min() >= 0 else found
    uses_measures = bool(parts) and penalty < math.inf
    return Prediction(
        values, low, high, int(checked.sum()), rmse, fits[0][0], scale.offset is not None, uses_measures
    )


@dataclass(frozen=True)
class _Scale:
    offset: float | None

    def forward(self, scores: Floats) -> Floats:
        return scores if self.offset is None else np.log(scores + self.offset)

    def back(self, values: Floats) -> Floats:
        return values if self.offset is None else np.exp(values) - self.offset


def _standard_pair_part(measure: Floats) -> Floats:
    """Zero where the measure is missing."""
    part = pair_part(measure)
    return np.nan_to_num(part / (np.nanstd(part) or np.inf))


def _columns(pairs: Mask, parts: Sequence[Floats]) -> Floats:
    return np.column_stack([dense(effect_columns(pairs)), *(part[pairs] for part in parts)])


def _inverse(gram: Floats, levels: int, penalty: float) -> Floats:
    size = levels if penalty == math.inf else len(gram)
    ridge = np.diag(np.where(np.arange(size) < levels, 0, penalty))
    return np.pad(
        np.linalg.pinv(gram[:size, :size] + ridge, rcond=1e-10, hermitian=True), (0, len(gram) - size)
    )


def _leverage(rows: Floats, inverse: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", rows @ inverse, rows))
