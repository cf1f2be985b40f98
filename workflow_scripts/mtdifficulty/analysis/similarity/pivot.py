"""The test for a table in which one language, the pivot, is in every direction, as in English-centric ones.

Each other language then has one score per side, so its own level cannot be removed. The score is regressed on
the measure across those languages, with errors clustered by genus.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from mtdifficulty.analysis.basis import mean_basis, partial_correlation, standardise
from mtdifficulty.analysis.cluster_jackknife import cluster_jackknife, jackknife_freedom
from mtdifficulty.analysis.effects import (
    Floats,
    Mask,
    as_matrix,
    known_pairs,
    languages_in,
    matrices,
    without_languages,
)
from mtdifficulty.analysis.outcomes import RUN, Primary
from mtdifficulty.analysis.similarity import verdicts
from mtdifficulty.analysis.similarity.correlations import VERDICT_COLUMNS
from mtdifficulty.analysis.similarity.permutation import holm
from mtdifficulty.analysis.similarity.robustness import comparable
from mtdifficulty.predictors.typology.genealogy import genealogy_table

COLUMNS = ["pivot", "across", "n_across", "genera", "r_across", "p_across"]
LEAST_GENERA = 8
# Directions without the pivot. Each gives the leading test one degree of freedom, and these are too few.
_MOST_SET_ASIDE = 9
_OF_THE_LEADING_TEST = [
    *("r_adjusted", "p_adjusted", "smallest_p", "slope", "slope_low", "slope_high", "surface", "outliers"),
    *("p_without_outliers", "p_holm", *VERDICT_COLUMNS),
]


@dataclass(frozen=True)
class Side:
    """The directions into the pivot, or those out of it."""

    pivot: int
    across: str  # sources or targets
    pairs: Mask

    def others(self, pairs: Mask) -> list[int]:
        """For each of `pairs`, its language that is not the pivot."""
        return np.nonzero(pairs)[self.across == "targets"].tolist()


def pivot_side(scored: Mask, groups: pd.DataFrame) -> Side | None:
    """The side to test, if there is a pivot. Scores into one target compare best, so they are preferred."""
    pivot = int(np.argmax(scored.sum(axis=0) + scored.sum(axis=1)))
    is_pivot = np.arange(len(scored)) == pivot
    into, out = Side(pivot, "sources", scored & is_pivot), Side(pivot, "targets", scored & is_pivot[:, None])
    sides = [into, out] if 2 * into.pairs.sum() >= out.pairs.sum() else [out, into]
    if (others := without_languages(scored, pivot).sum()) > _MOST_SET_ASIDE or sides[0].pairs.sum() < 2:
        return None
    testable = (
        side for side in sides if groups["genus"].iloc[side.others(side.pairs)].nunique() >= LEAST_GENERA
    )
    return next(testable, None if others else sides[0])


@dataclass(frozen=True)
class Slope:
    value: float
    error: float
    freedom: float

    @property
    def p(self) -> float:
        return float(2 * stdtr(self.freedom, -abs(self.value) / self.error))

    def interval(self, level: float) -> tuple[float, float]:
        margin = stdtrit(self.freedom, 1 - level / 2) * self.error
        return self.value - margin, self.value + margin


_NO_SLOPE = Slope(np.nan, np.nan, np.nan)


@dataclass(frozen=True)
class Sample:
    """A value per language. `x` is in standard deviations."""

    x: Floats
    y: Floats
    groups: pd.DataFrame  # language, family and genus

    def slope(self, level: str, without: str = "") -> Slope:
        """With errors clustered by `level`. NaN with too few clusters, or if the slope rests on one."""
        kept = self.groups["language"].to_numpy() != without
        clusters = self.groups[level].to_numpy()[kept]
        if self.groups[level].nunique() < (LEAST_GENERA if level == "genus" else verdicts.LEAST_FAMILIES):
            return _NO_SLOPE
        design = np.column_stack([np.ones(len(self.x)), self.x])[kept]
        fit = cluster_jackknife(design, self.y[kept], clusters)
        if not (error := fit.error(np.array([0.0, 1.0]))) > 0:
            return _NO_SLOPE
        return Slope(fit.coefficients[1], error, jackknife_freedom(design, clusters, 1))

    def why_untestable(self) -> str:
        if (genera := self.groups["genus"].nunique()) < LEAST_GENERA:
            return f"needs {LEAST_GENERA} genera, and has {genera}"
        return "needs values that vary in more than one genus" if np.isnan(self.slope("genus").p) else ""


def sample(side: Side, measure: Floats, scores: Floats, metric: str, groups: pd.DataFrame) -> Sample:
    pairs = side.pairs & known_pairs(measure)
    x, y = comparable(measure, scores, pairs, metric)
    if len(x) > 1:
        x, y = standardise(x) * np.sqrt(1 - 1 / len(x)), standardise(y) * y.std()
    return Sample(x, y, groups.iloc[side.others(pairs)])


def with_pivot_tests(
    correlations: pd.DataFrame, values: pd.DataFrame, similarity: pd.DataFrame, alpha: float
) -> pd.DataFrame:
    """correlations.csv, with this test in the rows of each run and metric that has a pivot."""
    languages, keys = languages_in(values), [*RUN, "metric"]
    measures, groups = matrices(similarity, "measure", languages), genealogy_table(languages)
    found: dict[Any, dict[str, Any]] = {}
    for _, rows in correlations[correlations["n"] > 0].groupby(keys, dropna=False):
        scores = as_matrix(Primary.from_table(rows[keys][:1]).rows(values), languages)
        if not (side := pivot_side(known_pairs(scores), groups)):
            continue
        primary = {}
        for index, name, metric, role in rows[["measure", "metric", "role"]].itertuples():
            own = sample(side, measures[name], scores, metric, groups)
            found[index] = _test(own, side, languages, alpha)
            if role == "primary":
                found[index] |= dict.fromkeys(["verdict", "across_families"], verdicts.UNTESTABLE)
                if "p_across" in found[index]:
                    primary[index] = own
        samples = list(primary.values())
        for index, verdict, names in zip(
            primary, judge(samples, alpha), _depends_on(samples, alpha), strict=True
        ):
            found[index] |= verdict | {"depends_on": names}
    tests = pd.DataFrame.from_dict(found, "index")
    table = correlations.copy()
    if found:
        table[_OF_THE_LEADING_TEST] = table[_OF_THE_LEADING_TEST].drop(tests.index)
        table = tests.combine_first(table)
    return table.reindex(columns=[*correlations, *COLUMNS]).astype(
        dict.fromkeys(["n_across", "genera", "families"], "Int64")
    )


def _test(own: Sample, side: Side, languages: Sequence[str], alpha: float) -> dict[str, Any]:
    note = f"with a pivot language, similarity cannot be told from each {side.across[:-1]}'s own difficulty"
    slope = own.slope("genus")
    if why := own.why_untestable():
        return {"note": f"{note}; a test across {side.across} {why}"}
    low, high = slope.interval(alpha)
    return {
        "pivot": languages[side.pivot],
        "across": side.across,
        "n_across": len(own.x),
        "genera": own.groups["genus"].nunique(),
        "r_across": partial_correlation(mean_basis(np.ones(len(own.x), bool)), own.x, own.y),
        "p_across": slope.p,
        "slope": slope.value,
        "slope_low": low,
        "slope_high": high,
        "note": note,
    }


def _corrected(samples: Sequence[Sample], without: str = "") -> Floats:
    return holm(np.array([own.slope("genus", without).p for own in samples]))


def judge(samples: Sequence[Sample], alpha: float) -> list[dict[str, Any]]:
    """Holm's correction over the measures, the verdicts, and the slopes' intervals that agree with them."""
    p_holm = _corrected(samples)
    said = [verdicts.RELATED if p <= alpha else verdicts.NOT_SHOWN for p in p_holm]
    p_families = np.array([own.slope("family").p for own in samples])
    rows = verdicts.family_verdicts(
        p_families, [own.groups["family"].nunique() for own in samples], said, alpha
    )
    for index, level in enumerate(verdicts.holm_levels(p_holm <= alpha, alpha)):
        low, high = samples[index].slope("genus").interval(level)
        rows[index] |= {
            "p_holm": p_holm[index],
            "verdict": said[index],
            "slope_low_holm": low,
            "slope_high_holm": high,
        }
    return rows


def _depends_on(samples: Sequence[Sample], alpha: float) -> list[str | None]:
    related = _corrected(samples) <= alpha
    codes = sorted({code for own in samples for code in own.groups["language"]})
    changes = {code: (_corrected(samples, code) <= alpha) != related for code in codes}
    return [" ".join(code for code in codes if changes[code][index]) or None for index in range(len(samples))]
