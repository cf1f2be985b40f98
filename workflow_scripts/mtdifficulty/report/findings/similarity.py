"""Which measures go with easier translation? The second question of Ploeger et al."""

from typing import Any

import numpy as np
import pandas as pd

from mtdifficulty import measures
from mtdifficulty.analysis.similarity.dependence import PAIR_SEPARATOR
from mtdifficulty.analysis.similarity.robustness import COPY_HELD_FIXED
from mtdifficulty.analysis.similarity.verdicts import (
    LEAST_FAMILIES,
    NOT_SHOWN,
    RELATED,
    TOO_COARSE,
    TOO_FEW,
    TOO_FEW_FAMILIES,
    UNTESTABLE,
)
from mtdifficulty.metrics import is_ranked
from mtdifficulty.report.results import Results, records
from mtdifficulty.report.wording import (
    count,
    digits_for,
    label,
    language_name,
    listed,
    measure_name,
    number,
    p_clause,
    pair_title,
    percent,
)

_MOST_NAMED = 4


def answer(results: Results) -> list[str]:
    family = results.tests().query("role == 'primary'")
    if family.empty:
        return ["This study has no measure of similarity."]
    family = family.sort_values("r_adjusted", key=abs, ascending=False)
    by_verdict = dict(list(family.groupby("verdict")))
    said = []
    if (related := by_verdict.get(RELATED)) is not None:
        said += _among_these_languages(results, related, family["p_holm"].count())
        said += [
            *_across_families(related),
            *_together(results, related),
            *_beside_copying(results, related),
            *_beside_xmi(results, related),
        ]
        said.append("These are associations, and do not show a cause.")
    if NOT_SHOWN in by_verdict:
        lead = (
            "There is" if said or results.pivot else "With each language's own difficulty removed, there is"
        )
        names = (_with_intervals if results.pivot else _names)(by_verdict[NOT_SHOWN])
        said.append(f"{lead} no clear evidence for {names}. That does not show that there is no relation.")
        tests = by_verdict[NOT_SHOWN][["p_adjusted", "p_without_outliers"]].max(axis=1)
        if len(near := by_verdict[NOT_SHOWN][tests <= results.study.analysis.alpha]):
            said.append(f"Of those, {_names(near)} would pass without the correction for several measures.")
    said += [
        *_only_with_outliers(family),
        *_dependence(family.dropna(subset="depends_on"), "language" if results.pivot else "language or pair"),
    ]
    for verdict, remedy in (TOO_FEW, ""), (TOO_COARSE, "; raise analysis.permutations"):
        if verdict in by_verdict:
            about = (
                "" if set(by_verdict) <= {verdict, UNTESTABLE} else f" about {_names(by_verdict[verdict])}"
            )
            said.append(
                f"There are {verdict}{about}: not even a perfect relation could pass the test{remedy}."
            )
    for note, rows in by_verdict.get(UNTESTABLE, family[:0]).groupby("note", sort=False):
        which = "any measure" if len(rows) == len(family) else _names(rows)
        said.append(f"No test is possible for {which}: {note}.")
    return [*about_pivot(results), *said]


def about_pivot(results: Results) -> list[str]:
    if not results.pivot:
        return []
    test = results.tests().dropna(subset="across").sort_values("n").iloc[-1]
    name, scores = language_name(results.pivot), results.of("intervals")
    own_side, other_side = ("target", "source") if test["across"] == "sources" else ("source", "target")
    said = [
        f"{name} is in {'every' if scores.isin([results.pivot]).any(axis=1).all() else 'nearly every'} "
        f"direction, so the test is across {test['n']:.0f} {test['across']}, with errors clustered by genus "
        f"({test['genera']:.0f} genera).",
        f"It cannot tell similarity to {name} from whatever else makes a language hard, such as the amount "
        "of its training data.",
    ]
    if unused := int((scores[own_side] != results.pivot).sum()):
        said[0] += f" It leaves out {count(unused, 'direction')} whose {own_side} is not {name}."
    if other_side == "target" and results.primary.metric != "xmi":
        said.append("Scores into different targets also differ with the target's script and word length.")
    return said


