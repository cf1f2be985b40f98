"""The answers to the two questions of Hirak et al., as sentences computed from the tables."""

from typing import Any

import pandas as pd

from mtdifficulty.analysis.cluster_jackknife import LEAST_CLUSTERS
from mtdifficulty.analysis.properties.beams import LOG_PROBABILITY_GAIN, PROBABILITY_GAIN, SCORE, SCORE_GAIN
from mtdifficulty.analysis.properties.regression import leading_p
from mtdifficulty.config.properties import SOURCE
from mtdifficulty.report.property_wording import (
    analysed_systems,
    enough,
    outcome_name,
    outcome_rows,
    outcomes_of,
    property_name,
)
from mtdifficulty.report.results import Results, records
from mtdifficulty.report.wording import count, digits_for, listed, number, p_clause


def findings(results: Results) -> dict[str, list[str]]:
    if results.study.properties is None:
        return {}
    systems = analysed_systems(results)
    scores = [sentence for system in systems for sentence in _regression(results, system, SCORE)]
    beams = [sentence for system in systems for sentence in _beams(results, system)]
    if results["property_regressions"]["targets"].map(enough).any():
        scores.append("These are associations, and their p-values are not corrected for the number of tests.")
    return {
        "Which properties of the target language go with its score?": scores,
        "Does a wider beam help, and which languages gain most?": beams
        or ["This study cannot tell: it has one beam size."],
    }


def _regression(results: Results, system: str, outcome: str) -> list[str]:
    rows = outcome_rows(results, system, outcome, "regressions")
    rows = rows[(rows["term"] != SOURCE) & rows["level"].isna()]
    fitted, alpha = rows.dropna(subset="f"), results.study.analysis.alpha
    about = f"the {outcome_name(results, system, outcome)} of “{system}”"
    if fitted.empty:
        return [f"No property could be tested against {about}; the regression's notes say why."]
    targets = int(fitted["targets"].max())
    absent = ""
    if outcome == SCORE and len(fitted) < len(rows):
        absent = f" The regression could not include {_names(rows.drop(fitted.index))}."
    if not enough(targets):
        return [
            f"For {about} there are too few targets to tell: {targets}, where the test needs "
            f"{LEAST_CLUSTERS}.{absent}"
        ]
    sparse, too_sparse = fitted[fitted["targets"] < targets], fitted[fitted["targets"] < LEAST_CLUSTERS]
    fitted = fitted.drop(too_sparse.index)
    by_target, few_genera = fitted["p_target"] <= alpha, fitted["genera"] < LEAST_CLUSTERS
    held = by_target & (few_genera | (fitted["p_genus"] <= alpha))
    digits = digits_for(fitted["coefficient"].fillna(0))

    def effect(row: Any) -> str:
        p = p_clause(leading_p(row._asdict()))
        size = "" if pd.isna(row.coefficient) else f"{number(row.coefficient, digits, signed=True)}, "
        return f"{property_name(row.term)} ({size}{p})"

    slope = fitted["coefficient"]
    ways = [
        f"{way} {listed(map(effect, part.itertuples()))}"
        for way, which in (("rises with", slope > 0), ("falls with", slope < 0), ("differs by", slope.isna()))
        if len(part := fitted[held & which])
    ]
    said = f"Over {targets} targets, with the other terms held equal, {about} "
    said += f"{', and '.join(ways) or 'goes clearly with no property'}."
    if len(sparse):
        said += _about_sparse_terms(sparse, fitted[held], alpha)
    if len(too_sparse):
        said += f" For {_names(too_sparse)} that is too few to tell, since the test needs {LEAST_CLUSTERS}."
    if len(unchecked := fitted[held & few_genera]):
        said += (
            f" With only {unchecked['genera'].max():.0f} genera, kinship among the targets may account for "
            f"the effect of {_names(unchecked)}."
        )
    if (lone := by_target & ~held & fitted["p_genus"].isna()).any():
        said += f" The evidence for {_names(fitted[lone])} holds by target, and has no test by genus."
    if (kin := by_target & ~held & ~lone).any():
        said += f" With errors clustered by genus, there is no significant effect of {_names(fitted[kin])}."
    if (naive := ~by_target & fitted["p_target"].notna() & (fitted["p"] <= alpha)).any():
        said += f" Only the ordinary test, which is too lenient here, passes {_names(fitted[naive])}."
    if (untested := fitted["p_target"].isna()).any():
        said += f" There is no clustered test of {_names(fitted[untested])}."
    return [said + absent]


def _about_sparse_terms(sparse: pd.DataFrame, claimed: pd.DataFrame, alpha: float) -> str:
    known = listed(f"{property_name(row.term)} for {row.targets:.0f}" for row in records(sparse))
    said = f" A term is tested and held equal only for the targets that have it: {known}."
    reversed_sign = claimed["coefficient"] * claimed["coefficient_complete"] < 0
    confirmed = (claimed["p_complete"] <= alpha) & claimed["targets_complete"].map(enough) & ~reversed_sign
    if not confirmed.all():
        said += (
            f" The targets that have every term do not confirm the effect of {_names(claimed[~confirmed])}, "
            "so a term that the others lack may account for it."
        )
    return said


def _names(rows: pd.DataFrame) -> str:
    return listed(map(property_name, rows["term"]))


def _beams(results: Results, system: str) -> list[str]:
    outcomes = outcomes_of(results, system)
    if SCORE_GAIN not in outcomes:
        return []
    gains = outcome_rows(results, system, SCORE_GAIN)["value"]
    best = results["best_beams"].loc[lambda t: (t["system"] == system) & t["source"].isna(), "best_beam"]
    winners = listed(
        f"{beam} for {count(n, 'target')}" for beam, n in best.value_counts().sort_index().items()
    )
    said = [
        f"The mean {outcome_name(results, system, SCORE_GAIN)} of “{system}” is "
        f"{number(gains.mean(), signed=True)}, and is positive in {(gains > 0).sum()} of "
        f"{count(len(gains), 'direction')}."
    ]
    if winners:
        said[0] += f" The best beam, noise included, is {winners}."
    said += _regression(
        results, system, LOG_PROBABILITY_GAIN if LOG_PROBABILITY_GAIN in outcomes else SCORE_GAIN
    )
    if lost := (outcome_rows(results, system, PROBABILITY_GAIN)["value"] <= 0).sum():
        said.append(
            f"In {count(lost, 'direction')} of “{system}”, the wider beam does not raise the mean "
            "probability."
        )
    return said
