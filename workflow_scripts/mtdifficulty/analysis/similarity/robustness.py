"""Other views of the primary system: within a target, without a language, and beside copying."""

from itertools import product

import numpy as np
import pandas as pd

from mtdifficulty.analysis.basis import effect_columns, effects_basis, mean_basis, partial_correlation, span
from mtdifficulty.analysis.effects import (
    Floats,
    Mask,
    as_matrix,
    involved,
    known_pairs,
    languages_in,
    matrices,
    ranked,
    without_languages,
)
from mtdifficulty.analysis.outcomes import DIRECTION, Primary
from mtdifficulty.analysis.similarity.correlations import (
    adjusted_columns,
    correlate_values,
    outcome_of,
    predictor_for,
)
from mtdifficulty.analysis.similarity.fitted_scores import fit_outcome
from mtdifficulty.analysis.similarity.leading_test import relations
from mtdifficulty.config.analysis import Analysis
from mtdifficulty.config.study import COPY
from mtdifficulty.metrics import DIAGNOSTICS, is_ranked

COPY_HELD_FIXED = "copy_held_fixed"


def comparable(predictor: Floats, outcome: Floats, pairs: Mask, metric: str) -> tuple[Floats, Floats]:
    """The two as vectors over `pairs`; as ranks for a metric that can be "never"."""
    if is_ranked(metric):
        predictor, outcome = ranked(predictor, pairs), ranked(outcome, pairs)
    return predictor[pairs], outcome[pairs]


def within_target(values: pd.DataFrame, similarity: pd.DataFrame) -> pd.DataFrame:
    """The correlation over the sources of each target, whose references are the same."""
    languages = languages_in(values)
    outcomes = matrices(values[~values["metric"].isin(DIAGNOSTICS)], "metric", languages)
    predictors = matrices(similarity, "measure", languages)
    rows = []
    for (metric, outcome), (measure, predictor) in product(outcomes.items(), predictors.items()):
        for target in values["target"].unique():
            pairs = known_pairs(predictor, outcome) & (np.array(languages) == target)
            r = partial_correlation(mean_basis(pairs), *comparable(predictor, outcome, pairs, metric))
            why = "fewer than three sources" if pairs.sum() < 3 else "the measure or the score is constant"
            rows.append((measure, metric, target, pairs.sum(), r, why if np.isnan(r) else None))
    return pd.DataFrame(rows, columns=["measure", "metric", "target", "n", "r", "note"])


def leave_one_out(values: pd.DataFrame, similarity: pd.DataFrame) -> pd.DataFrame:
    """One metric's pooled and adjusted correlation without every direction from or into one language."""
    languages, metric = languages_in(values), values["metric"].iloc[0]
    scores = as_matrix(values, languages)
    outcome = outcome_of(scores, is_ranked(metric))
    rows = []
    for measure, predictor in matrices(similarity, "measure", languages).items():
        known = known_pairs(predictor, scores)
        tested = predictor_for(outcome, predictor, is_ranked(metric))
        fitted = outcome.given(tested).partials(tested)
        for language in involved(known):
            pairs = without_languages(known, language)
            r = partial_correlation(mean_basis(pairs), *comparable(predictor, scores, pairs, metric))
            adjusted = fitted[0].on(pairs).r if fitted else np.nan
            note = "too few directions are left, or they do not vary" if np.isnan(adjusted) else None
            rows.append((measure, metric, languages[language], pairs.sum(), r, adjusted, note))
    return pd.DataFrame(rows, columns=["measure", "metric", "left_out", "n", "r", "r_adjusted", "note"])


def copy_correlations(
    values: pd.DataFrame, similarity: pd.DataFrame, primary: Primary, settings: Analysis
) -> pd.DataFrame:
    """The correlations of copying the source, of the gain over it, and of the score with it held fixed.

    They cover the directions in which the system was scored on the test set that was copied.
    """
    copied = values[(values["system"] == COPY) & (values["metric"] == primary.metric)]
    keys = [*DIRECTION, "test_set"]
    both = primary.rows(values).merge(copied[[*keys, "value"]].dropna(), on=keys, suffixes=("", "_copy"))
    outcomes = [
        both.assign(system=COPY, value=both["value_copy"]),
        both.assign(system="gain", value=both["value"] - both["value_copy"]),
    ]
    table = correlate_values(pd.concat(outcomes), similarity, settings)
    if len(both):
        table = pd.concat([table, _with_copy_held_fixed(both, similarity, settings)])
    return table.rename(columns={"system": "outcome"}).drop(columns=["beam", "p_holm", "verdict"])


def _with_copy_held_fixed(both: pd.DataFrame, similarity: pd.DataFrame, settings: Analysis) -> pd.DataFrame:
    languages = languages_in(both)
    outcome = fit_outcome(as_matrix(both, languages))
    copy = as_matrix(both.assign(value=both["value_copy"]), languages)
    rows = []
    for measure, predictor in matrices(similarity, "measure", languages).items():
        pairs = known_pairs(predictor, outcome.scores, copy)
        row = {"measure": measure, "n": pairs.sum(), "languages": len(involved(pairs))}
        if relation := relations(predictor, [outcome], settings, [copy])[0]:
            rows.append(row | adjusted_columns(relation, languages, settings.alpha))
        else:
            rows.append(row | {"note": "these directions cannot tell the measure from the copy score"})
    return pd.DataFrame(rows).assign(
        system=COPY_HELD_FIXED, metric=both["metric"].iloc[0], role="exploratory"
    )


def variance_shares(values: pd.DataFrame) -> pd.DataFrame:
    """Sequential shares of each metric's sum of squares: the target, the source's level, and the pair itself.

    The source's share is all that the surface adds to the target, however the two levels combine.
    """
    languages = languages_in(values)
    rows: list[tuple[object, ...]] = []
    for metric, scores in matrices(values[~values["metric"].isin(DIAGNOSTICS)], "metric", languages).items():
        pairs = known_pairs(scores)
        scores = ranked(scores, pairs) if is_ranked(metric) else scores
        bases = mean_basis(pairs), span(effect_columns(pairs)[:, len(pairs) :]), effects_basis(pairs)
        total, in_target, in_pair = (np.sum(basis.remove(scores[pairs]) ** 2) for basis in bases)
        if total and bases[-1].freedom >= 2:
            surface = fit_outcome(scores).surfaces[0]
            in_pair = min(in_pair, np.sum(span(surface.jacobian).remove(surface.residual) ** 2))
            rows.append((metric, 1 - in_target / total, (in_target - in_pair) / total, in_pair / total, None))
        else:
            rows.append((metric, np.nan, np.nan, np.nan, "too few directions, or all score the same"))
    return pd.DataFrame(rows, columns=["metric", "target_share", "source_share", "pair_share", "note"])
