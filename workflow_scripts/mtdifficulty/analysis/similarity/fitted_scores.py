"""One metric's scores, with the surface and the outlying pairs that the leading test uses."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from mtdifficulty.analysis.effects import Floats, Pair, directions_of, known_pairs
from mtdifficulty.analysis.similarity.outliers import outlying_pairs
from mtdifficulty.analysis.similarity.partial import Partial, partial
from mtdifficulty.analysis.similarity.surface import Surface, fit_sum, fit_surface, prefers_curve


@dataclass(frozen=True)
class Outcome:
    """One metric's scores with their surface; and with a second one, without any outlying pairs."""

    scores: Floats
    surfaces: list[Surface]
    outliers: list[Pair]
    summed: "Outcome | None" = None  # where the surface is a curve, the same scores with a sum

    def partials(self, predictor: Floats, others: Sequence[Floats] = ()) -> list[Partial]:
        """On all directions with a value, then without the outlying pairs if one is among them.

        Empty where there is nothing to correlate.
        """
        pairs = known_pairs(predictor, self.scores, *others)
        kept = pairs & self.surfaces[-1].pairs
        if not kept.any():
            return []
        found = [partial(self.surfaces[-1], kept, predictor, others)]
        if not np.array_equal(kept, pairs):
            found.insert(0, partial(self.surfaces[0], pairs, predictor, others))
        return found if found[0].line.exists else []

    def given(self, predictor: Floats, others: Sequence[Floats] = ()) -> "Outcome":
        """Itself, or the one with a sum for its surface, where the curve only imitates these predictors.

        A strong relation looks like a curve: a language that is unlike all others is the weaker side.
        """
        pairs = known_pairs(predictor, self.scores, *others)
        if not self.summed or not pairs.any():
            return self
        summed, curved = (partial(one.surfaces[0], pairs, predictor, others) for one in (self.summed, self))
        if not summed.line.exists or summed.deviance >= self.surfaces[0].deviance_on(pairs):
            return self
        if prefers_curve(summed.deviance - curved.deviance, summed.line.freedom, len(summed.y)):
            return self
        return self.summed


def fit_outcome(scores: Floats) -> Outcome:
    return _fit_once(scores.astype(float).tobytes(), len(scores))


@lru_cache(maxsize=8)  # several tables start from the same fit
def _fit_once(cells: bytes, size: int) -> Outcome:
    scores = np.frombuffer(cells).reshape(size, size)
    if not (pairs := known_pairs(scores)).any():
        return Outcome(scores, [Surface(pairs, True, *np.empty((3, 0)))], [])
    surface = fit_surface(scores)
    if surface.additive:
        return _with_outliers(scores, surface, fit_surface)
    # A curve can also imitate an outlying pair, by giving both of its languages high levels.
    summed = _with_outliers(scores, fit_sum(scores), fit_sum)
    if summed.outliers and fit_surface(np.where(summed.surfaces[1].pairs, scores, np.nan)).additive:
        return summed
    return replace(_with_outliers(scores, surface, fit_surface), summed=summed)


def _with_outliers(scores: Floats, surface: Surface, fit: Callable[[Floats], Surface]) -> Outcome:
    if not (outliers := outlying_pairs(surface)):
        return Outcome(scores, [surface], [])
    rest = np.where(directions_of(surface.pairs, outliers), np.nan, scores)
    return Outcome(scores, [surface, fit(rest)], outliers)
