from itertools import permutations

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from mtdifficulty.analysis.outcomes import Primary
from mtdifficulty.analysis.similarity import robustness
from mtdifficulty.analysis.similarity.fitted_scores import fit_outcome
from mtdifficulty.analysis.similarity.leading_test import relations
from mtdifficulty.analysis.similarity.regression import regress
from null_studies import QUICK, SCORES, SETTINGS, SIMILARITY

WIDE = SCORES.merge(SIMILARITY.pivot_table("value", ["source", "target"], "measure").reset_index())
PREDICTORS = ["genetic", "word_order", "subword_overlap"]


def settings(*predictors):
    return SETTINGS.model_copy(update={"regression": list(predictors)})


def test_coefficients_match_a_formula_fit():
    scaled = WIDE.assign(**{name: WIDE[name] / WIDE[name].std() for name in PREDICTORS})
    fit = smf.ols("value ~ genetic + word_order + subword_overlap + source + target", scaled).fit()
    table = regress(SCORES, SIMILARITY, settings(*PREDICTORS))[0]
    for ours, theirs in ("coefficient", fit.params), ("se_naive", fit.bse), ("p_naive", fit.pvalues):
        assert list(table[ours]) == pytest.approx(list(theirs[PREDICTORS]))


def test_alone_a_predictor_gets_the_p_of_its_adjusted_correlation():
    table = regress(SCORES, SIMILARITY, settings("genetic"))[0]
    assert table["p_permutation"].item() == pytest.approx(0.0099, abs=5e-5)
    assert table["partial_r2"].item() == pytest.approx(0.536**2, abs=1e-3)


def test_the_planted_predictor_is_credited_and_not_its_neighbours():
    noise = np.random.default_rng(1).normal(0, 0.5, 56)
    table, held_out = regress(
        WIDE.assign(value=10 * WIDE["genetic"] + noise), SIMILARITY, settings(*PREDICTORS)
    )
    assert list(table["p_permutation"] < 0.01) == [True, False, False]
    assert (held_out["rmse"] < held_out["rmse_baseline"]).all()


def test_a_held_out_language_does_not_inform_its_own_prediction():
    finnish = (WIDE["source"] == "fi") | (WIDE["target"] == "fi")
    scores = WIDE.assign(value=10 * WIDE["word_order"] - 7 * finnish)
    errors = regress(scores, SIMILARITY, settings("word_order"))[1].set_index("left_out").loc["fi"]
    assert (errors["n"], errors["rmse"], errors["rmse_centred"]) == pytest.approx((14, 7, 0), abs=1e-8)


def test_unusable_predictors_are_left_out_with_the_reason():
    genetic = SIMILARITY.query("measure == 'genetic'")
    more = [
        genetic.assign(measure="twice", value=2 * genetic["value"]),
        genetic.assign(measure="flat", value=1),
    ]
    table = regress(SCORES, pd.concat([SIMILARITY, *more]), settings("genetic", "twice", "flat", "typo"))[0]
    assert list(table["coefficient"].notna()) == [True, False, False, False]
    assert list(table["note"][1:]) == [
        "left out: these directions cannot tell it from the predictors before it",
        "left out: the measure is the same in every direction",
        "left out: the study has no such measure",
    ]


def test_grambank_leans_on_finnish():
    table = robustness.leave_one_out(SCORES, SIMILARITY).set_index(["measure", "left_out"])
    assert tuple(table.loc[("grambank", "fi"), ["n", "r"]]) == pytest.approx((42, 0.18), abs=0.005)


def test_within_target():
    table = robustness.within_target(SCORES, SIMILARITY).set_index(["measure", "target"])
    into = WIDE.query("target == 'pt'")
    assert table.loc[("genetic", "pt"), "r"] == pytest.approx(into["value"].corr(into["genetic"]))
    assert table.loc[("genetic", "fi"), "note"] == "the measure or the score is constant"


def test_variance_shares_are_sequential_r_squared():
    target, both = (
        smf.ols(f"value ~ {terms}", SCORES).fit().rsquared for terms in ("target", "target + source")
    )
    shares = robustness.variance_shares(SCORES).iloc[0][["target_share", "source_share", "pair_share"]]
    assert list(shares) == pytest.approx([target, both - target, 1 - both])


def test_levels_that_multiply_leave_nothing_to_the_pair():
    levels = dict(zip(SCORES["source"].unique(), [1, 2, 3, 5, 8, 9, 12, 20], strict=True))
    scores = SCORES.assign(value=SCORES["source"].map(levels) * SCORES["target"].map(levels) / 5)
    assert smf.ols("value ~ source + target", scores).fit().rsquared < 0.9
    assert robustness.variance_shares(scores)["pair_share"].item() == pytest.approx(0, abs=1e-6)
    assert regress(scores, SIMILARITY, settings("genetic"))[0]["coefficient"].isna().all()


def test_few_pair_effects_in_a_real_table(test_data):
    scores = pd.read_csv(test_data / "flores101" / "scores.csv.xz")
    assert 0.01 < robustness.variance_shares(scores)["pair_share"].item() < 0.03


