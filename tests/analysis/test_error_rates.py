"""With no true relation, how often is one claimed?"""

import numpy as np
import pytest

from mtdifficulty.analysis.intervals import Estimate, extreme_sources
from null_studies import ALL, SETTINGS, band_coverage, random_effects, rejection_rates, table_2_effects

QUICK = SETTINGS.model_copy(update={"permutations": 999})
GAPS = ALL & (np.arange(64).reshape(8, 8) % 7 != 3)


@pytest.mark.parametrize(
    ("null", "pairs"),
    [(random_effects, ALL), (table_2_effects, ALL), (table_2_effects, GAPS)],
    ids=["random effects", "Table 2's effects", "missing pairs"],
)
def test_the_leading_test_holds_its_level_and_the_naive_one_does_not(null, pairs):
    rates, family = rejection_rates(null, 1000, pairs, settings=QUICK)
    assert rates["p_adjusted"].between(0.025, 0.075).all()  # 5 % ± 3.6 standard errors
    assert family < 0.07
    assert rates["p"].max() > 0.12
    assert (rates["p_permutation"].max() > 0.3) == (null is table_2_effects)


def test_the_band_covers_the_true_line():
    assert band_coverage(25) >= 0.95


def test_among_equal_sources_one_is_rarely_the_easiest():
    random = np.random.default_rng(1)
    weights = random.multinomial(100, [0.01] * 100, size=400) / 100
    estimates = {}
    for target in range(400):
        for source, spread in enumerate([1, 1, 3]):
            scores = random.normal(0, spread, 100)
            estimates["a", 5, source, target, "chrf"] = Estimate(scores.mean(), {}, weights @ scores)
    assert extreme_sources(estimates, 0.05).query("end == 'highest'")["clear"].mean() < 0.06
