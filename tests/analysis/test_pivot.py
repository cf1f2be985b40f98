"""Tables in which one language is in every direction."""

import io

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

from mtdifficulty.analysis.cluster_jackknife import jackknife_freedom
from mtdifficulty.predictors.typology.genealogy import genealogy_table
from null_studies import RealLanguages, pivot_rates

CODES = ["de", "nl", "sv", "fr", "es", "ru", "pl", "hi", "fa", "el", "fi", "hu", "tr", "kk"]
CODES += ["ar", "he", "ja", "ko", "zh", "vi", "th", "id", "ta", "te", "sw", "yo", "ka", "eu"]
X, OTHER, NOISE = np.random.default_rng(1).normal(size=(3, len(CODES)))
INTO = pd.DataFrame({"source": CODES, "target": "en"})
OUT = pd.DataFrame({"source": "en", "target": CODES})
EXTRA = pd.DataFrame({"source": CODES[:4], "target": CODES[4:8]})


@pytest.fixture
def correlate(cli, tmp_path):
    def run(*scores):
        pd.concat(scores).assign(metric="chrf").to_csv(tmp_path / "scores.csv", index=False)
        measures = {"planted": X, "other": OTHER}
        rows = [side.assign(measure=m, value=x) for m, x in measures.items() for side in (INTO, OUT)]
        rows += [EXTRA.assign(measure=m, value=x[:4]) for m, x in measures.items()]
        pd.concat(rows).to_csv(tmp_path / "similarity.csv", index=False)
        result = cli("correlate", tmp_path / "scores.csv", tmp_path / "similarity.csv")
        assert result.exit_code == 0, result.stderr
        return pd.read_csv(io.StringIO(result.stdout)).set_index("measure")

    return run


@pytest.mark.parametrize(
    ("scores", "across"),
    [
        ([INTO.assign(value=30 + 3 * X + NOISE)], "sources"),
        ([OUT.assign(value=30 + 3 * X + NOISE)], "targets"),
        ([INTO.assign(value=30 + 3 * X + NOISE), OUT.assign(value=30 + NOISE)], "sources"),
        ([INTO.assign(value=30 + NOISE)[:3], OUT.assign(value=30 + 3 * X + NOISE)], "targets"),
    ],
)
def test_the_planted_measure_is_found_on_the_side_that_can_be_tested(correlate, scores, across):
    table = correlate(*scores)
    assert table["verdict"].to_dict() == {"planted": "related", "other": "no clear evidence"}
    row = table.loc["planted"]
    assert tuple(row[["pivot", "across", "n_across", "across_families"]]) == ("en", across, 28, "related")
    assert row["slope_low"] < 3 * X.std(ddof=1) < row["slope_high"]
    assert row["r_across"] == pytest.approx(np.corrcoef(X, 3 * X + NOISE)[0, 1])
    assert table["r_adjusted"].isna().all()


def test_the_p_is_that_of_refitting_without_each_genus(correlate):
    y, design = 30 + 0.4 * X + NOISE, sm.add_constant(X)
    genus = genealogy_table(CODES)["genus"].to_numpy()
    slope = sm.OLS(y, design).fit().params[1]
    slopes = np.array([sm.OLS(y[genus != g], design[genus != g]).fit().params[1] for g in set(genus)])
    error = np.sqrt((len(slopes) - 1) * np.mean((slopes - slope) ** 2))
    expected = 2 * stats.t.sf(abs(slope) / error, jackknife_freedom(design, genus, 1))
    assert correlate(INTO.assign(value=y)).loc["planted", "p_across"] == pytest.approx(expected)


def test_equal_clusters_have_their_number_less_one_as_freedom_and_unequal_ones_less():
    mean = np.ones((40, 1))
    assert jackknife_freedom(mean, np.arange(40) // 4, 0) == pytest.approx(9)
    assert jackknife_freedom(mean, np.maximum(np.arange(40) - 30, 0), 0) < 2


def test_many_languages_of_few_genera_are_not_tested(correlate):
    table = correlate(INTO.assign(value=30 + 3 * X)[:9])
    assert set(table["verdict"]) == {"cannot be tested"}
    assert table["note"].str.endswith("a test across sources needs 8 genera, and has 5").all()


def test_real_scores_that_genera_share_make_no_relation(test_data):
    assert pivot_rates(RealLanguages(test_data), 30, "genus", 60).max() <= 0.1


def test_a_few_directions_without_the_pivot_change_nothing(correlate):
    into, out = INTO.assign(value=30 + 3 * X + NOISE), OUT.assign(value=30 + NOISE)
    extra = EXTRA.assign(value=[1, 50, 20, 70])
    columns = ["verdict", "p_holm", "slope", "r_across", "r_adjusted", "surface"]
    pd.testing.assert_frame_equal(correlate(into, out, extra)[columns], correlate(into, out)[columns])


def test_the_side_with_enough_genera_is_tested(correlate):
    table = correlate(INTO.assign(value=30 + NOISE)[:9], OUT.assign(value=30 + 3 * X + NOISE)[10:])
    assert tuple(table.loc["planted", ["across", "verdict"]]) == ("targets", "related")


def test_a_clear_relation_in_just_enough_genera_depends_on_no_language(correlate):
    row = correlate(INTO.assign(value=30 + 3 * X + NOISE / 100)[:13]).loc["planted"]
    assert (row["genera"], row["verdict"], pd.isna(row["depends_on"])) == (8, "related", True)
