"""The correlations on which the conclusions rest, the pooled ones beside them, and the scatter plots."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from mtdifficulty.analysis.effects import Floats, as_matrix, directions_of, known_pairs, matrices
from mtdifficulty.analysis.outcomes import RUN
from mtdifficulty.analysis.similarity.correlations import outcome_of, predictor_for
from mtdifficulty.analysis.similarity.robustness import comparable
from mtdifficulty.analysis.similarity.verdicts import RELATED
from mtdifficulty.metrics import is_ranked
from mtdifficulty.report.blocks import Block, Cell, Folded, Gap, Heading, Plot, Row, Section, Table
from mtdifficulty.report.cells import (
    about_sign,
    correlation_cell,
    figure,
    measure_grid,
    noted,
    p_cell,
    with_interval,
)
from mtdifficulty.report.findings.similarity import about_pivot
from mtdifficulty.report.plots import relations
from mtdifficulty.report.results import Results, records
from mtdifficulty.report.wording import (
    digits_for,
    file_name,
    label,
    listed,
    measure_name,
    pair_title,
    title,
)

_TITLE = "Similarity and difficulty"


def section(results: Results) -> Section:
    if not results.measures:
        return Section(_TITLE, [Gap("This study has no measure of similarity.")])
    rows = _in_order(results, results.of("correlations"))
    blocks = _across_languages(results, rows) if results.pivot else _adjusted(results, rows)
    pooled = _pooled_scatter(results, results.primary.metric, "Figure 6")
    return Section(_TITLE, [*blocks, *pooled, *_exploratory(results)])


def _across_languages(results: Results, rows: pd.DataFrame) -> list[Block]:
    tested = _in_order(results, results.tests()).dropna(subset="across")
    return [
        " ".join(about_pivot(results)),
        _leading_table(results, tested, "and the p of a jackknife over genera", "r"),
        _pooled_table(results, rows),
        *noted(rows.drop(tested.index), lambda row: title(row.measure)),
    ]


def _adjusted(results: Results, rows: pd.DataFrame) -> list[Block]:
    metric, alpha = results.primary.metric, results.study.analysis.alpha
    blocks: list[Block] = [
        "A pooled correlation cannot tell “similar languages are easier” from “one language is hard, and "
        "unlike the rest”. So the conclusions rest on the adjusted correlation. It is taken after removing "
        "the score that the source's and the target's own levels lead us to expect, and is tested by "
        "permuting the languages. A measure is related among these languages where its p, after Holm's "
        f"correction, is at most {alpha:g}. It is related across families where a jackknife over families "
        f"confirms that. Only these tests of {label(metric)} are corrected; every other correlation in the "
        "report is exploratory.",
        _leading_table(
            results, rows, "with the languages' levels removed, and the p of a permutation test", "Adjusted r"
        ),
        *_about_surfaces(rows),
        _pooled_table(results, rows),
    ]
    blocks += noted(rows, lambda row: title(row.measure))
    if rows["r_adjusted"].notna().any():
        caption = (
            f"Adjusted and pooled correlations with {label(metric)}. The ticks are the adjusted correlation "
            "without each language in turn: they show how much one language matters, and are not an "
            "interval."
        )
        draw = partial(relations.overview, rows.dropna(subset="r"), results["leave_one_out"], metric)
        blocks.append(Plot("correlations", caption, draw))
    return [*blocks, *_adjusted_scatter(results)]


def _in_order(results: Results, rows: pd.DataFrame) -> pd.DataFrame:
    return rows.sort_values("measure", key=lambda names: names.map(results.measures.index))


def _leading_table(results: Results, rows: pd.DataFrame, method: str, r_title: str) -> Table:
    metric, digits = results.primary.metric, max(digits_for(rows["slope"]) - 1, 1)

    def verdict(text: Any) -> Cell:
        return Cell("exploratory", faint=True) if pd.isna(text) else Cell(text, bold=text == RELATED)

    def line(row: Any) -> Row:
        return [
            title(row.measure),
            figure(row.n, 0),
            with_interval(row.slope, row.slope_low, row.slope_high, digits, signed=True),
            replace(figure(row.r_adjusted), bold=row.verdict == RELATED),
            p_cell(row.p_adjusted),
            p_cell(row.p_holm),
            verdict(row.verdict),
            verdict(row.across_families),
        ]

    kind, unit = ("Rank", "ranks") if is_ranked(metric) else ("Pearson", "points")
    caption = (
        f"{kind} correlations of similarity with {label(metric)} over n directions, {method}. "
        f"The slope is in {unit} per standard deviation of "
        f"the measure, with its {results.confidence} interval.{about_sign(results, [metric])}"
    )
    header = [
        "Measure",
        "n",
        "Slope",
        r_title,
        "p",
        "Holm p",
        "Among these languages",
        "Across families",
    ]
    return Table("correlations", caption, header, [line(row) for row in rows.itertuples()])


def _about_surfaces(rows: pd.DataFrame) -> list[Block]:
    if not {"sum", "curve"} <= set(rows["surface"]):
        return []
    summed = listed(map(measure_name, rows["measure"][rows["surface"] == "sum"]))
    return [
        f"These scores have two readings. The levels may simply add, with a relation to {summed} on top; or "
        "they may combine in a curve, which fits less well than that. The other measures are tested against "
        "the curve, so their r does not compare with that of the former."
    ]


def _pooled_table(results: Results, rows: pd.DataFrame) -> Table:
    metric = results.primary.metric
    caption = (
        f"Pooled correlations with {label(metric)}, as in Ploeger et al. The naive p treats the directions "
        "as independent, and neither p separates similarity from a language's own difficulty."
        + about_sign(results, [metric])
    )
    body: list[Row] = [
        [title(row.measure), figure(row.n, 0), figure(row.r), p_cell(row.p), p_cell(row.p_permutation)]
        for row in records(rows)
    ]
    header = ["Measure", "n", "Pooled r", "Naive p", "Permutation p"]
    return Table("pooled_correlations", caption, header, body, "Table 4")


def _drawn(results: Results, metric: str, column: str) -> list[tuple[Any, Floats]]:
    """The row of correlations.csv and the matrix of each measure that has a value in this column."""
    rows = {row.measure: row for row in records(results.of("correlations", metric).dropna(subset=column))}
    measures = matrices(results["similarity"], "measure", results.study.languages)
    return [(rows[name], measures[name]) for name in results.varying_measures if name in rows]


def _about_density(clouds: Mapping[str, relations.Cloud]) -> str:
    dense = any(len(cloud.x) > relations.MOST_POINTS for cloud in clouds.values())
    return " A darker hexagon holds more directions, on a logarithmic scale." if dense else ""


def _adjusted_scatter(results: Results) -> list[Block]:
    languages, metric = results.study.languages, results.primary.metric
    if not (drawn := _drawn(results, metric, "r_adjusted")):
        return []
    outcome = outcome_of(as_matrix(results.of("intervals"), languages), is_ranked(metric))
    clouds, outliers = {}, dict[str, None]()
    for row, measure in drawn:
        predictor = predictor_for(outcome, measure, is_ranked(metric))
        own = outcome.given(predictor)
        fitted = own.partials(predictor)[0]
        outliers |= dict.fromkeys(pair_title(languages[i] for i in pair) for pair in own.outliers)
        clouds[row.measure] = relations.Cloud(
            fitted.pairs,
            fitted.x / predictor[fitted.pairs].std(ddof=1),
            fitted.y,
            row.r_adjusted,
            row.slope,
            verdict=row.verdict,
            band=(row.slope_low_holm, row.slope_high_holm),
            ringed=directions_of(fitted.pairs, own.outliers)[fitted.pairs],
        )
    caption = (
        f"{title(metric)} against similarity, with the languages' levels removed from both. The band holds "
        "the slopes that the test cannot reject after Holm's correction, so it leaves out the dashed flat "
        "line where the measure is related."
    )
    if outliers:
        caption += f" Rings mark outlying pairs: {listed(outliers, most=4)}."
    rank = ", ranked" if is_ranked(metric) else ""
    labels = f"Similarity{rank}, in standard deviations", f"{title(metric)}{rank},\nabove the expected"
    draw = partial(relations.scatter, clouds, *labels, languages)
    return [Plot(f"scatter_{file_name(metric)}_adjusted", caption + _about_density(clouds), draw)]


def _pooled_scatter(results: Results, metric: str, counterpart: str) -> list[Block]:
    languages = results.study.languages
    scores = as_matrix(results.of("intervals", metric), languages)
    clouds = {}
    for row, measure in _drawn(results, metric, "r"):
        pairs = known_pairs(measure, scores)
        x, y = comparable(measure, scores, pairs, metric)
        slope = row.r * np.std(y) / np.std(x)
        clouds[row.measure] = relations.Cloud(pairs, x, y, row.r, slope, y.mean() - slope * x.mean())
    if not clouds:
        return []
    caption = (
        f"{title(metric)} against similarity, pooled over directions. The line mixes similarity with each "
        "language's own difficulty, so it has no band and supports no verdict."
    )
    rank = ", ranked" if is_ranked(metric) else ""
    draw = partial(relations.scatter, clouds, f"Similarity{rank}", title(metric) + rank, languages)
    return [Plot(f"scatter_{file_name(metric)}_pooled", caption + _about_density(clouds), draw, counterpart)]


def _kind_of_test(rows: pd.DataFrame) -> pd.Series:
    """To end a column's name, where that run and metric have a pivot."""
    across = rows.groupby([*RUN, "metric"], dropna=False)["across"].transform("first").astype("string")
    return (", across " + across).fillna("")


