import numpy as np
import pandas as pd
import pytest
from scipy import stats

from mtdifficulty.analysis.outcomes import Primary
from mtdifficulty.analysis.row_scores import mean_over_seeds
from mtdifficulty.analysis.sentence_groups import (
    indicator_differences,
    original_language_differences,
    sentence_scores,
)
from null_studies import SETTINGS

PRIMARY = Primary("a", 5, "bleu")
ROWS = np.arange(400)
NOISE = np.random.default_rng(1).normal(50, 10, (2, 400))


def scores_of(**directions):
    """The primary run's scores, among those of another system and another beam that must not count."""
    frames = [
        pd.DataFrame(
            {"system": system, "beam": beam, "source": pair[:2], "target": pair[3:], "row": ROWS}
        ).assign(chrf=values * weight, bleu=0.0, bertscore=np.where(ROWS < 100, values / 100, np.nan))
        for pair, values in directions.items()
        for system, beam, weight in [("a", 5, 0.5), ("a", 5, 1.5), ("a", 1, 0), ("copy", None, 0)]
    ]
    return sentence_scores(mean_over_seeds([pd.concat(frames).astype({"beam": "Int64"})], "row"), PRIMARY)


@pytest.fixture(scope="module")
def indicators():
    marks = {"long": ROWS < 100, "short": ROWS > 395, "no_verb": ROWS % 2, "compound": 0, "unknown": np.nan}
    flags = pd.DataFrame({"language": "en", "row": ROWS} | marks).astype({"long": int, "short": int})
    scores = scores_of(
        en_da=NOISE[0] - 8 * marks["long"], en_fi=NOISE[1] - 8 * marks["long"] - 9 * marks["no_verb"]
    )
    cells, summary = indicator_differences(scores, flags, PRIMARY, 30, SETTINGS)
    return cells.set_index(["indicator", "target"]), summary.set_index("indicator")


def test_an_indicators_difference_and_interval_match_welch(indicators):
    row = indicators[0].loc[("long", "da")]
    welch = stats.ttest_ind(NOISE[0, :100] - 8, NOISE[0, 100:], equal_var=False).confidence_interval()
    assert (row["metric"], row["sentences"], row["others"], row["too_few"]) == ("chrf", 100, 300, False)
    assert row["difference"] == pytest.approx(np.mean(welch))
    assert (row["low"], row["high"]) == pytest.approx(tuple(welch), abs=0.2)


def test_only_the_indicator_that_depends_on_the_target_is_said_to(indicators):
    summary = indicators[1].loc[["long", "no_verb"]]
    assert list(summary["p_holm"] < 0.05) == [True, True]
    assert list(summary["p_varies_holm"] < 0.05) == [False, True]


def test_rare_indicators_are_marked_and_not_tested(indicators):
    summary = indicators[1].loc[["short", "compound", "unknown"]]
    assert summary["too_few"].all()
    assert summary["p_holm"].isna().all()
    assert list(summary["difference"].notna()) == [True, False, False]
    assert list(summary["note"][1:]) == ["no sentence has it", "the tags cannot tell"]


def test_target_original_rows_against_source_original_ones():
    originals = pd.Series(np.resize(["en", "da", "de", None], 400))
    easy_sentences = 20 * (originals == "en")
    scores = scores_of(
        en_da=50 + easy_sentences + 3 * (originals == "da"),
        da_en=50 + easy_sentences + 3 * (originals == "en"),
        en_fi=NOISE[0],
    )
    table = original_language_differences(scores, originals, 30, SETTINGS).fillna({"source": "all"})
    chrf = table.query("metric == 'chrf'").set_index("source")
    assert chrf["difference"].to_dict() == pytest.approx({"da": 23, "en": -17, "all": 3})
    assert not chrf["too_few"].any()
    assert tuple(table.query("metric == 'bertscore'").iloc[0][["source_rows", "too_few"]]) == (25, True)
