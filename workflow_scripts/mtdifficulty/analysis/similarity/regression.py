"""Several predictors at once, and how well they predict a language that the fit has not seen."""

from typing import Any

import numpy as np
import pandas as pd

from mtdifficulty.analysis.effects import (
    Floats,
    Mask,
    as_matrix,
    fit_effects,
    involved,
    known_pairs,
    languages_in,
    matrices,
    without_languages,
)
from mtdifficulty.analysis.similarity.correlations import naive_p, outcome_of, why_untestable
from mtdifficulty.analysis.similarity.fitted_scores import Outcome
from mtdifficulty.analysis.similarity.leading_test import relations
from mtdifficulty.analysis.similarity.partial import Partial, partial
from mtdifficulty.analysis.similarity.permutation import LEAST_KNOWN, holm, known_share
from mtdifficulty.config.analysis import Analysis
from mtdifficulty.measures import EXPLORATORY
from mtdifficulty.metrics import is_ranked

COLUMNS = [
    *("measure", "metric", "n", "coefficient", "p_permutation", "smallest_p", "lowest", "highest"),
    *("se_naive", "p_naive", "vif", "partial_r2", "note", "added_r2", "p_holm"),
]
HELD_OUT_COLUMNS = ["left_out", "n", "rmse", "rmse_baseline", "rmse_centred", "rmse_centred_baseline"]

_IN_THE_PAPER = ("genetic", "word_order", "subword_overlap")
_DIRECTIONS_FOR_ALL_TERMS = 100


