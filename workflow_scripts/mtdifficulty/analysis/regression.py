"""Several predictors at once, and how well they predict a language that the fit has not seen."""

from typing import Any

import numpy as np
import pandas as pd
from statsmodels.regression.linear_model import OLS

from mtdifficulty.analysis.correlations import why_untestable
from mtdifficulty.analysis.effects import (
    Floats,
    Mask,
    as_matrix,
    effects_basis,
    fit_effects,
    involved,
    known_pairs,
    languages_in,
    matrices,
    partial_correlation,
    ranked,
    remove,
    without_language,
)
from mtdifficulty.analysis.outcomes import EPOCHS
from mtdifficulty.analysis.permutation import permutation_tests
from mtdifficulty.config.measures import Analysis

COLUMNS = [
    *("measure", "metric", "n", "coefficient", "p_permutation", "smallest_p", "lowest", "highest"),
    *("se_naive", "p_naive", "vif", "partial_r2", "note"),
]
HELD_OUT_COLUMNS = ["left_out", "n", "rmse", "rmse_baseline", "rmse_centred", "rmse_centred_baseline"]


def regress(
    values: pd.DataFrame, similarity: pd.DataFrame, settings: Analysis
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """regression.csv and held_out.csv, for one metric's values.

    The model is score ~ predictors + source + target, with each predictor in standard deviations.
    """
    languages, metric = languages_in(values), values["metric"].iloc[0]
    outcome = as_matrix(values, languages)
    wanted = list(dict.fromkeys(name.lower() for name in settings.regression))
    predictors, left_out = _usable(wanted, matrices(similarity, "measure", languages), outcome)
    rows: dict[str, dict[str, Any]] = {name: {"note": f"left out: {why}"} for name, why in left_out.items()}
    predicted = []
    if predictors:
        pairs = known_pairs(outcome, *predictors.values())
        outcome = ranked(outcome, pairs) if metric == EPOCHS else outcome
        scaled = [(x - x[pairs].mean()) / x[pairs].std(ddof=1) for x in predictors.values()]
        rows |= dict(zip(predictors, _coefficients(scaled, outcome, pairs, settings), strict=True))
        for language in involved(pairs):
            if errors := held_out_errors(scaled, outcome, pairs, language):
                predicted.append({"left_out": languages[language]} | errors)
    table = pd.DataFrame(
        [rows[name] | {"measure": name, "metric": metric} for name in wanted], columns=COLUMNS
    )
    return table.astype({"n": "Int64"}), pd.DataFrame(predicted, columns=HELD_OUT_COLUMNS)


def _usable(
    wanted: list[str], available: dict[str, Floats], outcome: Floats
) -> tuple[dict[str, Floats], dict[str, str]]:
    """The predictors that can stand together, taken in order; and why each other cannot."""
    kept: dict[str, Floats] = {}
    left_out = {}
    for name in wanted:
        if name not in available:
            left_out[name] = "the study has no such measure"
            continue
        pairs = known_pairs(outcome, available[name], *kept.values())
        y = (ranked(outcome, pairs) if np.isinf(outcome).any() else outcome)[pairs]
        effects, full = effects_basis(pairs), effects_basis(pairs, available[name], *kept.values())
        if np.isnan(partial_correlation(effects, available[name][pairs], y)):
            left_out[name] = why_untestable(pairs, available[name][pairs], y)
        elif full.shape[1] <= effects.shape[1] + len(kept) or full.shape[1] >= len(y):
            left_out[name] = "these directions cannot tell it from the predictors before it"
        else:
            kept[name] = available[name]
    return kept, left_out


def _coefficients(
    predictors: list[Floats], outcome: Floats, pairs: Mask, settings: Analysis
) -> list[dict[str, Any]]:
    effects, y = effects_basis(pairs), outcome[pairs]
    fit = OLS(y, np.column_stack([*(x[pairs] for x in predictors), effects])).fit()
    explained = 1 - fit.ssr / np.sum(remove(effects, y) ** 2)
    refits = [slopes(predictors, outcome, without_language(pairs, i)) for i in involved(pairs)]
    without = pd.DataFrame(refits)
    rows = []
    for index, x in enumerate(predictors):
        others = effects_basis(pairs, *predictors[:index], *predictors[index + 1 :])
        # Double semi-partialling (Dekker et al., 2007): only what is this predictor's own is relabelled.
        own = np.full_like(x, np.nan)
        own[pairs] = remove(others, x[pairs])
        row = {
            "n": len(y),
            "coefficient": fit.params[index],
            "lowest": without[index].min(),
            "highest": without[index].max(),
            "se_naive": fit.bse[index],
            "p_naive": fit.pvalues[index],
            "vif": np.sum(remove(effects, x[pairs]) ** 2) / np.sum(own[pairs] ** 2),
            "partial_r2": explained,
        }
        if remove(others, y).any():
            (test,) = permutation_tests(own, y[None], pairs, [others], settings.permutations, settings.seed)
            row |= {"p_permutation": test.p[0], "smallest_p": test.smallest_p}
        else:
            row |= {"p_naive": np.nan, "note": "the other predictors leave nothing to explain"}
        rows.append(row)
    return rows


def slopes(predictors: list[Floats], outcome: Floats, pairs: Mask) -> Floats:
    """The coefficients beside source and target effects; NaN where these pairs cannot give them."""
    effects = effects_basis(pairs)
    if effects_basis(pairs, *predictors).shape[1] < effects.shape[1] + len(predictors):
        return np.full(len(predictors), np.nan)
    columns = np.column_stack([remove(effects, x[pairs]) for x in predictors])
    return np.asarray(np.linalg.lstsq(columns, outcome[pairs])[0], float)


def held_out_errors(
    predictors: list[Floats], outcome: Floats, pairs: Mask, language: int
) -> dict[str, float]:
    """Errors on one language's directions of a fit to all others, with and without the predictors.

    The unseen language counts as an average source and target. Centred errors leave out its level on each
    side, which shows whether the predictors find its easier and harder partners.
    """
    train = without_language(pairs, language)
    is_it = np.arange(len(pairs)) == language
    test = pairs & ~train & np.outer(train.any(axis=1) | is_it, train.any(axis=0) | is_it)
    coefficients = slopes(predictors, outcome, train)
    if not test.any() or np.isnan(coefficients).any():
        return {}
    from_it = np.nonzero(test)[0] == language
    errors: dict[str, float] = {"n": int(test.sum())}
    for suffix, explained in ("", np.tensordot(coefficients, predictors, 1)), ("_baseline", 0):
        rest = outcome - explained
        as_source, as_target = fit_effects(rest, train)
        as_source[language] = as_source[train.any(axis=1)].mean()
        as_target[language] = as_target[train.any(axis=0)].mean()
        missed = pd.Series((rest - as_source[:, None] - as_target)[test])
        centred = missed - missed.groupby(from_it).transform("mean")
        errors[f"rmse{suffix}"] = np.sqrt((missed**2).mean())
        errors[f"rmse_centred{suffix}"] = np.sqrt((centred**2).mean())
    return errors
