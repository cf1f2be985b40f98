"""Language effects and predicted scores."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from mtdifficulty.analysis.effects import known_pairs
from mtdifficulty.analysis.languages.levels import language_effects
from mtdifficulty.analysis.languages.prediction import predict
from null_studies import RealLanguages, pair_noise


def additive(size, random, noise=1.0, share=1.0):
    sources, targets = random.normal(0, 3, (2, size))
    whole = 40 + sources[:, None] + targets + random.normal(0, noise, (size, size))
    np.fill_diagonal(whole, np.nan)
    return np.where(random.random(whole.shape) < share, whole, np.nan), whole


def test_effects_are_those_of_a_regression_with_sum_coding():
    scores, _ = additive(9, np.random.default_rng(1), share=0.7)
    sources, targets = np.nonzero(known_pairs(scores))
    data = pd.DataFrame({"s": sources, "t": targets, "y": scores[sources, targets]})
    fit = smf.ols("y ~ C(s, Sum) + C(t, Sum)", data).fit()
    assert np.delete(language_effects(scores, 0.05).values, [8, 17]) == pytest.approx(fit.params[1:])


def test_noise_that_all_directions_of_a_language_share_widens_its_interval():
    scores, _ = additive(8, random := np.random.default_rng(2), noise=0.01)
    sources, _ = np.nonzero(pairs := known_pairs(scores))
    resamples = scores[pairs][:, None] + random.normal(0, 1, 4000) * (sources == 0)[:, None]
    margins = language_effects(scores, 0.05, resamples).margins
    assert margins[0] == pytest.approx(1.96 * 7 / 8, rel=0.05) and margins[8:].max() < 0.05


@pytest.mark.parametrize(("size", "share"), [(8, 1), (30, 0.25)])
def test_among_equal_languages_with_unequal_noise_few_studies_name_one_and_a_hard_one_is_named(size, share):
    random, named = np.random.default_rng(6), []
    for _ in range(200):
        noise = pair_noise(random, size) * np.exp(random.normal(0, 0.4, size))
        scores = np.where((random.random((size, size)) < share) & ~np.eye(size, dtype=bool), noise, np.nan)
        named.append(language_effects(scores, 0.05).clear.reshape(2, size).any(axis=1))
    assert np.mean(named, axis=0).max() < 0.09
    scores[0] -= 12
    assert language_effects(scores, 0.05).clear[0]


def test_a_design_that_falls_into_parts_has_no_effects_and_no_predictions_between_them():
    scores, _ = additive(14, np.random.default_rng(3), share=0.9)
    scores[:7, 7:] = scores[7:, :7] = np.nan
    assert np.isnan(language_effects(scores, 0.05).values).all()
    found = known_pairs(predict(scores, [], 0.05).values)
    assert found[:7, :7].any() and not found[:7, 7:].any()


def test_with_one_target_the_sources_differ_by_their_scores_but_their_noise_is_unknown():
    scores = np.full((4, 4), np.nan)
    scores[1:, 0] = 10, 20, 60
    found = language_effects(scores, 0.05)
    assert found.values[1:4] == pytest.approx([-20, -10, 30]) and np.isnan(found.values[4:]).all()
    assert np.isnan(found.margins).all()


def test_nothing_is_predicted_for_a_complete_table_or_one_that_cannot_be_checked():
    _, whole = additive(30, np.random.default_rng(4))
    assert predict(whole, [], 0.05) is None
    whole[1:, 1:] = np.nan  # only pairs with one language
    assert predict(whole, [], 0.05) is None


def test_the_stated_error_is_that_of_leaving_each_direction_out_and_a_measure_lowers_it():
    scores, whole = additive(16, random := np.random.default_rng(5), noise=0.3, share=0.6)
    measure = random.normal(size=scores.shape)
    scores, whole = scores + measure - 45, whole + measure - 45  # negative scores have no logarithm
    errors = []
    for cell in map(tuple, np.argwhere(known_pairs(scores))):
        others = scores.copy()
        others[cell] = np.nan
        errors.append(predict(others, [], 0.05).values[cell] - scores[cell])
    found = predict(scores, [measure, np.full_like(measure, np.nan), np.ones_like(measure)], 0.05)
    assert found.rmse_additive == pytest.approx(np.sqrt(np.mean(np.square(errors))))
    assert np.nanstd(found.values - whole) < 0.45 > found.rmse and found.rmse_additive > 1


def on_real_subsamples(real, design, count):
    """Against the complete table: the intervals' coverage, and the predictions' errors."""
    rows = []
    for study in real.studies(design, count):
        whole = real.scores[np.ix_(study.chosen, study.chosen)]
        scores = np.where(study.pairs, whole, np.nan)
        effects, found = language_effects(scores, 0.05), predict(scores, list(study.measures.values()), 0.05)
        new = known_pairs(found.values)
        rows.append(
            {
                "effects": np.mean(
                    abs(effects.values - language_effects(whole, 0.05).values) <= effects.margins
                ),
                "predictions": np.mean(((found.low <= whole) & (whole <= found.high))[new]),
                "rmse": np.sqrt(np.mean((found.values - whole)[new] ** 2)),
                "stated": found.rmse,
                "additive": found.rmse_additive,
            }
        )
    return pd.DataFrame(rows).mean()


def test_on_a_real_table_the_intervals_cover_and_the_stated_error_is_the_true_one(test_data):
    found = on_real_subsamples(RealLanguages(test_data), "50, 6 partners", 20)
    assert 0.9 < found["effects"] < 0.99 and 0.92 < found["predictions"] < 0.98
    assert (
        found["stated"] == pytest.approx(found["rmse"], rel=0.15) and found["rmse"] < 0.75 * found["additive"]
    )
