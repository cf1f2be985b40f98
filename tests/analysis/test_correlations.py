import io
import itertools

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats.multitest import multipletests

from mtdifficulty import WORKFLOW
from mtdifficulty.analysis.outcomes import Primary, choose_primary
from mtdifficulty.analysis.similarity.permutation import holm
from null_studies import SCORES, SETTINGS, SIMILARITY

# Table 3 of Ploeger et al., a row a source; 0 is "never".
ORDER = ["da", "nl", "en", "fi", "fr", "it", "sv", "pt"]
OTHERS = [ORDER[0], *ORDER[5:]]
TABLE_3 = [
    [19, 12, 0, 15, 29, 12, 19],
    [19, 16, 0, 32, 0, 29, 27],
    [12, 16, 32, 11, 16, 14, 12],
    [31, 0, 18, 0, 0, 34, 0],
    [19, 25, 12, 0, 15, 20, 14],
    [30, 0, 12, 0, 14, 35, 13],
    [13, 22, 12, 0, 17, 26, 18],
    [18, 29, 9, 0, 12, 14, 24],
]


@pytest.fixture
def correlate(cli, tmp_path):
    def run(scores=SCORES, similarity=SIMILARITY, options=()):
        scores.to_csv(tmp_path / "scores.csv", index=False)
        similarity.to_csv(tmp_path / "similarity.csv", index=False)
        result = cli("correlate", tmp_path / "scores.csv", tmp_path / "similarity.csv", *options)
        assert result.exit_code == 0, result.stderr
        return pd.read_csv(io.StringIO(result.stdout)).set_index("measure")

    return run


def among(table, codes):
    return table[table["source"].isin(codes) & table["target"].isin(codes)]


def with_measure(scores, measure):
    values = SIMILARITY[SIMILARITY["measure"] == measure].rename(columns={"value": "x"})
    return scores.merge(values, on=["source", "target"])


@pytest.mark.parametrize(
    ("measure", "r", "p_permutation", "r_adjusted", "p_adjusted", "verdict"),
    [
        ("grambank", 0.5246, 0.01567, 0.446, 0.043, "no clear evidence"),
        ("genetic", 0.5626, 0.00159, 0.536, 0.0099, "related"),
        ("word_order", 0.6309, 0.00002, 0.602, 0.0039, "related"),
        ("subword_overlap", 0.6256, 0.00129, 0.469, 0.035, "no clear evidence"),
    ],
)
def test_the_published_tables(correlate, measure, r, p_permutation, r_adjusted, p_adjusted, verdict):
    row = correlate().loc[measure]
    joined = with_measure(SCORES, measure)
    assert (row["n"], row["relabellings"], row["verdict"]) == (56, 40320, verdict)
    assert row["r"] == pytest.approx(r, abs=5e-5)
    assert row["p"] == pytest.approx(stats.pearsonr(joined["x"], joined["value"]).pvalue)
    assert row["p_permutation"] == pytest.approx(p_permutation, abs=5e-6)
    assert row["r_adjusted"] == pytest.approx(r_adjusted, abs=5e-4)
    assert row["p_adjusted"] == pytest.approx(p_adjusted, rel=0.025)


def test_the_tables_that_ship_are_read(cli):
    files = (WORKFLOW / "reference" / f"ploeger-{name}.csv" for name in ("scores", "similarity"))
    assert cli("correlate", *files).stdout.startswith(
        "measure,metric,n,r,p,p_permutation,r_adjusted,p_adjusted,"
    )


def brute_force(scores, similarity, relabellings):
    """The adjusted r and its p, with one explicit least-squares fit per permutation."""
    x = similarity.set_index(["source", "target"])["value"].to_dict()
    dummies = pd.get_dummies(scores[["source", "target"]]).to_numpy(float)
    residual = np.eye(len(scores)) - dummies @ np.linalg.pinv(dummies)
    pairs = list(zip(scores["source"], scores["target"], strict=True))
    r = np.array(
        [
            np.corrcoef(residual @ [x[new[s], new[t]] for s, t in pairs], residual @ scores["value"])[0, 1]
            for new in relabellings
        ]
    )
    return r[0], np.mean(np.abs(r) >= abs(r[0]) - 1e-9)


