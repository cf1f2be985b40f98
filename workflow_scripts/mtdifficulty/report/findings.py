"""The opening answers, as sentences computed from the tables. Ploeger et al.'s are written here."""

from typing import Any, get_args

import numpy as np
import pandas as pd

from mtdifficulty import languages
from mtdifficulty.analysis.correlations import NOT_SHOWN, RELATED, TOO_COARSE, TOO_FEW, UNTESTABLE
from mtdifficulty.config.measures import Measure, Metric
from mtdifficulty.report.property_findings import property_findings
from mtdifficulty.report.results import Results
from mtdifficulty.report.sections import finetuning
from mtdifficulty.report.sections.indicators import why_no_indicators
from mtdifficulty.report.wording import (
    about_easy_end,
    count,
    digits_for,
    label,
    language_name,
    listed,
    measure_name,
    number,
    p_clause,
    sentence_digits,
)


def findings(results: Results) -> dict[str, list[str]]:
    answers = finetuning.findings(results) | property_findings(results)
    if len(results.study.systems_of("finetuned")) == len(results.study.systems):
        return answers
    return answers | {
        "Do directions differ in difficulty?": [
            *_differences(results),
            *_easy_end(results),
            *_easiest(results),
            *_copying(results),
        ],
        "Which measures of similarity go with easier translation?": _measures(results),
        "Are some kinds of sentence harder, and does that depend on the pair?": _indicators(results),
    }


def as_text(answers: dict[str, list[str]]) -> str:
    return "\n".join(
        "".join([f"{question}\n", *(f"  {s}\n" for s in said)]) for question, said in answers.items()
    )


def _differences(results: Results) -> list[str]:
    scores, metric = results.of("intervals"), results.primary.metric
    if never := np.isinf(scores["value"]).sum():
        return [f"Of {count(len(scores), 'direction')}, {never} never reached the BLEU threshold."]
    gaps = _gaps_within_targets(scores)
    if gaps.empty:
        return [
            "This study cannot tell: each target has one source, and scores into different targets do not "
            "compare."
        ]
    digits = digits_for(scores["value"])
    sentence = (
        f"Into the same target, the easiest and the hardest source are {number(gaps.median(), digits)} "
        f"{label(metric)} apart"
    )
    if len(gaps) > 1:
        sentence += (
            f" (the median of {len(gaps)} targets, from {number(gaps.min(), digits)} to "
            f"{number(gaps.max(), digits)})"
        )
    english = [code for code in results.study.languages if languages.lookup(code).iso3 == "eng"]
    beyond = scores[~scores["source"].isin(english) & ~scores["target"].isin(english)]
    if len(beyond) < len(scores) and not (other_gaps := _gaps_within_targets(beyond)).empty:
        sentence += f"; without English on either side, {number(other_gaps.median(), digits)}"
    return [f"{sentence}."]


def _gaps_within_targets(scores: pd.DataFrame) -> pd.Series:
    values = scores.groupby("target")["value"]
    return (values.max() - values.min())[values.size() > 1]


def _easy_end(results: Results) -> list[str]:
    metric = results.primary.metric
    return [] if metric in get_args(Metric) else [about_easy_end(metric, results.easier(metric))]


def _easiest(results: Results) -> list[str]:
    (end, easiest), _ = results.extremes(results.primary.metric).items()
    best = results.of("extreme_sources").loc[lambda t: t["end"] == end]
    if best.empty:
        return []
    if best["over"].isna().all():
        return [f"These scores have no intervals, so no source is marked as the {easiest}."]
    noise = f"the noise of {max(best['over'].dropna(), key=len)}"
    clear = best[best["clear"]]
    clear = clear.sort_values("target", key=lambda codes: codes.map(results.study.languages.index))
    winners = sorted(clear.groupby("source", sort=False)["target"], key=lambda group: -len(group[1]))
    pairs = "; ".join(
        f"{language_name(str(s))} into {listed(map(language_name, t), 6) if len(clear) <= 20 else len(t)}"
        for s, t in winners[:8]
    )
    pairs += "; and others" * (len(winners) > 8)
    said = [f"For no target is one source the {easiest} beyond {noise}."]
    if len(clear):
        said = [
            f"For {len(clear)} of {count(len(best), 'target')}, one source is the {easiest} beyond {noise}: "
            f"{pairs}."
        ]
    trained = [*results.study.systems_of("scratch"), *results.study.systems_of("finetuned")]
    if "seeds" not in noise and results.primary.system in trained:
        said.append("There is one seed, so the noise of training is not counted.")
    return said


def _copying(results: Results) -> list[str]:
    gains, scores = results.of("gains"), results.of("intervals")
    if gains.empty:
        return []
    gain, digits = gains["value"].mean(), digits_for(scores["value"])
    mean = scores.merge(gains[["source", "target"]])["value"].mean()
    sentence = (
        f"Mean {label(results.primary.metric)} is {number(mean, digits)}, which is "
        f"{number(abs(gain), digits)} {'above' if gain > 0 else 'below'} copying the source"
    )
    weak = gain <= 0
    if gains["low"].notna().all():
        weak |= (gains["low"] > 0).mean() < 0.5
        sentence += (
            f"; the system clearly beats copying in {(gains['low'] > 0).sum()} of "
            f"{count(len(gains), 'direction')}"
        )
    warning = "A system that is not clearly better than copying says little about translation difficulty."
    return [f"{sentence}.", *([warning] if weak else [])]


