"""What the primary correlations allow us to claim: among these languages, and across families."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import stdtr

from mtdifficulty.analysis.effects import Floats, Mask, involved, without_languages
from mtdifficulty.analysis.similarity.leading_test import Relation
from mtdifficulty.analysis.similarity.partial import Partial
from mtdifficulty.analysis.similarity.permutation import holm

RELATED = "related"
NOT_SHOWN = "no clear evidence"
TOO_FEW = "too few languages to tell"
TOO_FEW_FAMILIES = "too few families to tell"
TOO_COARSE = "too few permutations to tell"
UNTESTABLE = "cannot be tested"

LEAST_FAMILIES = 5


def among_languages(relations: Sequence[Relation], alpha: float) -> list[dict[str, Any]]:
    """Holm's correction over the measures, the verdicts, and the slopes' intervals that agree with them."""
    corrected = holm(np.array([relation.p for relation in relations]))
    rows = []
    for relation, p_holm, level in zip(
        relations, corrected, holm_levels(corrected <= alpha, alpha), strict=True
    ):
        p_holm, test = np.fmax(p_holm, relation.p_without), relation.whole.test
        verdict = RELATED if p_holm <= alpha else NOT_SHOWN
        # Lack of evidence is reported only where a perfect relation could have passed the correction.
        if verdict == NOT_SHOWN and test.smallest_p > level:
            verdict = TOO_FEW if test.exact else TOO_COARSE
        low, high = relation.interval(level, alpha)
        rows.append(
            {"p_holm": p_holm, "verdict": verdict, "slope_low_holm": low, "slope_high_holm": high}
            | {"only_with_outliers": test.p <= level and relation.p_without > alpha}
        )
    return rows


def holm_levels(passed: Mask, alpha: float) -> list[float]:
    """For each measure, the p that it must reach while the others pass or fail as they do."""
    return list(alpha / ((~passed).sum() + passed))


def across_families(
    relations: Sequence[Relation], verdicts: Sequence[str], families: Sequence[str], alpha: float
) -> list[dict[str, Any]]:
    """A relation among these languages holds across families if the jackknife over families confirms it."""
    counts = [len({families[i] for i in involved(relation.whole.partial.pairs)}) for relation in relations]
    p = np.array(
        [
            np.max([family_p(fit.partial, families) for fit, _ in relation.required_tests(alpha, alpha)])
            for relation in relations
        ]
    )
    return family_verdicts(p, counts, verdicts, alpha)


def family_verdicts(
    p: Floats, counts: Sequence[int], verdicts: Sequence[str], alpha: float
) -> list[dict[str, Any]]:
    """`p` is each measure's in the jackknife over its `counts` families."""
    rows = []
    for count, p_own, p_holm, verdict in zip(counts, p, holm(p), verdicts, strict=True):
        if np.isnan(p_own):
            verdict = TOO_FEW_FAMILIES
        elif verdict == RELATED and p_holm > alpha:
            verdict = NOT_SHOWN
        rows.append(
            {"across_families": verdict, "families": count, "p_families": p_own, "p_families_holm": p_holm}
        )
    return rows


def family_p(fitted: Partial, families: Sequence[str]) -> float:
    """The jackknife of the slope over the G families, with t(G − 1).

    NaN with too few families, or where the slope cannot be estimated without one of them.
    """
    members: dict[str, list[int]] = {}
    for language in involved(fitted.pairs):
        members.setdefault(families[language], []).append(language)
    if (count := len(members)) < LEAST_FAMILIES:
        return np.nan
    slopes = np.array([fitted.on(without_languages(fitted.pairs, group)).slope for group in members.values()])
    error = np.sqrt((count - 1) / count * np.sum((slopes - fitted.line.slope) ** 2))
    return float(2 * stdtr(count - 1, -abs(fitted.line.slope) / max(error, np.finfo(float).eps)))
