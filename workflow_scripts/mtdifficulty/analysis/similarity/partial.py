"""The regression of the scores' pair part on predictors, also without some of the directions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mtdifficulty.analysis.basis import Basis
from mtdifficulty.analysis.effects import Floats, Mask, pair_part
from mtdifficulty.analysis.similarity.level_curve import deviance
from mtdifficulty.analysis.similarity.surface import Surface

_SMALL_SHARE = 0.1  # of a sum of squares; beyond it a first-order estimate may be far off


@dataclass(frozen=True)
class Line:
    """A least-squares line through the origin, from the sums of squares and products of two residuals."""

    xx: float
    xy: float
    yy: float
    freedom: int  # residual degrees of freedom

    @property
    def exists(self) -> bool:
        return self.xx > 0 and self.yy > 0 and self.freedom > 0

    @property
    def slope(self) -> float:
        return self.xy / self.xx if self.xx > 0 else np.nan

    @property
    def r(self) -> float:
        return float(np.clip(self.xy / np.sqrt(self.xx * self.yy), -1, 1)) if self.exists else np.nan

    @property
    def error(self) -> float:
        """The slope's standard error, if the directions were independent."""
        return float(np.sqrt((1 - self.r**2) * self.yy / self.xx / self.freedom)) if self.exists else np.nan


@dataclass(frozen=True)
class Partial:
    """Score and predictor on some directions, after the surface and any other predictors are removed."""

    pairs: Mask
    predictor: Floats  # source × target: the part that is its own, and that a test permutes
    x: Floats
    y: Floats  # in metric points at the mean noise
    noise: Floats
    basis: Basis

    @cached_property
    def line(self) -> Line:
        freedom = self.basis.freedom - 1
        return Line(float(self.x @ self.x), float(self.x @ self.y), float(self.y @ self.y), freedom)

    @property
    def deviance(self) -> float:
        """The deviance of the fit that includes the predictor."""
        return deviance((self.y - np.nan_to_num(self.line.slope) * self.x) * self.noise, self.noise)

    def change_without(self, kept: Mask) -> float:
        """How far r can move, to first order, without the directions that are not `kept`."""
        x, y, line = self.x[~kept[self.pairs]], self.y[~kept[self.pairs]], self.line
        shares = x @ x / line.xx, y @ y / line.yy
        if max(shares) > _SMALL_SHARE:
            return np.inf
        return float(abs(x @ y) / np.sqrt(line.xx * line.yy) + abs(line.r) * sum(shares))

    def on(self, kept: Mask) -> Line:
        """The line that fewer directions give, with the basis fitted again to those alone."""
        sums, freedom = self.basis.refit(np.column_stack([self.x, self.y]), ~kept[self.pairs])
        return Line(sums[0, 0], sums[0, 1], sums[1, 1], freedom - 1)


def partial(surface: Surface, pairs: Mask, predictor: Floats, others: Sequence[Floats] = ()) -> Partial:
    """With other predictors, this is double semi-partialling (Dekker et al., 2007).

    Their share is taken out of the predictor in every direction, scored or not, since a permutation of a
    sparse design reaches the unscored ones. Where they have no value, as a copy score has none there, the
    predictor stays as it is.
    """
    noise, y, basis = surface.on(pairs)
    own = pair_part(predictor)
    if others:
        parts = np.nan_to_num([pair_part(other) for other in others])
        columns = np.column_stack([basis.remove(part[pairs]) for part in parts])
        rest = own - np.tensordot(np.linalg.lstsq(columns, own[pairs])[0], parts, 1)
        basis = basis.extended(columns)
        own = rest if basis.remove(own[pairs]).any() else rest * 0
    return Partial(pairs, own, basis.remove(own[pairs]), basis.remove(y), noise, basis)