def _exploratory(results: Results) -> list[Block]:
    own, runs = pd.concat(map(results.tests, results.metrics)), results.tests(of_all_runs=True)
    own = own.assign(column=own["metric"].map(title) + _kind_of_test(own))
    kind = "Correlations" if results["correlations"]["across"].notna().any() else "Adjusted correlations"
    blocks: list[Block] = []
    if own["metric"].nunique() > 1:
        sign = "".join(f" {title(metric)} is ranked." for metric in results.metrics if is_ranked(metric))
        sign += about_sign(results, own["metric"].unique())
        adjusted = measure_grid(results, own, "column", correlation_cell)
        pooled = measure_grid(results, own, "column", lambda r: correlation_cell(r, "r", "p"))
        blocks += [
            Table(
                "correlations_by_metric",
                f"{kind} with every metric, and uncorrected p.{sign}",
                *adjusted,
            ),
            Folded(
                "Pooled correlations with every metric",
                [
                    Table(
                        "pooled_by_metric",
                        f"Pooled correlations with every metric, and naive p.{sign}",
                        *pooled,
                        "Table 4",
                    )
                ],
            ),
        ]
    if results.primary.metric != "delta_loss" and (
        plot := _pooled_scatter(results, "delta_loss", "Figure 7")
    ):
        blocks.append(Folded("Scatter plots for the loss slope", plot))
    if len(runs[RUN].drop_duplicates()) > 1:
        names = runs["system"] + (", beam " + runs["beam"].astype("string")).fillna("") + _kind_of_test(runs)
        caption = (
            f"{kind} with {label(results.primary.metric)} for every system and beam, and "
            f"uncorrected p.{about_sign(results, [results.primary.metric])}"
        )
        blocks.append(
            Table(
                "correlations_by_system",
                caption,
                *measure_grid(results, runs.assign(column=names), "column", correlation_cell),
            )
        )
    return [Heading("Other metrics and systems (exploratory)"), *blocks] if blocks else []
