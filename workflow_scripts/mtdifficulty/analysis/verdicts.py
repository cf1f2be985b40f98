"""What the primary correlations allow us to claim: among these languages, and across families."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import stdtr

from mtdifficulty.analysis.effects import Mask, directions_of, involved, without_languages
from mtdifficulty.analysis.leading_test import Relation
from mtdifficulty.analysis.partial import Partial
from mtdifficulty.analysis.permutation import holm

RELATED = "related"
NOT_SHOWN = "no clear evidence"
TOO_FEW = "too few languages to tell"
TOO_FEW_FAMILIES = "too few families to tell"
TOO_COARSE = "too few permutations to tell"
UNTESTABLE = "cannot be tested"

LEAST_FAMILIES = 5
PAIR_JOINT = "+"  # in `depends_on`, where a hyphen may be part of a code


def among_languages(relations: Sequence[Relation], alpha: float) -> list[dict[str, Any]]:
    """Holm's correction over the measures, the verdicts, and the slopes' intervals that agree with them."""
    corrected = holm(np.array([relation.p for relation in relations]))
    rows = []
    for relation, p_holm, level in zip(relations, corrected, _holm_levels(relations, alpha), strict=True):
        p_holm, test = np.fmax(p_holm, relation.p_without), relation.whole.test
        verdict = RELATED if p_holm <= alpha else NOT_SHOWN
        # Lack of evidence is told only where a perfect relation could have passed the correction.
        if verdict == NOT_SHOWN and test.smallest_p > level:
            verdict = TOO_FEW if test.exact else TOO_COARSE
        low, high = relation.interval(level, alpha)
        rows.append({"p_holm": p_holm, "verdict": verdict, "slope_low_holm": low, "slope_high_holm": high})
    return rows


def _holm_levels(relations: Sequence[Relation], alpha: float) -> list[float]:
    """For each measure, the p that it must reach while the others stay as they are."""
    passed = holm(np.array([relation.p for relation in relations])) <= alpha
    return list(alpha / ((~passed).sum() + passed))


def dependence(relations: Sequence[Relation], languages: Sequence[str], alpha: float) -> list[str]:
    """For each measure, the languages and pairs without which it would pass where it fails, or fail."""
    found = []
    for relation, level in zip(relations, _holm_levels(relations, alpha), strict=True):
        demands, pairs = relation.demands(level, alpha), relation.whole.partial.pairs

        def passes(kept: Mask, demands: Any = demands) -> bool:
            bounds = np.array([fit.bounds(own, fit.partial.on(kept)) for fit, own in demands])
            return bool(bounds.min() > 0 or bounds.max() < 0)

        verdict = passes(pairs)
        names = [languages[i] for i in involved(pairs) if passes(without_languages(pairs, i)) != verdict]
        doubtful = [_weightiest_pair(demands[-1][0].partial)] if verdict else []
        deciding = [pair for pair in doubtful if not passes(pairs & ~directions_of(pairs, *pair))]
        best = min(fit.test.p for fit in (relation.whole, relation.without) if fit)
        if relation.outlier and not verdict and best <= level:
            deciding.append(relation.outlier)
        found.append(" ".join([*(PAIR_JOINT.join(languages[i] for i in pair) for pair in deciding), *names]))
    return found


def _weightiest_pair(fitted: Partial) -> tuple[int, int]:
    """The one that adds most to the correlation."""
    shares = np.zeros(fitted.pairs.shape)
    shares[fitted.pairs] = fitted.x * fitted.y * np.sign(fitted.line.xy)
    return divmod(int(np.argmax(np.triu(shares + shares.T))), len(shares))


def across_families(
    relations: Sequence[Relation], verdicts: Sequence[str], families: Sequence[str], alpha: float
) -> list[dict[str, Any]]:
    """A relation among these languages holds across families if the jackknife over families confirms it."""
    counts = [len({families[i] for i in involved(relation.whole.partial.pairs)}) for relation in relations]
    p = np.array(
        [
            np.max([family_p(fit.partial, families) for fit, _ in relation.demands(alpha, alpha)])
            for relation in relations
        ]
    )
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

    NaN with too few families, or where the slope cannot be had without one of them.
    """
    members: dict[str, list[int]] = {}
    for language in involved(fitted.pairs):
        members.setdefault(families[language], []).append(language)
    if (count := len(members)) < LEAST_FAMILIES:
        return np.nan
    slopes = np.array([fitted.on(without_languages(fitted.pairs, group)).slope for group in members.values()])
    error = np.sqrt((count - 1) / count * np.sum((slopes - fitted.line.slope) ** 2))
    return float(2 * stdtr(count - 1, -abs(fitted.line.slope) / max(error, np.finfo(float).eps)))
