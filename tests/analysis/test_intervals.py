import numpy as np
import pandas as pd
import pytest
from scipy import stats

from mtdifficulty.analysis.intervals import (
    Estimate,
    estimate_scores,
    extreme_sources,
    gains_over_copying,
    gains_over_narrowest_beam,
    score_intervals,
)
from mtdifficulty.analysis.row_scores import mean_over_seeds

RUN = ["system", "seed", "beam", "source", "target"]
SWING = np.linspace(-10, 10, 1001)  # its 2.5 % and 97.5 % points are ∓9.5


def estimates(*runs, metric="chrf"):
    """Each run is a system, seed, source, score, and how far each resample lies from the score."""
    scores, resamples = [], [pd.DataFrame(columns=[*RUN, "resample", metric]).astype({metric: float})]
    for system, seed, source, value, noise in runs:
        key = dict(zip(RUN, (system, seed, seed and 5, source, "en"), strict=True))
        scores.append(key | {"metric": metric, "value": value})
        if noise is not None:
            resamples.append(pd.DataFrame(key | {"resample": range(len(noise)), metric: value + noise}))
    types = {"seed": "Int64", "beam": "Int64"}
    return estimate_scores(
        pd.DataFrame(scores).astype(types), mean_over_seeds([pd.concat(resamples).astype(types)], "resample")
    )


def easiest(*runs, end="highest", **options):
    return extreme_sources(estimates(*runs, **options), 0.05).set_index("end").loc[end]


def test_sentences_and_seeds_add_in_squares():
    values = [48, 50, 55]
    row = score_intervals(
        estimates(*(("a", n + 1, "da", v, SWING) for n, v in enumerate(values))), 0.05
    ).iloc[0]
    seeds = stats.ttest_1samp(values, 0).confidence_interval()
    assert (row["sentence_low"], row["sentence_high"]) == pytest.approx((41.5, 60.5))
    assert (row["seed_low"], row["seed_high"]) == pytest.approx(tuple(seeds))
    assert row["high"] == pytest.approx(51 + np.hypot(9.5, seeds.high - 51))
    assert row["over"] == "sentences and seeds"


def test_noise_that_sources_share_does_not_hide_a_lead():
    row = easiest(("a", 1, "da", 50, SWING), ("a", 1, "sv", 51, SWING))
    assert (row["source"], row["runner_up"], row["margin"], row["clear"]) == ("sv", "da", 1, True)


def test_a_lead_within_the_noise_of_sentences_or_seeds_is_not_clear():
    assert not easiest(("a", 1, "da", 50, SWING), ("a", 1, "sv", 51, -SWING))["clear"]
    seeds = [("a", 1, "da", 50), ("a", 2, "da", 50), ("a", 1, "sv", 51), ("a", 2, "sv", 55)]
    assert easiest(*((*run, SWING) for run in seeds))["note"] == "within the noise"


def test_the_easiest_must_also_beat_a_noisy_third():
    assert not easiest(("a", 1, "da", 51, SWING), ("a", 1, "sv", 50, SWING), ("a", 1, "fi", 49, -SWING))[
        "clear"
    ]


def test_without_noise_nothing_is_clear():
    row = easiest(("a", None, "da", 10, None), ("a", None, "sv", 90, None))
    assert (row["source"], row["clear"], row["note"]) == ("sv", False, "the noise is unknown")


def test_one_seed_that_never_arrives_does_not_decide():
    runs = [("a", n + 1, "da", value, None) for n, value in enumerate([3, 4, np.inf])]
    row = easiest(
        *runs, ("a", 1, "fi", np.inf, None), ("a", 1, "sv", 9, None), end="lowest", metric="epochs_to_bleu"
    )
    assert (row["source"], row["value"]) == ("da", 4)


def test_the_gain_over_copying_is_paired():
    row = gains_over_copying(
        estimates(("a", 1, "da", 50, SWING), ("copy", None, "da", 20, SWING / 2)), 0.05
    ).iloc[0]
    assert (row["value"], row["low"], row["high"]) == pytest.approx((30, 25.25, 34.75))


def test_a_beams_gain_is_paired_with_the_narrowest():
    noise = np.linspace(-5, 5, 101)
    estimates = {
        ("s", beam, "en", "fi", "chrf"): Estimate(value, {}, value + noise)
        for beam, value in ((7, 43), (1, 40), (3, 42))
    }
    gains = gains_over_narrowest_beam(estimates, 0.05)
    assert gains[["beam", "low", "high"]].to_numpy(float) == pytest.approx(np.array([[3, 2, 2], [7, 3, 3]]))