def relabellings(*groups):
    for orders in itertools.product(*map(itertools.permutations, groups)):
        yield dict(zip(itertools.chain(*groups), itertools.chain(*orders), strict=True))


@pytest.mark.parametrize(
    ("scores", "groups"),
    [
        (among(SCORES, ORDER[:6]).iloc[3:-2], [ORDER[:6]]),
        (among(SCORES, ORDER[:7]).query("source in ['da', 'nl', 'en']"), [ORDER[:3], ORDER[3:7]]),
        (SCORES[SCORES["source"].isin(ORDER[1:5]) & SCORES["target"].isin(OTHERS)], [ORDER[1:5], OTHERS]),
    ],
    ids=["missing pairs", "fewer sources", "separate sources and targets"],
)
def test_incomplete_designs_match_brute_force(correlate, scores, groups):
    similarity = SIMILARITY.query("measure == 'word_order'")
    row = correlate(scores, similarity).iloc[0]
    expected = brute_force(scores, similarity, relabellings(*groups))
    assert (row["r_adjusted"], row["p_adjusted"]) == pytest.approx(expected)


def test_a_measure_with_gaps_uses_the_pairs_that_it_has(correlate):
    similarity = SIMILARITY.query("measure == 'genetic' and source != 'fi' and target != 'fi'").iloc[2:]
    joined = SCORES.merge(similarity.rename(columns={"value": "x"}), on=["source", "target"])
    left = [smf.ols(f"{side} ~ source + target", joined).fit().resid for side in ("x", "value")]
    row = correlate(similarity=similarity).iloc[0]
    assert (row["n"], row["languages"], row["relabellings"]) == (40, 7, 5040)
    assert row["r_adjusted"] == pytest.approx(np.corrcoef(*left)[0, 1])


def test_never_ranks_worst_and_stays(correlate):
    rows = [
        (source, target, "epochs_to_bleu", value or "never")
        for source, line in zip(ORDER, TABLE_3, strict=True)
        for target, value in zip([code for code in ORDER if code != source], line, strict=True)
    ]
    scores = pd.DataFrame(rows, columns=SCORES.columns)
    row = correlate(scores).loc["grambank"]
    joined = with_measure(scores.replace("never", 999), "grambank")
    assert (row["n"], row["method"]) == (56, "spearman")
    assert row["r"] == pytest.approx(stats.spearmanr(joined["x"], joined["value"].astype(int)).statistic)
    assert row["r"] == pytest.approx(-0.51, abs=0.005)


def test_seeds_are_averaged_and_only_one_run_is_primary(correlate):
    noise = np.random.default_rng(0).normal(0, 5, 56)
    runs = [
        SCORES.assign(system="copy", value=noise),
        SCORES.assign(system="a", beam=1, seed=1, value=noise),
        SCORES.assign(system="a", beam=5, seed=1, value=SCORES["value"] + noise),
        SCORES.assign(system="a", beam=5, seed=2, value=SCORES["value"] - noise),
        SCORES.assign(system="b", beam=5, seed=1, value=noise),
    ]
    directed = SIMILARITY.query("measure == 'word_order'").assign(measure="word_order_directed")
    table = correlate(
        pd.concat(runs), pd.concat([SIMILARITY, directed]), ["--beam", 5, "--permutations", 999]
    )
    primary = table[table["role"] == "primary"]
    assert list(table["system"].unique()) == ["a", "b"]
    assert set(zip(primary["system"], primary["beam"], primary["n"], strict=True)) == {("a", 5, 56)}
    assert list(primary.index) == ["grambank", "genetic", "word_order", "subword_overlap"]
    assert primary.loc["genetic", "r"] == pytest.approx(0.5626, abs=5e-5)
    corrected = multipletests(primary["p_adjusted"], method="holm")[1]
    assert list(primary["p_holm"]) == pytest.approx(list(np.fmax(corrected, primary["p_without_outliers"])))
    assert table["p_holm"].count() == 4


