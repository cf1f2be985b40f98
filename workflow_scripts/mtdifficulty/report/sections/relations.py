"""The correlations on which the conclusions rest, the pooled ones beside them, and the scatter plots."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from mtdifficulty.analysis.correlations import RELATED
from mtdifficulty.analysis.effects import as_matrix, matrices
from mtdifficulty.analysis.outcomes import EPOCHS, RUN
from mtdifficulty.report.blocks import Block, Cell, Folded, Gap, Heading, Plot, Row, Section, Table
from mtdifficulty.report.cells import about_sign, correlation_cell, figure, measure_grid, noted, p_cell
from mtdifficulty.report.plots import relations
from mtdifficulty.report.results import Results
from mtdifficulty.report.wording import file_name, label, title

_TITLE = "Similarity and difficulty"


def section(results: Results) -> Section:
    metric, alpha = results.primary.metric, results.study.analysis.alpha
    if not results.measures:
        return Section(_TITLE, [Gap("This study has no measure of similarity.")])
    rows = _in_order(results, results.of("correlations"))
    blocks: list[Block] = [
        "A pooled correlation cannot tell “similar languages are easier” from “one language is hard, and "
        "unlike the rest”. So the conclusions rest on the adjusted correlation, taken after each source's "
        "and each target's own level is removed, and tested by relabelling the languages. A measure counts "
        f"as related where its p, after Holm's correction, is at most {alpha:g}. Only this test of "
        f"{label(metric)} is corrected; every other correlation in the report is exploratory.",
        _leading_table(rows, metric, about_sign(results, [metric])),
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
    blocks += [*_scatter(results, metric, adjusted=True), *_scatter(results, metric, False, "Figure 6")]
    return Section(_TITLE, [*blocks, *_exploratory(results)])


def _in_order(results: Results, rows: pd.DataFrame) -> pd.DataFrame:
    return rows.sort_values("measure", key=lambda names: names.map(results.measures.index))


def _leading_table(rows: pd.DataFrame, metric: str, sign: str) -> Table:
    def line(row: Any) -> Row:
        related = row.verdict == RELATED
        adjusted = [replace(figure(row.r_adjusted), bold=related), p_cell(row.p_adjusted), p_cell(row.p_holm)]
        verdict = (
            Cell(row.verdict, bold=related) if row.role == "primary" else Cell("exploratory", faint=True)
        )
        pooled = [figure(row.r), p_cell(row.p), p_cell(row.p_permutation)]
        return [
            title(row.measure),
            figure(row.n, 0),
            *adjusted,
            verdict,
            *(replace(c, faint=True) for c in pooled),
        ]

    kind = "Rank correlations" if metric == EPOCHS else "Pearson correlations"
    caption = (
        f"{kind} of similarity with {label(metric)} over n directions. Adjusted: source and target effects "
        "removed, with the p of relabelling the languages. Pooled: as in Ploeger et al., whose naive p "
        f"takes the directions for independent and can be far too small.{sign}"
    )
    header = ["Measure", "n", "Adjusted r", "p", "Holm p", "Verdict", "Pooled r", "Naive p", "Relabelled p"]
    return Table("correlations", caption, header, [line(row) for row in rows.itertuples()], "Table 4")


def _scatter(results: Results, metric: str, adjusted: bool, counterpart: str = "") -> list[Block]:
    languages = results.study.languages
    known = set(
        results.of("correlations", metric).dropna(subset="r_adjusted" if adjusted else "r")["measure"]
    )
    predictors = matrices(results["similarity"], "measure", languages)
    drawn = {name: predictors[name] for name in results.varying_measures if name in known}
    if not drawn:
        return []
    outcome = as_matrix(results.of("intervals", metric), languages)
    how = "with source and target effects removed from both" if adjusted else "pooled over directions"
    caption = (
        f"{title(metric)} against similarity, {how}. The {results.confidence} band is a jackknife over "
        "languages, and errs on the wide side; it is left out where too few languages remain."
    )
    draw = partial(
        relations.scatter, drawn, outcome, metric, languages, adjusted, results.study.analysis.alpha
    )
    return [
        Plot(
            f"scatter_{file_name(metric)}_{'adjusted' if adjusted else 'pooled'}", caption, draw, counterpart
        )
    ]


def _exploratory(results: Results) -> list[Block]:
    own = results.primary.run_rows(results["correlations"])
    own = own.assign(column=own["metric"].map(title))[own["metric"].isin(results.metrics)]
    own = own.sort_values("metric", key=lambda names: names.map(results.metrics.index))
    blocks: list[Block] = []
    if own["metric"].nunique() > 1:
        sign = " Epochs to BLEU is ranked." * (EPOCHS in results.metrics)
        sign += about_sign(results, own["metric"].unique())
        adjusted = measure_grid(results, own, "column", correlation_cell)
        pooled = measure_grid(results, own, "column", lambda r: correlation_cell(r, "r", "p"))
        blocks += [
            Table(
                "correlations_by_metric",
                f"Adjusted correlations with every metric, and uncorrected p.{sign}",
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
        plot := _scatter(results, "delta_loss", False, "Figure 7")
    ):
        blocks.append(Folded("Scatter plots for the loss slope", plot))
    runs = results.where("correlations", metric=results.primary.metric)
    if len(runs[RUN].drop_duplicates()) > 1:
        names = runs["system"] + (", beam " + runs["beam"].astype("string")).fillna("")
        caption = (
            f"Adjusted correlations with {label(results.primary.metric)} for every system and beam, and "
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
