"""Are some kinds of sentence harder? The third question of Ploeger et al."""

from typing import Any

import pandas as pd

from mtdifficulty.config.systems import ImportedScores
from mtdifficulty.difficulty.corpora import STUDY_TEST_SET
from mtdifficulty.report.results import Results, records
from mtdifficulty.report.wording import (
    label,
    language_name,
    listed,
    number,
    sentence_digits,
)


def why_no_sentences(results: Results) -> str | None:
    """Why the primary system has no scores for the study's test sentences, if it has none."""
    if results.primary.system in results.study.systems_of(ImportedScores):
        return "imported scores have no sentences"
    if (results.of("intervals")["test_set"] != STUDY_TEST_SET).all():
        return f"{results.primary.system} is scored on corpora of its own, and not on the study's test set"
    return None


def why_no_indicators(results: Results) -> str:
    if why := why_no_sentences(results):
        return why
    if results["sentence_indicators"].empty:
        return "no source language was tagged"
    return "no tagged source has scores for the study's test sentences"


def answer(results: Results) -> list[str]:
    summary = results["indicator_summary"]
    if summary.empty:
        return [f"This study cannot tell: {why_no_indicators(results)}."]
    alpha, several = results.study.analysis.alpha, summary["source"].nunique() > 1

    def name(row: Any) -> str:
        return f"“{label(row.indicator)}”" + (f" in {language_name(row.source)}" if several else "")

    def names(rows: pd.DataFrame) -> str:
        return listed(map(name, records(rows)), most=6)

    said = []
    clear = summary["p_holm"] <= alpha
    for rows, way in (
        (summary[clear & (summary["difference"] < 0)], "lower"),
        (summary[clear & (summary["difference"] > 0)], "higher"),
    ):
        if len(rows):
            digits = sentence_digits(rows["metric"].iloc[0])
            each = listed(
                (f"{name(r)} ({number(r.difference, digits, True)})" for r in records(rows)), most=6
            )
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
