"""Which properties of a target go with its scores and gains (Hirak et al.)."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from mtdifficulty.analysis.cluster_jackknife import LEAST_CLUSTERS
from mtdifficulty.analysis.outcomes import DIRECTION
from mtdifficulty.analysis.properties.beams import LOG_PROBABILITY_GAIN, PROBABILITY_GAIN, SCORE, SCORE_GAIN
from mtdifficulty.analysis.properties.joining import spread
from mtdifficulty.config.properties import DISTANCES, SOURCE
from mtdifficulty.report.blocks import Block, Cell, Folded, Gap, Heading, Plot, Row, Section, Table
from mtdifficulty.report.cells import figure, noted, p_cell
from mtdifficulty.report.plots import properties as plots
from mtdifficulty.report.property_wording import (
    analysed_systems,
    outcome_name,
    outcome_rows,
    outcomes_of,
    property_name,
    reference,
    stars,
)
from mtdifficulty.report.results import Results, records
from mtdifficulty.report.wording import digits_for, file_name, hirak, label, language_name, title

_MOST_SOURCES_DRAWN = 8
_IN_THE_PAPER = {
    SCORE: "Tables 1 and 3",
    SCORE_GAIN: "Tables 2, 5 and 6",
    PROBABILITY_GAIN: "Tables 2, 3 and 5",
}


def section(results: Results) -> Section | None:
    if results.study.properties is None:
        return None
    blocks: list[Block] = [
        "All directions into a target share its properties, and related targets are alike. So the main "
        "p-values come from a jackknife that leaves out one target, or one genus, at a time; the ordinary "
        "p treats the directions as independent and can be far too small. Stars mark 0.05, 0.01 and 0.001, "
        f"and need {LEAST_CLUSTERS} targets or genera. No p is corrected for the number of tests.",
        "This compares scores across targets. The same score does not mean the same quality in two "
        "languages, so a property may go with how the metric behaves as well as with difficulty.",
    ]
    systems = analysed_systems(results)
    for system in systems:
        if len(systems) > 1:
            blocks.append(Heading(f"System “{system}”"))
        for outcome in outcomes_of(results, system):
            regression = _regression(results, system, outcome)
            leads = outcome in (SCORE, LOG_PROBABILITY_GAIN)
            name = f"Regression of the {outcome_name(results, system, outcome, beams=False)}"
            blocks += regression if leads else [Folded(name, regression)]
        blocks += [*_correlations(results, system, system == systems[0]), *_scatter(results, system)]
    return Section("Properties of the target language", blocks)


def _starred(p: float, clusters: Any) -> Cell:
    cell = p_cell(p)
    return replace(cell, text=cell.text + stars(p, clusters), bold=bool(stars(p, clusters)))


def _regression(results: Results, system: str, outcome: str) -> list[Block]:
    rows = outcome_rows(results, system, outcome, "regressions")
    name = outcome_name(results, system, outcome)
    if outcome == PROBABILITY_GAIN:
        name = f"the log of the {name}"
    gaps = noted(rows, _term)
    fitted = rows.dropna(subset="f")
    if fitted.empty:
        return [f"There is no regression of {name}.", *gaps]
    digits, blank = digits_for(fitted["coefficient"].fillna(0)), Cell("")

    def line(row: Any) -> Row:
        level = pd.notna(row.level)
        return [
            Cell(f"– {_term(row)}" if level else title(_term(row)), faint=level),
            blank if pd.isna(row.coefficient) else figure(row.coefficient, digits, signed=True),
            _starred(row.p_target, row.targets),
            _starred(row.p_genus, row.genera),
            *(replace(cell, faint=True) for cell in (figure(row.f), p_cell(row.p))),
            *([blank] * 2 if level else [replace(figure(row.lr, 1), faint=True), figure(row.adjusted_r2)]),
            blank if level else figure(row.targets, 0),
        ]

    first = fitted.iloc[fitted["n"].argmax()]
    caption = (
        f"Regression of {name} for “{system}” (directions: {first['n']:.0f}, targets: "
        f"{first['targets']:.0f}, genera: {first['genera']:.0f}). β is the change for one standard "
        "deviation of a continuous term, and from no to yes for another. F is of type II; the likelihood "
        "ratio and adjusted R² add the terms from the top."
    )
    if fitted["n"].nunique() > 1:
        caption += " Each row is fitted on the directions that have its term, with the other terms held"
        caption += " equal where they are known."
    for row in records(fitted.dropna(subset="reference")):
        if row.term == SOURCE:
            caption += f" Sources are against {language_name(row.reference)}, and their own row has the mean."
        else:
            caption += f" The categories of {property_name(row.term)} are against {row.reference}."
    if "genetic_distance" in set(fitted["term"]):
        caption += " Genetic distance is relative to the source's lineage, so for related pairs it can differ"
        caption += " from that of Hirak et al."
    header = ["Term", "β", "p by target", "p by genus", "F", "Ordinary p", "LR", "Adjusted R²", "Targets"]
    counterpart = hirak(_IN_THE_PAPER[outcome]) if outcome in _IN_THE_PAPER else ""
    body = [line(row) for row in fitted.itertuples()]
    return [Table(f"regression_{outcome}-{file_name(system)}", caption, header, body, counterpart), *gaps]


def _term(row: Any) -> str:
    if pd.isna(row.level):
        return property_name(row.term)
    return language_name(row.level) if row.term == SOURCE else str(row.level)


def _correlations(results: Results, system: str, draw_all: bool) -> list[Block]:
    rows = results.where("property_correlations", system=system).dropna(subset="rho")
    if rows.empty:
        return [Gap("No property varies over three targets of one source, so there are no correlations.")]
    sources = results.in_order(rows[SOURCE])
    sources.sort(key=lambda code: code != reference(results, system))
    names = {
        o: title(outcome_name(results, system, o, beams=o == SCORE)) for o in outcomes_of(results, system)
    }
    blocks: list[Block] = []
    for index, source in enumerate(sources):
        own, suffix = rows[rows[SOURCE] == source], f"{file_name(system)}-{source}"
        about = f"Spearman correlations for “{system}” from {language_name(source)}, over n targets."
        header = ["Outcome", "Property", "n", "ρ", "p by target", "p by genus", "Ordinary p"]
        body: list[Row] = [
            [
                *(names[row.outcome], title(property_name(row.property)), figure(row.n, 0), figure(row.rho)),
                *(_starred(row.p_target, row.targets), _starred(row.p_genus, row.genera), p_cell(row.p)),
            ]
            for row in records(own)
        ]
        parts: list[Block] = [Table(f"spearman_{suffix}", about, header, body)]
        if index < (_MOST_SOURCES_DRAWN if draw_all else 1):
            drawn = {name: own[own["outcome"] == outcome] for outcome, name in names.items()}
            caption = f"{about} Stars are by target, and a dark bar also holds by genus."
            draw = partial(plots.correlation_bars, drawn, results.study.analysis.alpha)
            plot = Plot(
                f"spearman_{suffix}", caption, draw, hirak("Figures 6 to 11" if index else "Figure 1")
            )
            (parts if index else blocks).insert(0, plot)
        blocks.append(Folded(f"Correlations from {language_name(source)}", parts))
    return blocks


def _scatter(results: Results, system: str) -> list[Block]:
    """The regression's continuous terms that belong to the target alone."""
    source = reference(results, system)
    scores = outcome_rows(results, system, SCORE).loc[lambda t: t[SOURCE] == source]
    fitted = outcome_rows(results, system, SCORE, "regressions").dropna(subset="coefficient")
    numeric = fitted.loc[fitted["level"].isna(), "term"]
    terms = [term for term in numeric if term != SOURCE and not term.endswith(DISTANCES)]
    values = spread(results["properties"], system, scores[DIRECTION], terms)[0]
    points = values[["target", *terms]].assign(value=scores["value"].to_numpy()).set_index("target")
    points = points.dropna(subset="value")
    varying = [term for term in terms if points[term].nunique() > 2]
    if not varying:
        return []
    caption = (
        f"{title(outcome_name(results, system, SCORE))} of “{system}” from {language_name(source)}, one "
        "point per target, with the least-squares line of each property alone. Crowded points have no label."
    )
    draw = partial(
        plots.target_scatter,
        points[["value", *varying]],
        label(scores["metric"].iloc[0]),
        results.study.languages,
    )
    return [Plot(f"targets_{file_name(system)}", caption, draw, hirak("Figure 5"))]