def _together(results: Results, related: pd.DataFrame) -> list[str]:
    rows = results["regression"].dropna(subset="p_holm").sort_values("added_r2", ascending=False)
    alpha = results.study.analysis.alpha
    if results.pivot or len(rows) < 2 or rows["smallest_p"].max() * len(rows) > alpha:
        return []
    whole = (
        f"Together, {listed(map(measure_name, rows['measure']), 99)} fit "
        f"{percent(rows['partial_r2'].iloc[0])} of the variation that remains without each language's own "
        "difficulty; some of that fit is chance."
    )
    # A measure that passes only beside others, or with the opposite sign, is left to the table.
    signs = rows["measure"].map(np.sign(related.set_index("measure")["slope"]))
    clear = rows[(rows["p_holm"] <= alpha) & (np.sign(rows["coefficient"]) == signs)]
    if clear.empty:
        return [whole, "With the others held fixed, none of the related measures clearly keeps its relation."]
    parts = (
        f"{measure_name(row.measure)} (it adds {percent(row.added_r2, 1)} of that variation; "
        f"{p_clause(row.p_holm)})"
        for row in records(clear)
    )
    return [whole, f"With the others held fixed, the relation remains for {listed(parts, 99)}."]


def _names(rows: pd.DataFrame) -> str:
    return listed(map(measure_name, rows["measure"]))


def _with_intervals(rows: pd.DataFrame) -> str:
    """A measure that few genera carry has a wide interval, and then its test says very little."""
    digits = max(digits_for(rows["slope_high"]) - 1, 1)
    return listed(
        f"{measure_name(row.measure)} (its slope may be from {number(row.slope_low, digits)} to "
        f"{number(row.slope_high, digits)})"
        for row in records(rows)
    )


def _among_these_languages(results: Results, related: pd.DataFrame, tested: int) -> list[str]:
    metric = results.primary.metric
    rising = related["r_adjusted"] > 0
    ways = {"higher": ("better", "worse"), "lower": ("worse (higher)", "better (lower)")}
    up, down = ways.get(results.easier(metric) or "", ("higher", "lower"))
    if is_ranked(metric):
        up, down = "more", "fewer"
    # A user's own measure may as well be a distance.
    ours = related["measure"].isin(measures.SELECTABLE)
    digits = max(digits_for(related["slope"]) - 1, 1)

    def size(row: Any) -> str:
        slope = number(row.slope, digits, signed=True)
        if pd.notna(row.slope_low):
            slope += f", from {number(row.slope_low, digits)} to {number(row.slope_high, digits)}"
        return f"{measure_name(row.measure)} ({slope}; r = {number(row.r_adjusted)}, {p_clause(row.p_holm)})"

    said = [
        f"Among these languages, {pairs} have {way} {label(metric)}. That holds for "
        f"{listed(map(size, records(rows)))}."
        for rows, pairs, way in (
            (related[ours & rising], "more similar pairs", up),
            (related[ours & ~rising], "more similar pairs", down),
            (related[~ours & rising], "pairs with a higher value", up),
            (related[~ours & ~rising], "pairs with a higher value", down),
        )
        if len(rows)
    ]
    unit = "ranks" if related["method"].iloc[0] == "spearman" else "points"
    method = [] if results.pivot else ["Each language's own difficulty is removed first"]
    if tested > 1:
        method.append(f"{'p is' if method else 'The p-values are'} corrected for {tested} measures")
    return [
        *said,
        f"The first figure is {unit} of {label(metric)} per standard deviation of the measure, with its "
        f"{results.confidence} interval." + (f" {', and '.join(method)}." if method else ""),
    ]


def _across_families(related: pd.DataFrame) -> list[str]:
    said = []
    by_verdict = dict(list(related.groupby("across_families")))
    if (rows := by_verdict.get(RELATED)) is not None:
        said.append(f"Across families, the relation holds too for {_names(rows)} ({_families(rows)}).")
    if (rows := by_verdict.get(NOT_SHOWN)) is not None:
        said.append(
            f"Across families, there is no clear evidence for {_names(rows)} ({_families(rows)}): the "
            "relation may be particular to a few families or branches."
        )
    if (rows := by_verdict.get(TOO_FEW_FAMILIES)) is not None:
        about = f" about {_names(rows)}" if said else ""
        why = f"the test needs {LEAST_FAMILIES}"
        if rows["families"].max() >= LEAST_FAMILIES:
            why += ", and a measure that still varies without any one of them"
        said.append(f"Across families, there are too few to tell{about} ({_families(rows)}; {why}).")
    return said


