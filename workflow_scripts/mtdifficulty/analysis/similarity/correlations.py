"""Each measure against each metric: pooled as in Ploeger et al., and with the languages' levels removed."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import betainc

from mtdifficulty.analysis.basis import effects_basis, mean_basis, partial_correlation
from mtdifficulty.analysis.effects import (
    Floats,
    Mask,
    as_matrix,
    involved,
    known_pairs,
    languages_in,
    matrices,
    ranked,
)
from mtdifficulty.analysis.outcomes import RUN, Primary, over_seeds
from mtdifficulty.analysis.similarity import verdicts
from mtdifficulty.analysis.similarity.dependence import dependence, pair_name
from mtdifficulty.analysis.similarity.fitted_scores import Outcome, fit_outcome
from mtdifficulty.analysis.similarity.leading_test import Relation, relations
from mtdifficulty.analysis.similarity.permutation import permutation_tests
from mtdifficulty.analysis.similarity.verdicts import TOO_COARSE, TOO_FEW, UNTESTABLE
from mtdifficulty.config.analysis import Analysis
from mtdifficulty.config.study import COPY
from mtdifficulty.measures import EXPLORATORY
from mtdifficulty.metrics import DIAGNOSTICS, is_ranked

COLUMNS = [
    *("measure", "metric", "n", "r", "p", "p_permutation", "r_adjusted", "p_adjusted", "p_holm", "role"),
    *("verdict", "system", "beam", "method", "languages", "relabellings", "exact", "smallest_p", "note"),
    *("slope", "slope_low", "slope_high", "surface", "outliers", "p_without_outliers"),
]
VERDICT_COLUMNS = [
    *("across_families", "families", "p_families", "p_families_holm", "depends_on", "only_with_outliers"),
    *("slope_low_holm", "slope_high_holm"),
]

_RELATION = "relation"  # a row's Relation, until the verdicts have used it
_RETEST_PERMUTATIONS = 5039  # enough for an exact test with seven languages
_OUTCOMES_AT_ONCE = 8  # bounds the memory


def correlate(
    scores: pd.DataFrame,
    similarity: pd.DataFrame,
    primary: Primary,
    settings: Analysis,
    family_of: Callable[[str], str],
) -> pd.DataFrame:
    """correlations.csv, the primary rows first."""
    wanted = ~scores["metric"].isin(DIAGNOSTICS) | (scores["metric"] == primary.metric)
    values = over_seeds(scores[wanted & (scores["system"] != COPY)])
    own = primary.rows(values)
    leading = _correlations(own, similarity, settings, keep_relations=True)
    family = leading[~leading["measure"].isin(EXPLORATORY)]
    judged = _judge(family, own, similarity, family_of, settings).assign(role="primary")
    rest = correlate_values(values.drop(own.index), similarity, settings)
    rest = rest.loc[pd.unique(np.concatenate([primary.run_rows(rest).index, rest.index]))]
    table = pd.concat([judged.combine_first(leading), rest], ignore_index=True)
    return table.reindex(columns=[*COLUMNS, *VERDICT_COLUMNS]).astype({"families": "Int64"})


def _judge(
    family: pd.DataFrame,
    values: pd.DataFrame,
    similarity: pd.DataFrame,
    family_of: Callable[[str], str],
    settings: Analysis,
) -> pd.DataFrame:
    languages, alpha = languages_in(values), settings.alpha
    tested = family[_RELATION].dropna()
    found = list(tested)
    table = pd.DataFrame(verdicts.among_languages(found, alpha), tested.index)
    if found:
        across = verdicts.across_families(
            found, list(table["verdict"]), list(map(family_of, languages)), alpha
        )
        table = table.join(pd.DataFrame(across, tested.index))
        scores, measures = as_matrix(values, languages), matrices(similarity, "measure", languages)
        in_order = [measures[name] for name in family["measure"][tested.index]]
        retest = partial(_retest, scores, in_order, is_ranked(values["metric"].iloc[0]), settings)
        named = dependence(found, known_pairs(scores), languages, retest, alpha)
        table["depends_on"] = [names or None for names in named]
    why = [TOO_FEW if note.startswith(TOO_FEW) else UNTESTABLE for note in family["note"].drop(tested.index)]
    untested = pd.DataFrame({"verdict": why, "across_families": why}, family.index.drop(tested.index))
    return pd.concat([table, untested])


def _retest(
    scores: Floats, measures: list[Floats], by_rank: bool, settings: Analysis, kept: Mask
) -> list[Relation | None]:
    quick = settings.model_copy(
        update={"permutations": min(settings.permutations_for(kept.sum()), _RETEST_PERMUTATIONS)}
    )
    outcome, present = outcome_of(np.where(kept, scores, np.nan), by_rank), (kept | kept.T).any(axis=0)
    own = (np.where(np.outer(present, present), measure, np.nan) for measure in measures)
    return [relations(predictor_for(outcome, measure, by_rank), [outcome], quick)[0] for measure in own]


def correlate_values(values: pd.DataFrame, similarity: pd.DataFrame, settings: Analysis) -> pd.DataFrame:
    """Exploratory rows for a table with one value per run, direction and metric."""
    return _correlations(values, similarity, settings, keep_relations=False)[COLUMNS]


def _correlations(
    values: pd.DataFrame, similarity: pd.DataFrame, settings: Analysis, keep_relations: bool
) -> pd.DataFrame:
    languages = languages_in(values)
    predictors = matrices(similarity, "measure", languages)
    runs = list(values.groupby([*RUN, "metric"], dropna=False, sort=False))
    scores = [as_matrix(rows, languages) for _, rows in runs]
    # Outcomes on the same pairs share each permuted predictor, which is most of the work.
    alike = defaultdict(list)
    for index, (key, _) in enumerate(runs):
        alike[known_pairs(scores[index]).tobytes(), is_ranked(key[-1])].append(index)
    found = {}
    for (_, by_rank), indices in alike.items():
        for start in range(0, len(indices) if predictors else 0, _OUTCOMES_AT_ONCE):
            batch = indices[start : start + _OUTCOMES_AT_ONCE]
            outcomes = [outcome_of(scores[index], by_rank) for index in batch]
            for number, (measure, predictor) in enumerate(predictors.items()):
                rows = correlation_tests(predictor, outcomes, by_rank, languages, settings)
                for index, row in zip(batch, rows, strict=True):
                    if not keep_relations:
                        row.pop(_RELATION, None)
                    names = dict(zip([*RUN, "metric"], runs[index][0], strict=True))
                    found[index, number] = row | names | {"measure": measure, "role": "exploratory"}
    table = pd.DataFrame([found[key] for key in sorted(found)], columns=[*COLUMNS, _RELATION])
    return table.astype({"beam": "Int64", "relabellings": "Int64", "p_holm": float, "verdict": object})


def outcome_of(scores: Floats, by_rank: bool) -> Outcome:
    """By rank for a metric that can be "never"."""
    return fit_outcome(ranked(scores, known_pairs(scores)) if by_rank else scores)


def predictor_for(outcome: Outcome, measure: Floats, by_rank: bool) -> Floats:
    return ranked(measure, known_pairs(measure, outcome.scores)) if by_rank else measure


def correlation_tests(
    measure: Floats, outcomes: Sequence[Outcome], by_rank: bool, languages: Sequence[str], settings: Analysis
) -> list[dict[str, Any]]:
    """The pooled and the adjusted correlation and their tests, for outcomes known on the same pairs."""
    pairs = known_pairs(measure, outcomes[0].scores)
    predictor = predictor_for(outcomes[0], measure, by_rank)
    ys = [(ranked(outcome.scores, pairs) if by_rank else outcome.scores)[pairs] for outcome in outcomes]
    size = {"n": pairs.sum(), "languages": len(involved(pairs))}
    size["method"] = "spearman" if by_rank else "pearson"
    rows = [size | pooled for pooled in _pooled(predictor, ys, pairs, settings)]
    for row, y, relation in zip(rows, ys, relations(predictor, outcomes, settings), strict=True):
        if relation:
            row |= adjusted_columns(relation, languages, settings.alpha) | {_RELATION: relation}
        else:
            row["note"] = why_untestable(pairs, predictor[pairs], y)
    return rows


def _pooled(predictor: Floats, ys: list[Floats], pairs: Mask, settings: Analysis) -> list[dict[str, Any]]:
    basis = mean_basis(pairs)
    correlations = [partial_correlation(basis, predictor[pairs], y) for y in ys]
    if np.isnan(correlations).all():
        return [{} for _ in ys]
    tests = permutation_tests(
        predictor, pairs, [(y, basis) for y in ys], settings.permutations_for(pairs.sum()), settings.seed
    )
    return [
        {}
        if np.isnan(r)
        else {"r": r, "p": naive_p(r, pairs.sum()), "p_permutation": test.p}
        | {"relabellings": len(test.strengths), "exact": test.exact}
        for r, test in zip(correlations, tests, strict=True)
    ]


def adjusted_columns(relation: Relation, languages: Sequence[str], alpha: float) -> dict[str, Any]:
    test, (low, high) = relation.whole.test, relation.interval(alpha)
    row: dict[str, Any] = {
        "r_adjusted": relation.whole.partial.line.r,
        "p_adjusted": relation.p,
        "smallest_p": test.smallest_p,
        "slope": relation.slope,
        "slope_low": low,
        "slope_high": high,
        "surface": "sum" if relation.additive else "curve",
    }
    if relation.outliers:
        row["outliers"] = " ".join(pair_name(pair, languages) for pair in relation.outliers)
        row["p_without_outliers"] = relation.p_without
    if test.smallest_p > alpha:
        row["note"] = f"{TOO_FEW if test.exact else TOO_COARSE}: p cannot fall below {test.smallest_p:.2g}"
    return row


def smallest_p(predictor: Floats, pairs: Mask, settings: Analysis) -> tuple[float, str]:
    """What a perfect relation would get on these directions; or NaN, and why there is no test."""
    pairs = pairs & known_pairs(predictor)
    x, basis = predictor[pairs], effects_basis(pairs)
    if np.isnan(partial_correlation(basis, x, x)):
        return np.nan, why_untestable(pairs, x, x)
    (test,) = permutation_tests(
        predictor, pairs, [(x, basis)], settings.permutations_for(pairs.sum()), settings.seed
    )
    return test.smallest_p, ""


def naive_p(r: float, n: int) -> float:
    """The two-sided p of Pearson's r if the n directions were independent, as Ploeger et al. take them."""
    return float(betainc((n - 2) / 2, 0.5, 1 - r * r))


def why_untestable(pairs: Mask, predictor: Floats, outcome: Floats) -> str:
    """Why these pairs have no correlation with source and target effects removed."""
    if not pairs.any():
        return "no direction has both a score and this measure"
    for side, other, axis in ("source", "target", 1), ("target", "source", 0):
        if pairs.any(axis=axis).sum() == 1 and pairs.sum() > 1:
            return f"with one {side}, similarity cannot be told from each {other}'s own difficulty"
    effects = effects_basis(pairs)
    if effects.freedom < 2:
        if len(involved(pairs)) < 4:
            return f"{TOO_FEW}: {len(involved(pairs))} have both a score and this measure"
        return "too few directions to tell: source and target fixed effects leave no degrees of freedom"
    for name, values in ("measure", predictor), ("score", outcome):
        if not mean_basis(pairs).remove(values).any():
            return f"the {name} is the same in every direction"
    for name, values in ("measure", predictor), ("score", outcome):
        if not effects.remove(values).any():
            return f"the {name} is constant once source and target effects are removed"
    return "the languages' levels fit these scores exactly, and leave nothing to explain"