def test_chrf_leads_where_there_is_one(correlate):
    table = correlate(pd.concat([SCORES.assign(metric="bleu"), SCORES.assign(metric="chrF")]))
    assert set(table.loc[table["role"] == "primary", "metric"]) == {"chrf"}


def test_without_chrf_the_configs_order_decides():
    scores = pd.concat([SCORES.assign(metric=name) for name in ("bertscore", "bleu")])
    scores = pd.concat([scores.assign(system=name, beam=beam) for name in "ab" for beam in (1, 5)])
    assert choose_primary(scores, SETTINGS, ["b", "a"], [5], ["xmi", "bleu"]) == Primary("b", 5, "bleu")


def test_sampled_p_is_near_the_exact_one_whatever_the_order_of_rows(correlate):
    options = ["--permutations", 20000]
    table = correlate(options=options)
    assert table.loc["grambank", "p_adjusted"] == pytest.approx(0.043, abs=0.005)
    assert not table["exact"].any()
    assert list(correlate(SCORES[::-1], options=options)["p_adjusted"]) == list(table["p_adjusted"])


@pytest.mark.parametrize("factor", [1e-12, 1e9])
def test_units_do_not_matter(correlate, factor):
    table = correlate(similarity=SIMILARITY.assign(value=(SIMILARITY["value"] + 100) * factor))
    assert table.loc["genetic", "p_adjusted"] == pytest.approx(400 / 40320)
    assert table.loc["genetic", "slope"] == pytest.approx(correlate().loc["genetic", "slope"])


def test_the_slope_is_in_points_per_standard_deviation_and_its_interval_agrees_with_p(correlate):
    table = correlate(options=["--alpha", 0.02])
    joined = with_measure(SCORES, "grambank")
    fit = smf.ols("value ~ x + source + target", joined.assign(x=joined["x"] / joined["x"].std())).fit()
    assert table.loc["grambank", "slope"] == pytest.approx(fit.params["x"])
    assert list(table["slope_low"] > 0) == list(table["p_adjusted"] <= 0.02) == [False, True, True, False]
    assert list(table["slope_low_holm"] > 0) == list(table["verdict"] == "related")


def test_no_outlying_pair_hides_another(correlate):
    scores = SCORES.assign(value=np.random.default_rng(1).normal(40, 0.5, 56))
    for pair, lead in (["da", "sv"], 25), (["fr", "pt"], 20):
        scores.loc[among(scores, pair).index, "value"] += lead
    gaps = SIMILARITY.query("measure == 'genetic' and source != 'da' and target != 'da'").assign(
        measure="gaps"
    )
    table = correlate(scores, pd.concat([SIMILARITY, gaps]))
    assert list(table["outliers"][["genetic", "gaps"]]) == ["da+sv fr+pt", "fr+pt"]
    assert "related" not in set(table["verdict"]) and table.loc["genetic", "only_with_outliers"]


def test_a_verdict_depends_on_the_languages_without_which_it_changes(correlate):
    table = correlate()
    named = table["depends_on"].fillna("").str.split()
    for code in ORDER:
        without = correlate(among(SCORES, [other for other in ORDER if other != code]))
        changes = (without["verdict"] == "related") != (table["verdict"] == "related")
        assert list(changes) == [code in names for names in named]
    assert named.map(len).sum() > 2


def test_two_families_are_too_few(correlate):
    table = correlate()
    assert set(zip(table["across_families"], table["families"], strict=True)) == {
        ("too few families to tell", 2)
    }


