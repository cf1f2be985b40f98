"""Which measures go with easier translation? The second question of Ploeger et al."""

from typing import get_args

import pandas as pd

from mtdifficulty.analysis.correlations import NOT_SHOWN, RELATED, TOO_COARSE, TOO_FEW, UNTESTABLE
from mtdifficulty.config.measures import Measure
from mtdifficulty.report.results import Results, records
from mtdifficulty.report.wording import (
    label,
    listed,
    measure_name,
    number,
    p_clause,
)


def answer(results: Results) -> list[str]:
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
                for r in records(rows)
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
    for row in records(gain[gain["measure"] == strongest]):
        said.append(f"For the gain over copying the source, its r is {number(row.r_adjusted)}.")
    return [*said, "This is association among the study's languages, and does not show a cause."]