def _measures(results: Results) -> list[str]:
    family = results.of("correlations").query("role == 'primary'")
    if family.empty:
        return ["This study has no measure of similarity."]
    family = family.sort_values("r_adjusted", key=abs, ascending=False)
    by_verdict = dict(list(family.groupby("verdict")))
    said = []
    if RELATED in by_verdict:
        said += _related(results, by_verdict[RELATED], family["p_holm"].count())
    if NOT_SHOWN in by_verdict:
        lead = "There is" if said else "With source and target effects removed, there is"
        names = listed(map(measure_name, by_verdict[NOT_SHOWN]["measure"]))
        said.append(f"{lead} no clear evidence for {names}. That does not show that there is no relation.")
        if len(near := by_verdict[NOT_SHOWN].loc[lambda t: t["p_adjusted"] <= results.study.analysis.alpha]):
            said.append(
                f"Of those, {listed(map(measure_name, near['measure']))} would pass without the correction."
            )
    for verdict, remedy in (TOO_FEW, ""), (TOO_COARSE, "; raise analysis.permutations"):
        if verdict in by_verdict:
            measures = by_verdict[verdict]["measure"]
            about = (
                ""
                if set(by_verdict) <= {verdict, UNTESTABLE}
                else f" about {listed(map(measure_name, measures))}"
            )
            said.append(
                f"There are {verdict}{about}: not even a perfect relation could pass the test{remedy}."
            )
    for note, rows in by_verdict.get(UNTESTABLE, family[:0]).groupby("note", sort=False):
        which = "any measure" if len(rows) == len(family) else listed(map(measure_name, rows["measure"]))
        said.append(f"No test is possible for {which}: {note}.")
    return said


def _related(results: Results, related: pd.DataFrame, tested: int) -> list[str]:
    metric = results.primary.metric
    rising = related["r_adjusted"] > 0
    ways = {"higher": ("better", "worse"), "lower": ("worse", "better"), None: ("higher", "lower")}
    up, down = ways[results.easier(metric)]
    # A user's own measure may as well be a distance.
    ours = related["measure"].isin(get_args(Measure))
    correction = f", and correcting for {tested} measures" if tested > 1 else ""
    said: list[str] = []
    for rows, pairs, way in (
        (related[ours & rising], "more similar pairs", up),
        (related[ours & ~rising], "more similar pairs", down),
        (related[~ours & rising], "pairs with a higher value", up),
        (related[~ours & ~rising], "pairs with a higher value", down),
    ):
        if len(rows):
            each = (
                f"{measure_name(r.measure)} (r = {number(r.r_adjusted)}, {p_clause(r.p_holm)})"
                for r in _rows(rows)
            )
            lead = (
                pairs.capitalize() if said else f"With source and target effects removed{correction}, {pairs}"
            )
            said.append(f"{lead} have {way} {label(metric)}. That holds for {listed(each)}.")
    strongest = related["measure"].iloc[0]
    without = results["leave_one_out"].loc[lambda t: t["measure"] == strongest, "r_adjusted"].dropna()
    if len(without):
        span = f"{number(without.min())} to {number(without.max())}"
        said.append(f"Leaving out any one language, the r of {measure_name(strongest)} runs from {span}.")
    gain = results["copy_correlations"].query("outcome == 'gain'").dropna(subset="r_adjusted")
    for row in _rows(gain[gain["measure"] == strongest]):
        said.append(f"For the gain over copying the source, its r is {number(row.r_adjusted)}.")
    return [*said, "This is association among the study's languages, and does not show a cause."]


def _indicators(results: Results) -> list[str]:
    summary = results["indicator_summary"]
    if summary.empty:
        return [f"This study cannot tell: {why_no_indicators(results)}."]
    alpha, several = results.study.analysis.alpha, summary["source"].nunique() > 1

    def name(row: Any) -> str:
        return f"“{label(row.indicator)}”" + (f" in {language_name(row.source)}" if several else "")

    def names(rows: pd.DataFrame) -> str:
        return listed(map(name, _rows(rows)), most=6)

    said = []
    clear = summary["p_holm"] <= alpha
    for rows, way in (
        (summary[clear & (summary["difference"] < 0)], "lower"),
        (summary[clear & (summary["difference"] > 0)], "higher"),
    ):
        if len(rows):
            digits = sentence_digits(rows["metric"].iloc[0])
            each = listed((f"{name(r)} ({number(r.difference, digits, True)})" for r in _rows(rows)), most=6)
            whose = "Sentences" if several else f"{language_name(rows['source'].iloc[0])} sentences"
            said.append(f"{whose} marked {each} have a {way} {label(rows['metric'].iloc[0])} than the rest.")
    if (unclear := summary["p_holm"] > alpha).any():
        said.append(f"There is no clear difference for {names(summary[unclear])}.")
    if (varying := summary["p_varies_holm"] <= alpha).any():
        said.append(f"The difference depends on the target for {names(summary[varying])}.")
    elif summary["p_varies_holm"].notna().any():
        said.append("For no indicator is there clear evidence that the difference depends on the target.")
    unknown = summary["sentences"] + summary["others"] == 0
    if unknown.any():
        said.append(f"The tags do not show {names(summary[unknown])}.")
    if (few := summary["p_holm"].isna() & ~unknown).any():
        said.append(f"There are too few sentences to tell about {names(summary[few])}.")
    return said


def _rows(table: pd.DataFrame) -> list[Any]:
    return list(table.itertuples())
