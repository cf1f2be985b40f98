import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats.anova import anova_lm

import fake_pretrained as fake
from mtdifficulty import UserError
from mtdifficulty.analysis.cluster_jackknife import cluster_jackknife
from mtdifficulty.analysis.properties import beams
from mtdifficulty.analysis.properties.correlations import spearman
from mtdifficulty.analysis.properties.regression import on_complete_cases, regress, usable_terms
from mtdifficulty.config.properties import PropertyAnalysis
from null_regressions import SCENARIOS, rejection_rates

TERMS = ["source", "size", "same", "distance"]


@pytest.fixture
def data():
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        [(s, t) for s in ("it", "en", "tr") for t in range(24)], columns=["source", "target"]
    )
    table = table.assign(genus=table["target"] // 3, size=random.normal(20, 3, 24)[table["target"]])
    table = table.assign(same=random.integers(0, 2, 72).astype(float), distance=random.random(72))
    return table.assign(value=table["size"] + 2 * table["same"] + random.normal(0, 2, 72))


def test_the_regression_equals_statsmodels(data):
    ours = pd.DataFrame(regress(data, TERMS, "en"))
    terms = ours[ours["level"].isna()]
    parts = ["C(source, Treatment('en'))", "standardize(size)", "same", "standardize(distance)"]
    fits = [smf.ols(" + ".join(["value ~ 1", *parts[:n]]), data).fit() for n in range(5)]
    whole = fits[-1]
    assert ours["coefficient"].to_numpy() == pytest.approx([whole.params[1:3].mean(), *whole.params[1:]])
    assert ours["se"][1:].to_numpy() == pytest.approx(whole.bse[1:].to_numpy())
    assert terms[["f", "p"]].to_numpy() == pytest.approx(
        anova_lm(whole, typ=2).loc[parts, ["F", "PR(>F)"]].to_numpy()
    )
    assert terms["lr"].to_numpy() == pytest.approx(2 * np.diff([fit.llf for fit in fits]))
    assert list(terms["adjusted_r2"]) == pytest.approx([fit.rsquared_adj for fit in fits[1:]])
    x, y = whole.model.exog, whole.model.endog
    for cluster, g in ("target", 24), ("genus", 8):
        shifts = [
            np.linalg.lstsq(x[data[cluster] != c], y[data[cluster] != c])[0] - whole.params for c in range(g)
        ]
        errors = np.sqrt((g - 1) / g * np.square(shifts).sum(axis=0))[1:]
        assert ours[f"se_{cluster}"][1:].to_numpy() == pytest.approx(errors)
        assert ours[f"p_{cluster}"][1:].to_numpy() == pytest.approx(
            2 * stats.t.sf(abs(whole.params[1:] / errors), g - 1)
        )


def test_a_sparse_term_is_fitted_on_its_own_rows_and_leaves_the_others_theirs(data):
    data = data.assign(sparse=(data["distance"] + data["size"] / 3).where(data["target"] < 10))
    ours = pd.DataFrame(regress(data, ["size", "sparse"], None)).set_index("term")
    assert ours[["n", "targets"]].to_numpy().tolist() == [[72, 24], [30, 10]]
    everywhere = smf.ols("value ~ standardize(size) + sparse.isna() + sparse.fillna(0)", data).fit()
    where_known = smf.ols("value ~ size + standardize(sparse)", data.dropna()).fit()
    for term, fit in ("size", everywhere), ("sparse", where_known):
        name = f"standardize({term})"
        assert list(ours.loc[term, ["coefficient", "p"]]) == pytest.approx(
            [fit.params[name], fit.pvalues[name]]
        )


def test_complete_cases_expose_an_effect_that_belongs_to_a_sparse_term(data):
    random = np.random.default_rng(1)
    data = data.assign(proxy=data["size"] + random.normal(0, 2, 24)[data["target"]])
    assert on_complete_cases(data, ["proxy", "size"]) == {}
    data["size"] = data["size"].where(data["target"] < 10)
    assert regress(data, ["proxy", "size"], None)[0]["p_target"] < 0.05
    check = on_complete_cases(data, ["proxy", "size"])["proxy"]
    assert check["targets_complete"] == 10
    assert check["p_complete"] > 0.05


def test_categories_are_tested_together_whatever_their_names(data):
    data = data.assign(order=np.array(["SOV", "SVO", "VSO", "SVO"])[data["target"] % 4])
    term, *levels = regress(data, ["order", "size"], None)[:3]
    fit = smf.ols("value ~ C(order, Treatment('SVO')) + size", data).fit()
    assert (term["reference"], term["df"], "coefficient" in term) == ("SVO", 2, False)
    assert term["p"] == pytest.approx(anova_lm(fit, typ=2)["PR(>F)"].iloc[0])
    assert {row["level"]: row["coefficient"] for row in levels} == pytest.approx(
        dict(zip(["SOV", "VSO"], fit.params[1:3], strict=True))
    )
    renamed = regress(data.replace({"order": {"SOV": "Z"}}), ["order", "size"], None)[0]
    assert renamed["p_genus"] == pytest.approx(term["p_genus"])


def test_clusters_of_one_row_give_hc3(data):
    fit = smf.ols("value ~ size + same", data).fit(cov_type="HC3")
    found = cluster_jackknife(fit.model.exog, fit.model.endog, data.index)
    assert found.covariance == pytest.approx(fit.cov_params().to_numpy() * 71 / 72)


def test_a_term_that_rests_on_one_genus_gets_no_p_by_genus(data):
    rows = regress(data.assign(same=(data["genus"] == 0) * 1.0), ["size", "same"], None)
    assert [np.isnan(row["p_genus"]) for row in rows] == [False, True]
    assert rows[1]["note"].startswith("no p by genus")
    assert 0 < rows[1]["p_target"] < 1


def test_terms_that_cannot_be_fitted_get_a_message(data):
    data = data.assign(
        twice=2 * data["size"] + 1, flat=0.3, absent=np.nan, rare=data["size"].where(data["target"] < 2)
    )
    kept, left_out = usable_terms(data, ["rare", "size", "twice", "flat", "absent", "same"])
    assert kept == ["size", "same"]
    assert left_out == {
        "rare": "under 3 targets have it",
        "absent": "no direction has a value",
        "twice": "it is collinear with the terms before it",
        "flat": "it is constant: the same in every direction",
    }
    assert "the outcome is the same" in regress(data.assign(value=0.0), kept, None)[0]["note"]


def test_spearman_equals_scipy_on_the_targets_that_have_the_property(data):
    rows = data.query("source == 'en'").assign(size=lambda t: t["size"].round().where(t["target"] > 4))
    found, peer = (
        spearman({c: rows[c].to_numpy() for c in rows}, "size"),
        stats.spearmanr(rows["size"], rows["value"], nan_policy="omit"),
    )
    assert (found["n"], found["rho"], found["p"]) == pytest.approx((19, peer.statistic, peer.pvalue))


def test_the_clustered_tests_hold_their_level_where_the_ordinary_one_does_not():
    by_target, by_genus = (rejection_rates(*SCENARIOS[name], 300) for name in ("targets", "genera"))
    assert by_target["ordinary"] > 0.2
    assert 0.02 < by_target["by target"] < 0.08
    assert by_genus["by target"] > 0.15
    assert 0.02 < by_genus["by genus"] < 0.1


def test_gains_pair_the_seeds_and_a_tie_goes_to_the_narrower_beam():
    values = {(1, 1): 10, (1, 3): 14, (1, 7): 14, (2, 1): 20, (2, 3): 22, (2, 7): 22, (3, 1): 15}
    scores = pd.DataFrame([(*key, value) for key, value in values.items()], columns=["seed", "beam", "value"])
    scores = scores.assign(system="s", source="en", target="fi", metric="chrf++")
    found = beams.outcomes(scores, "chrf++", PropertyAnalysis(), None)
    assert found[["outcome", "beam", "value"]].to_numpy().tolist() == [["score", 7, 18], ["score_gain", 7, 3]]
    assert list(beams.best_beams(scores, "chrf++")["best_beam"]) == [3, 3]
    with pytest.raises(UserError, match="at beam 5"):
        beams.outcomes(scores, "chrf++", PropertyAnalysis(beams={"s": 5}), None)
    with pytest.raises(UserError, match="higher is better"):
        beams.choose_metric(scores.assign(metric="ter"), None, "ter", {})
    with pytest.raises(UserError, match=r"analysis\.easier"):
        beams.choose_metric(scores.assign(metric="mqm"), None, "mqm", {})
    assert beams.choose_metric(scores.assign(metric="mqm"), None, "mqm", {"mqm": "higher"}) == "mqm"
    assert beams.choose_metric(scores.query("beam == 1").assign(metric="ter"), None, "ter", {}) == "ter"


def test_planted_effects_are_recovered(planted):
    rows = planted[0]["property_regressions"].fillna({"level": ""})
    fitted = rows.set_index(["system", "outcome", "term", "level"]).sort_index()
    table = fake.property_table(fake.LANGUAGES).dropna()
    finality, size = table["head_finality"].std(ddof=0), np.log(table["glotcc_size"]).std(ddof=0)
    for key, truth in {
        ("wide", "score", "head_finality", ""): fake.FINALITY_SLOPE * finality,
        ("wide", "score", "log_glotcc_size", ""): fake.LOG_SIZE_SLOPE * size,
        ("wide", "score", "source", "tr"): -4,
        ("narrow", "score", "covered", ""): fake.COVERED_BONUS,
        ("wide", "log_probability_gain", "head_finality", ""): fake.FINALITY_ON_LOG_PROBABILITY_GAIN
        * finality,
    }.items():
        assert fitted.loc[key, "coefficient"] == pytest.approx(truth, rel=0.25), key
        assert fitted.loc[key, "p_genus"] < 0.001
    assert fitted.loc[("wide", "score", "mattr", ""), "p_target"] > 0.05
    assert "covered" not in set(rows.query("system == 'wide'")["term"])
    scored = planted[0]["property_outcomes"].query("outcome == 'score'")
    assert scored.groupby("system")["beam"].max().to_dict() == {"wide": 5, "narrow": 7}


def test_every_direction_is_accounted_for(planted):
    results = planted[0]
    coverage = results["property_coverage"].query("outcome == 'probability_gain'")
    coverage = coverage.set_index(["system", "analysis", "target"]).sort_index()
    assert tuple(coverage.loc["wide", "term:head_finality", "wo"])[1:] == (
        0,
        3,
        "no head_finality (the table lacks it; there is no treebank)",
    )
    assert tuple(coverage.loc["wide", "regression", "it"])[1:] == (1, 1, "the gain is not positive")
    assert coverage.loc[("wide", "mattr", "it"), "used"] == 2
    assert coverage.loc[("narrow", "regression", "sw"), "reason"] == "the system has no such score"
    fitted = results["property_regressions"].query("system == 'wide' and outcome == 'probability_gain'")
    sparse = fitted["term"] == "head_finality"
    assert set(fitted["n"][~sparse]) == {coverage.loc["wide", "regression"]["used"].sum()} == {87 - 1}
    assert set(fitted["n"][sparse]) == {coverage.loc["wide", "term:head_finality"]["used"].sum()} == {87 - 4}
    lost = results["property_outcomes"].query("system == 'wide' and note.notna()")
    assert lost[["source", "target", "value"]].to_numpy().tolist() == [["en", "it", pytest.approx(-1e-4)]]
