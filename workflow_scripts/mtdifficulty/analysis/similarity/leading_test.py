"""The leading test: does a measure correlate with the scores after the languages' levels are removed?"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mtdifficulty.analysis.basis import Basis, joined, row_columns, span
from mtdifficulty.analysis.effects import Floats, Mask, Pair, directions_of, known_pairs
from mtdifficulty.analysis.similarity.fitted_scores import Outcome
from mtdifficulty.analysis.similarity.outliers import are_outliers
from mtdifficulty.analysis.similarity.partial import Line, Partial
from mtdifficulty.analysis.similarity.permutation import PermutationTest, permutation_tests
from mtdifficulty.config.analysis import Analysis


@dataclass(frozen=True)
class Fit:
    partial: Partial
    test: PermutationTest

    def bounds(self, level: float, line: Line | None = None) -> tuple[float, float]:
        """The slope's interval, with the permutations' critical t in place of Student's, or NaN.

        `line` is one that fewer directions give, and borrows this test's critical t.
        """
        line, r = line or self.partial.line, self.test.critical_r(level)
        margin = line.error * r * np.sqrt(self.partial.line.freedom / (1 - r * r)) if r < 1 else np.nan
        return line.slope - margin, line.slope + margin


@dataclass(frozen=True)
class Relation:
    """A measure against an outcome."""

    whole: Fit
    deviation: float  # the measure's standard deviation
    additive: bool  # whether the surface is a sum
    outliers: Sequence[Pair] = ()
    without: Fit | None = None  # the fit without the outlying pairs
    unexplained: bool = False  # whether they are outliers with the measure in the model too

    @property
    def p_without(self) -> float:
        """Without the outlying pairs, for a relation of the same sign."""
        if not self.without:
            return np.nan
        return self.without.test.p if self.without.partial.line.r * self.whole.partial.line.r > 0 else 1

    @property
    def p(self) -> float:
        return max(self.whole.test.p, self.p_without) if self.unexplained else self.whole.test.p

    @property
    def slope(self) -> float:
        """In metric points per standard deviation of the measure."""
        return self.whole.partial.line.slope * self.deviation

    def required_tests(self, level: float, alpha: float | None = None) -> list[tuple[Fit, float]]:
        """The tests that a claim at `level` must pass, each with its own level.

        A verdict also gives `alpha`, at which it must hold without any outlying pair.
        """
        if self.without and self.unexplained:
            return [(self.whole, level), (self.without, level)]
        if self.without and alpha:
            return [(self.whole, level), (self.without, alpha)]
        return [(self.whole, level)]

    def interval(self, level: float, alpha: float | None = None) -> tuple[float, float]:
        """The slope's interval. It excludes zero exactly where the `required_tests` pass."""
        bounds = (
            np.array([fit.bounds(own) for fit, own in self.required_tests(level, alpha)]) * self.deviation
        )
        return bounds.min(), bounds.max()


def relations(
    predictor: Floats, outcomes: Sequence[Outcome], settings: Analysis, others: Sequence[Floats] = ()
) -> list[Relation | None]:
    """For outcomes that are known on the same pairs; None where there is nothing to correlate.

    They share each permuted predictor, which is most of the work. With `others` held fixed, give one outcome.
    """
    pairs = known_pairs(predictor, outcomes[0].scores, *others)
    outcomes = [outcome.given(predictor, others) for outcome in outcomes]
    partials = [outcome.partials(predictor, others) for outcome in outcomes]
    if not (fitted := [one for several in partials for one in several]):
        return [None] * len(outcomes)
    padded = [_padded(one, pairs) for one in fitted]
    tests = iter(
        permutation_tests(
            fitted[0].predictor, pairs, padded, settings.permutations_for(pairs.sum()), settings.seed
        )
    )
    deviation = float(predictor[pairs].std(ddof=1))
    return [
        _relation([Fit(one, next(tests)) for one in several], outcome, deviation)
        for outcome, several in zip(outcomes, partials, strict=True)
    ]


def _relation(fits: list[Fit], outcome: Outcome, deviation: float) -> Relation | None:
    additive = outcome.surfaces[0].additive
    if len(fits) < 2:
        return Relation(fits[0], deviation, additive) if fits else None
    whole = fits[0].partial
    outliers = [pair for pair in outcome.outliers if directions_of(whole.pairs, [pair]).any()]
    with_measure = whole.basis.extended(whole.x[:, None])
    unexplained = are_outliers(outliers, whole.pairs, whole.y, with_measure)
    return Relation(fits[0], deviation, additive, outliers, fits[1], unexplained)


def _padded(fitted: Partial, pairs: Mask) -> tuple[Floats, Basis]:
    """Its outcome and basis over all `pairs`. A direction that it lacks gets a column that removes it."""
    rows = fitted.pairs[pairs]
    if rows.all():
        return fitted.y, fitted.basis
    nearest = np.maximum(np.cumsum(rows) - 1, 0)  # any row will do for one that is removed
    return fitted.y[nearest] * rows, span(joined(fitted.basis.columns[nearest], row_columns(~rows)))
