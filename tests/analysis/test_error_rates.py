"""With no true relation, how often is one claimed? A quick part of the tables in docs/statistics.md."""

import numpy as np
import pytest

from mtdifficulty.analysis.intervals import Estimate, extreme_sources
from null_studies import (
    ALL,
    RealLanguages,
    power_and_coverage,
    rejection_rates,
    table_2_effects,
    table_2_product,
    table_2_rates,
    verdict_rates,
)

GAPS = ALL & (np.arange(64).reshape(8, 8) % 7 != 3)
CLUSTERED = ["geographic", "genetic"]  # the measures that follow the languages' levels most closely


@pytest.fixture(scope="module")
def real(test_data):
    return RealLanguages(test_data)


@pytest.mark.parametrize(
    ("null", "pairs"),
    [(table_2_effects, ALL), (table_2_effects, GAPS), (table_2_product, ALL)],
    ids=["levels add", "missing pairs", "levels multiply"],
)
def test_the_leading_test_holds_its_level_and_the_pooled_ones_do_not(null, pairs):
    rates = table_2_rates(null, 300, pairs)
    assert 0.02 < rates["p_adjusted"].mean() < 0.07 and rates["p_adjusted"].max() < 0.1
    assert rates["p"].max() > 0.3 and rates["p_permutation"].max() > 0.3


@pytest.mark.parametrize("null", ["product", "floored", "logistic", "weaker side"])
def test_real_levels_make_no_relation_however_they_combine(real, null):
    assert rejection_rates(real, "20 complete", null, 60, CLUSTERED).mean() <= 0.1


def test_levels_that_are_only_added_would_make_one(real):
    studies = real.studies("20 complete", 20)
    assert (
        np.mean([study.additive_p(study.scores("product"), "geographic") <= 0.05 for study in studies]) > 0.4
    )


def test_a_planted_effect_is_found_and_its_interval_covers(real):
    rates = power_and_coverage(real, "8 complete", "additive", "geographic", 0.5, 150)
    assert rates["power"] >= 0.85 * rates["additive"] > 0.4
    assert rates["coverage"] >= 0.9


def test_one_outlying_pair_makes_nothing_related(real):
    assert verdict_rates(real, "20 complete", lambda study: study.outliers(10), 30)["among"] <= 0.1


def test_noise_that_families_share_is_no_relation_across_families(real):
    rates = verdict_rates(real, "20 complete", lambda study: study.blocks("family"), 50)
    assert rates["across"] <= 0.08 < rates["among"]


def test_a_true_effect_holds_across_families(real):
    assert verdict_rates(real, "20 complete", lambda study: study.effect("geographic", 1), 15)["across"] > 0.6


def test_among_equal_sources_one_is_rarely_the_easiest():
    random = np.random.default_rng(1)
    weights = random.multinomial(100, [0.01] * 100, size=400) / 100
    estimates = {}
    for target in range(400):
        for source, spread in enumerate([1, 1, 3]):
            scores = random.normal(0, spread, 100)
            estimates["a", 5, source, target, "chrf"] = Estimate(scores.mean(), {}, weights @ scores)
    assert extreme_sources(estimates, 0.05).query("end == 'highest'")["clear"].mean() < 0.06