def regress(
    values: pd.DataFrame, similarity: pd.DataFrame, settings: Analysis
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """regression.csv and held_out.csv, for one metric's values.

    It is the leading test's model with several predictors, each in standard deviations.
    """
    languages, metric = languages_in(values), values["metric"].iloc[0]
    outcome = outcome_of(as_matrix(values, languages), is_ranked(metric))
    available = matrices(similarity, "measure", languages)
    if settings.regression is None:
        wanted, predictors, left_out = _default_terms(available, outcome)
    else:
        wanted = list(dict.fromkeys(name.lower() for name in settings.regression))
        predictors, left_out = _usable(wanted, available, outcome)
    rows: dict[str, dict[str, Any]] = {name: {"note": f"left out: {why}"} for name, why in left_out.items()}
    predicted, without_outliers = [], {}
    if predictors:
        pairs = known_pairs(outcome.scores, *predictors.values())
        scaled = [(x - x[pairs].mean()) / x[pairs].std(ddof=1) for x in predictors.values()]
        outcome = outcome.given(scaled[0], scaled[1:])
        alone = [partial(outcome.surfaces[0], pairs, x) for x in scaled]
        slopes = pd.DataFrame({i: _coefficients_without(i, alone) for i in involved(pairs)})
        for index, name in enumerate(predictors):
            others = [*scaled[:index], *scaled[index + 1 :]]
            own = partial(outcome.surfaces[0], pairs, scaled[index], others)
            extremes = {"lowest": slopes.iloc[index].min(), "highest": slopes.iloc[index].max()}
            rows[name] = _coefficient(own, alone[index]) | extremes
            if relation := relations(scaled[index], [outcome], settings, others)[0]:
                without_outliers[name] = relation.p_without
                rows[name] |= {"p_permutation": relation.p, "smallest_p": relation.whole.test.smallest_p}
            else:
                rows[name]["note"] = "the other predictors leave nothing to explain"
        for language in involved(pairs):
            coefficients = slopes[language].to_numpy()
            if errors := held_out_errors(scaled, alone, coefficients, outcome.scores, language):
                predicted.append({"left_out": languages[language]} | errors)
    table = pd.DataFrame(
        [rows[name] | {"measure": name, "metric": metric} for name in wanted], columns=COLUMNS
    )
    table["p_holm"] = np.fmax(
        holm(table["p_permutation"].to_numpy(float)), [without_outliers.get(name, np.nan) for name in wanted]
    )
    return table.astype({"n": "Int64"}), pd.DataFrame(predicted, columns=HELD_OUT_COLUMNS)


def _default_terms(
    available: dict[str, Floats], outcome: Outcome
) -> tuple[list[str], dict[str, Floats], dict[str, str]]:
    """The measures that were tried, then as `_usable`. A small study stops at three that can be used."""
    wanted = sorted(
        (name for name in available if name not in EXPLORATORY), key=lambda name: name not in _IN_THE_PAPER
    )
    scored = known_pairs(outcome.scores).sum()
    kept, left_out = _usable(wanted, available, outcome, LEAST_KNOWN)
    if scored < _DIRECTIONS_FOR_ALL_TERMS and len(kept) >= len(_IN_THE_PAPER):
        kept = dict(list(kept.items())[: len(_IN_THE_PAPER)])
        wanted = wanted[: wanted.index(list(kept)[-1]) + 1]
    return wanted, kept, left_out


def _usable(
    wanted: list[str], available: dict[str, Floats], outcome: Outcome, least_known: float = 0
) -> tuple[dict[str, Floats], dict[str, str]]:
    """The predictors that can be fitted together, taken in order; and why the others cannot."""
    kept: dict[str, Floats] = {}
    left_out = {}
    for name in wanted:
        if name not in available:
            left_out[name] = "the study has no such measure"
            continue
        pairs = known_pairs(outcome.scores, available[name], *kept.values())
        if not pairs.any() or not partial(outcome.surfaces[0], pairs, available[name]).line.exists:
            left_out[name] = why_untestable(pairs, available[name][pairs], outcome.scores[pairs])
            continue
        share = known_share(known_pairs(outcome.scores), known_pairs(available[name], *kept.values()))
        if share < least_known:  # it would cost the others their directions, or could not be permuted itself
            left_out[name] = f"with it, only {share:.0%} of all pairs of languages would have every predictor"
            continue
        together = kept | {name: available[name]}
        lines = [
            partial(
                outcome.surfaces[0], pairs, x, [other for other in together.values() if other is not x]
            ).line
            for x in together.values()
        ]
        if all(line.xx and line.freedom > 0 for line in lines):
            kept = together
        else:
            left_out[name] = "these directions cannot tell it from the predictors before it"
    return kept, left_out


def _coefficients_without(language: int, alone: list[Partial]) -> Floats:
    """NaN for a predictor that the remaining directions cannot tell from the others."""
    first = alone[0]
    residuals = np.column_stack([*(one.x for one in alone), first.y])
    sums, _ = first.basis.refit(residuals, ~without_languages(first.pairs, language)[first.pairs])
    gram = sums[:-1, :-1]
    inverse = np.linalg.pinv(gram, rcond=1e-9, hermitian=True)
    return np.where(np.diagonal(inverse @ gram) > 1 - 1e-6, inverse @ sums[:-1, -1], np.nan)


def _coefficient(own: Partial, alone: Partial) -> dict[str, Any]:
    """`own` has the other predictors held fixed, and `alone` has not."""
    line = own.line
    return {
        "n": len(own.x),
        "coefficient": line.slope,
        "se_naive": line.error,
        "p_naive": naive_p(line.r, line.freedom + 2),
        "vif": alone.line.xx / line.xx,
        "partial_r2": 1 - (line.yy - line.slope * line.xy) / alone.line.yy,
        "added_r2": line.slope * line.xy / alone.line.yy,
    }


def held_out_errors(
    predictors: list[Floats], alone: list[Partial], coefficients: Floats, scores: Floats, language: int
) -> dict[str, float]:
    """Errors on one language's directions, with and without the `coefficients` that all others give.

    The unseen language counts as an average source and target. Centred errors give it its own levels on the
    surface, which shows whether the predictors find its easier and harder partners.
    """
    pairs, noise = alone[0].pairs, alone[0].noise
    train = without_languages(pairs, language)
    is_it = np.arange(len(pairs)) == language
    test: Mask = pairs & ~train & np.outer(train.any(axis=1) | is_it, train.any(axis=0) | is_it)
    if not test.any() or np.isnan(coefficients).any():
        return {}
    errors: dict[str, float] = {"n": int(test.sum())}
    for suffix, weights in ("", coefficients), ("_baseline", coefficients * 0):
        rest = scores - np.tensordot(weights, predictors, 1)
        as_source, as_target = fit_effects(rest, train)
        as_source[language] = as_source[train.any(axis=1)].mean()
        as_target[language] = as_target[train.any(axis=0)].mean()
        missed = (rest - as_source[:, None] - as_target)[test]
        centred = (noise * (alone[0].y - weights @ [one.x for one in alone]))[test[pairs]]
        errors[f"rmse{suffix}"] = np.sqrt(np.mean(missed**2))
        errors[f"rmse_centred{suffix}"] = np.sqrt(np.mean(centred**2))
    return errors