def _families(rows: pd.DataFrame) -> str:
    counts = sorted({int(rows["families"].min()), int(rows["families"].max())})
    return "1 family" if counts == [1] else f"{' to '.join(map(str, counts))} families"


def _agreeing(results: Results, related: pd.DataFrame, other: pd.DataFrame, sign: int) -> list[pd.DataFrame]:
    """The rows of `other` that pass their own test with the sign of `related`, and those that do not."""
    rows = related[["measure", "r_adjusted"]].merge(other.dropna(subset="p_adjusted"), on="measure")
    rows = rows[~(rows["smallest_p"] > results.study.analysis.alpha)]  # a test that cannot pass says nothing
    same = np.sign(rows["r_adjusted_x"]) * sign == np.sign(rows["r_adjusted_y"])
    agrees = same & (rows[["p_adjusted", "p_without_outliers"]].max(axis=1) <= results.study.analysis.alpha)
    rows = rows.assign(r_adjusted=rows["r_adjusted_y"])
    return [rows[agrees], rows[~agrees]]


def _with_r(rows: pd.DataFrame) -> str:
    return listed(f"{measure_name(row.measure)} (r = {number(row.r_adjusted)})" for row in records(rows))


def _beside_copying(results: Results, related: pd.DataFrame) -> list[str]:
    remains, goes = _agreeing(
        results, related, results.where("copy_correlations", outcome=COPY_HELD_FIXED), 1
    )
    parts = [f"the relation remains for {_with_r(remains)}"] if len(remains) else []
    if len(goes):
        parts.append(f"there is no clear evidence for {_with_r(goes)}, so shared spelling may account for it")
    return [f"With the score of copying the source held fixed, {'; '.join(parts)}."] if parts else []


def _beside_xmi(results: Results, related: pd.DataFrame) -> list[str]:
    easier = results.easier(results.primary.metric)
    if results.primary.metric == "xmi" or not easier:
        return []
    agrees, rest = _agreeing(results, related, results.tests("xmi"), 1 if easier == "higher" else -1)
    parts = [f"agrees for {_with_r(agrees)}"] if len(agrees) else []
    if len(rest):
        parts.append(f"does not confirm {_with_r(rest)}")
    return [f"XMI, which does not depend on decoding, {', and '.join(parts)}."] if parts else []


def _only_with_outliers(family: pd.DataFrame) -> list[str]:
    said = []
    for names, rows in family[family["only_with_outliers"].eq(True)].groupby("outliers", sort=False):
        pairs = [_pair(name) for name in str(names).split()]
        said.append(
            f"The evidence for {_names(rows)} depends on the outlying {'pairs' if pairs[1:] else 'pair'} "
            f"{listed(pairs, _MOST_NAMED)}, so no relation is claimed."
        )
    return said


def _dependence(family: pd.DataFrame, unit: str) -> list[str]:
    def named(rows: pd.DataFrame) -> str:
        return listed(f"{measure_name(row.measure)} ({_left_out(row.depends_on)})" for row in records(rows))

    related, said = family["verdict"] == RELATED, []
    if related.any():
        said.append(f"Leaving out one {unit} would make the test fail for {named(family[related])}.")
    if not related.all():
        said.append(
            f"Leaving out one {unit} would make the test pass for {named(family[~related])}. "
            "That shows how unstable these verdicts are, and is no evidence of a relation."
        )
    return said


def _left_out(depends_on: str) -> str:
    names = depends_on.split()
    parts = [language_name(name) for name in names if PAIR_SEPARATOR not in name]
    if len(parts) > _MOST_NAMED + 1:
        parts[_MOST_NAMED:] = [f"one of {len(parts) - _MOST_NAMED} other languages"]
    *others, last = [*parts, *(_pair(name) for name in names if PAIR_SEPARATOR in name)]
    return f"{', '.join(others)} or {last}" if others else last


def _pair(name: str) -> str:
    return pair_title(name.split(PAIR_SEPARATOR))