def test_a_sparse_design_finds_its_planted_predictor():
    random, size = np.random.default_rng(1), 24
    pairs = pd.DataFrame(permutations(range(size), 2), columns=["source", "target"])
    places = random.random((2, size))
    measures = {
        name: -np.abs(place[pairs["source"]] - place[pairs["target"]])
        for name, place in zip(["planted", "other"], places, strict=True)
    }
    scored = ((pairs["target"] - pairs["source"]) % size).isin([1, 3, 7, 12])
    pairs = pairs.astype(str)
    scores = pairs.assign(
        metric="chrf", value=30 + 5 * measures["planted"] + random.normal(0, 0.5, len(pairs))
    )
    similarity = pd.concat([pairs.assign(measure=name, value=values) for name, values in measures.items()])
    table = regress(scores[scored], similarity, settings(*measures))[0]
    assert list(table["p_permutation"] < 0.001) == [True, False]


@pytest.mark.parametrize(("cause", "remains"), [("genetic", True), ("copied", False)])
def test_a_relation_that_only_copying_makes_goes_when_that_is_held_fixed(cause, remains):
    noise = np.random.default_rng(1).normal(0, 1, (2, 56))
    wide = WIDE.assign(copied=WIDE["genetic"] + 0.1 * noise[0], beam=5, test_set="corpus")
    values = pd.concat(
        [
            wide.assign(system="copy", value=wide["copied"]),
            wide.assign(system="a", value=10 * wide[cause] + 0.3 * noise[1]),
        ]
    )
    table = robustness.copy_correlations(values, SIMILARITY, Primary("a", 5, "chrf_order2"), SETTINGS)
    row = table.query("outcome == 'copy_held_fixed' and measure == 'genetic'")
    assert (row["p_adjusted"].item() < 0.05) == remains


def terms(scores, similarity):
    return list(regress(scores, similarity, SETTINGS)[0].dropna(subset="coefficient")["measure"])


def test_a_small_study_takes_the_papers_terms_or_else_three_others():
    assert terms(SCORES, SIMILARITY) == PREDICTORS
    assert terms(SCORES, SIMILARITY.query("measure != 'word_order'")) == [
        "genetic",
        "subword_overlap",
        "grambank",
    ]


def test_a_wide_study_takes_every_measure_that_most_directions_have():
    random = np.random.default_rng(1)
    pairs = pd.DataFrame(permutations("abcdefghijklmn", 2), columns=["source", "target"])
    wide = pairs.assign(**dict(zip("pqrs", random.normal(size=(4, len(pairs))), strict=True)))
    wide["gaps"] = np.where(pairs.isin(list("abc")).any(axis=1), np.nan, random.normal(size=len(pairs)))
    scores = wide.assign(metric="chrf", value=30 + wide["p"] + random.normal(size=len(pairs)))
    table = regress(scores, wide.melt(["source", "target"], var_name="measure"), SETTINGS)[0]
    assert list(table["coefficient"].notna()) == [True] * 4 + [False]
    assert list(table["p_holm"] <= 0.05) == [True] + [False] * 4
    levels, without, whole = (
        smf.ols(f"value ~ source + target {more}", scores).fit().ssr for more in ("", "+q+r+s", "+p+q+r+s")
    )
    assert table["added_r2"][0] == pytest.approx((without - whole) / levels, abs=0.005)  # less Tukey's term


def test_a_measure_of_the_scored_pairs_alone_does_not_cost_the_others_their_test():
    random = np.random.default_rng(1)
    pairs = pd.DataFrame(permutations(range(20), 2), columns=["source", "target"])
    scored = ((pairs["target"] - pairs["source"]) % 20).isin([1, 2, 5, 7, 11])
    wide = pairs.astype(str).assign(genetic=random.normal(size=380), word_order=random.normal(size=380))
    wide["word_order"] = wide["word_order"].where(scored)
    scores = wide.assign(metric="chrf", value=30 + wide["genetic"] + random.normal(size=380))[scored]
    table = regress(scores, wide.melt(["source", "target"], var_name="measure"), SETTINGS)[0]
    assert table["p_holm"][0] < 0.001 and "only 26% of all pairs" in table["note"][1]


def test_no_corrected_p_is_below_that_without_the_outlying_pairs():
    close = WIDE[["source", "target"]].isin(["da", "sv"]).all(axis=1)
    measure = WIDE.assign(measure="kin", value=close + np.random.default_rng(1).normal(0, 0.005, 56))
    scores = WIDE.assign(value=30 + 10 * close + np.random.default_rng(2).normal(0, 0.5, 56))
    row = regress(scores, measure, settings("kin"))[0].iloc[0]
    assert row["p_permutation"] < 0.05 < row["p_holm"]


@pytest.mark.parametrize(("cause", "least", "most"), [("genetic", 0.9, 1), ("copied", 0.01, 0.09)])
def test_a_copy_score_of_the_scored_pairs_alone_can_be_held_fixed(cause, least, most):
    random, found = np.random.default_rng(1), []
    steps = (np.arange(20) - np.arange(20)[:, None]) % 20
    for _ in range(200 if cause == "copied" else 20):
        genetic, other, noise = np.where(steps, random.normal(size=(3, 20, 20)), np.nan)
        copied = np.where(np.isin(steps, [1, 2, 5, 7, 11]), genetic + other, np.nan)
        scores = {"genetic": genetic, "copied": copied}[cause] + noise + 0 * copied
        found.append(relations(genetic, [fit_outcome(scores)], QUICK, [copied])[0].p <= 0.05)
    assert least <= np.mean(found) <= most