def test_one_order_of_a_measure_stands_for_both(correlate):
    half = SIMILARITY.query("measure == 'genetic' and source < target")
    both = pd.concat([half, half.rename(columns={"source": "target", "target": "source"})])
    assert correlate(similarity=half)["n"].item() == 56
    pd.testing.assert_frame_equal(correlate(similarity=half), correlate(similarity=both))


def test_a_strong_relation_is_not_taken_for_a_curve_of_the_levels(correlate):
    scores = with_measure(SCORES, "genetic")
    scores["value"] = 10 * scores.pop("x") + np.random.default_rng(1).normal(0, 0.5, 56)
    row = correlate(scores[SCORES.columns]).loc["genetic"]
    assert (row["verdict"], row["surface"]) == ("related", "sum") and row["r_adjusted"] > 0.95


@pytest.mark.parametrize("size", [2, 3, 4, 5])
def test_a_perfect_relation_among_few_languages_is_no_finding(correlate, size):
    overlap = among(SIMILARITY.query("measure == 'subword_overlap'"), ORDER[:size])
    nine = pd.concat([overlap.assign(measure=f"m{n}") for n in range(9)])
    table = correlate(overlap.rename(columns={"measure": "metric"}), nine)
    assert set(table["verdict"]) == {"too few languages to tell"}
    assert table["r_adjusted"].isna().all() == (size < 4)


ADDITIVE = SCORES["source"].map(ORDER.index) * 0.1 + SCORES["target"].map(ORDER.index) ** 2 * 0.3


@pytest.mark.parametrize(
    ("scores", "values", "note"),
    [
        (SCORES, 0.1, "the measure is the same in every direction"),
        (SCORES, ADDITIVE, "the measure is constant once source and target effects are removed"),
        (SCORES.assign(value=0), SCORES["value"], "the score is the same in every direction"),
        (SCORES.assign(value=ADDITIVE), SCORES["value"], "the score is constant once"),
        (
            SCORES.assign(value=np.exp(ADDITIVE / 5)),
            SCORES["value"],
            "the languages' levels fit these scores",
        ),
        (SCORES.query("source == 'en'"), SCORES["value"], "with a pivot language"),
        (SCORES.query("target == 'en'"), SCORES["value"], "with a pivot language"),
        (SCORES.query("source == 'en' or target == 'en'"), SCORES["value"], "with a pivot language"),
    ],
)
def test_degenerate_designs_are_explained(correlate, scores, values, note):
    row = correlate(scores, SCORES.rename(columns={"metric": "measure"}).assign(value=values)).iloc[0]
    assert row[["r_adjusted", "p_adjusted", "p_holm"]].isna().all()
    assert row["verdict"] == "cannot be tested"
    assert row["note"].startswith(note)


@pytest.mark.parametrize(
    ("scores", "options", "message"),
    [
        (SCORES, ["--metric", "bleu"], "no scores for 'bleu', only for: chrf_order2"),
        (SCORES.assign(system="copy"), [], "no scores to analyse"),
        (SCORES.head(1).assign(source="ja", target="ko"), [], "no value for any of the study's directions"),
    ],
)
def test_bad_input_is_one_message(correlate, scores, options, message):
    with pytest.raises(AssertionError, match=message):
        correlate(scores, options=options)


def test_holm_skips_missing_values():
    assert holm(np.array([0.04, np.nan, 0.01, 0.03])) == pytest.approx(
        [0.06, np.nan, 0.03, 0.06], nan_ok=True
    )


def test_a_language_that_only_the_scores_have_is_named(cli, tmp_path):
    (tmp_path / "scores").write_text("source,target,metric,value\nda,fi,chrf,1\nda,se,chrf,2\n")
    (tmp_path / "measures").write_text("source,target,measure,value\nda,fi,near,1\nda,sv,near,2\n")
    result = cli("correlate", tmp_path / "scores", tmp_path / "measures")
    assert result.exit_code == 0 and "lacks se, whose scores are left out" in result.stderr
