"""Whether the correlations hold within targets, without a language, beyond copying, and together."""

from typing import Any

import numpy as np

from mtdifficulty.analysis.similarity.robustness import COPY_HELD_FIXED
from mtdifficulty.config.study import COPY
from mtdifficulty.metrics import is_ranked
from mtdifficulty.report.blocks import Block, Folded, Gap, Heading, Row, Section, Table
from mtdifficulty.report.cells import about_sign, correlation_cell, figure, measure_grid, noted, p_cell
from mtdifficulty.report.results import Results
from mtdifficulty.report.wording import (
    count,
    digits_for,
    file_name,
    label,
    number,
    percent,
    title,
    with_code,
)


def section(results: Results) -> Section | None:
    if not results.measures or results.pivot:
        return None
    blocks = [
        *(Heading("Within each target"), *_within_target(results)),
        *(Heading("Without each language"), *_leave_one_out(results)),
        *_beside_copying(results),
        *(Heading("Several predictors together"), *_regression(results)),
    ]
    return Section("How far the relations hold", ["Everything in this section is exploratory.", *blocks])


def _within_target(results: Results) -> list[Block]:
    def table(metric: str) -> list[Block]:
        rows = results.where("within_target", metric=metric)
        if rows["r"].isna().all():
            return []
        rows = rows[rows["target"].isin(rows.dropna(subset="r")["target"])]
        kind = "Rank correlation" if is_ranked(metric) else "Correlation"
        caption = (
            f"{kind} with {label(metric)} over the sources of each target. Each rests on at most "
            f"{rows['n'].max()} points, and does not separate similarity from a source's own difficulty."
            + about_sign(results, [metric])
        )
        return [
            Table(
                f"within_target_{file_name(metric)}",
                caption,
                *measure_grid(results, rows, "target", lambda r: figure(r.r)),
            )
        ]

    blocks = table(results.primary.metric) or [Gap("This needs a target with three sources that differ.")]
    if results.primary.metric != "epochs_to_bleu" and (epochs := table("epochs_to_bleu")):
        blocks.append(Folded("Epochs to BLEU within each target", epochs))
    return blocks


def _leave_one_out(results: Results) -> list[Block]:
    rows, blocks = results["leave_one_out"], list[Block]()
    for column, kind in ("r_adjusted", "adjusted"), ("r", "pooled"):
        if rows[column].isna().all():
            blocks.append(Gap(f"Without one of its languages, this study has no {kind} correlation."))
            continue
        caption = (
            f"The {kind} correlation with {label(results.primary.metric)} without each language, on either "
            "side."
        )
        body = measure_grid(results, rows.assign(shown=rows[column]), "left_out", lambda r: figure(r.shown))
        table = Table(f"leave_one_out_{kind}", caption, *body)
        blocks.append(
            table if kind == "adjusted" else Folded("The pooled correlation without each language", [table])
        )
    return blocks


def _beside_copying(results: Results) -> list[Block]:
    rows = results["copy_correlations"]
    if rows["r_adjusted"].isna().all():
        return []
    names = {COPY: "Copying the source", COPY_HELD_FIXED: "System, copy score held fixed"}
    rows = rows[rows["outcome"].isin(names)]
    header, body = measure_grid(
        results, rows.assign(column=rows["outcome"].map(names)), "column", correlation_cell
    )
    _, own = measure_grid(results, results.of("correlations"), "metric", correlation_cell)
    caption = (
        f"Adjusted correlations with the system's {label(results.primary.metric)}, with that of copying the "
        "source, and with the system's once the copy score is held fixed; uncorrected p. A relation that "
        "disappears in the last column may come from shared spelling alone."
    )
    joined = [[*first, *second[1:]] for first, second in zip(own, body, strict=True)]
    return [
        Heading("Beyond copying"),
        Table("correlations_beside_copying", caption, [header[0], "System", *header[1:]], joined),
    ]


def _regression(results: Results) -> list[Block]:
    rows = results["regression"]
    fitted = rows.dropna(subset="coefficient")
    gaps = noted(rows, lambda row: title(row.measure))
    if fitted.empty:
        return gaps or [Gap("analysis.regression names no predictor.")]
    metric, digits = results.primary.metric, digits_for(results.of("intervals")["value"]) + 1
    unit = f"the rank of {label(metric)}" if is_ranked(metric) else label(metric)

    def line(row: Any) -> Row:
        estimates = [
            figure(value, digits, signed=True) for value in (row.coefficient, row.lowest, row.highest)
        ]
        return [
            title(row.measure),
            *estimates,
            figure(100 * row.added_r2, 1),
            p_cell(row.p_permutation),
            p_cell(row.p_holm),
            p_cell(row.p_naive),
            figure(row.vif, 1),
        ]

    caption = (
        f"Regression of {unit} on these predictors and the languages' levels, over "
        f"{fitted['n'].iloc[0]:,.0f} directions. A coefficient is the change for one standard deviation; "
        "lowest and highest are its extremes with one language left out. “Adds” is the share of what the "
        "levels leave that only this predictor accounts for. A variance inflation (VIF) well "
        "above 1 means that the predictors overlap."
    )
    header = [
        "Predictor",
        "Coefficient",
        "Lowest",
        "Highest",
        "Adds, %",
        "Permutation p",
        "Holm p",
        "Naive p",
        "VIF",
    ]
    if fitted["smallest_p"].max() > results.study.analysis.alpha:
        gaps.append(
            Gap(
                "Too few languages to tell: a permutation p here cannot fall below "
                f"{fitted['smallest_p'].min():.2g}."
            )
        )
    return [
        "In the directions that it was fitted to, the regression accounts for "
        f"{percent(fitted['partial_r2'].iloc[0])} of what the languages' levels leave. With few "
        "directions much of that can be chance.",
        Table("regression", caption, header, [line(row) for row in fitted.itertuples()]),
        *gaps,
        *_held_out(results, unit, digits),
    ]


def _held_out(results: Results, unit: str, digits: int) -> list[Block]:
    errors = results["held_out"].set_index("left_out")
    if errors.empty:
        return [Gap("There are too few languages to hold one out and predict it.")]
    errors = errors.loc[results.in_order(errors.index.to_series())]
    columns = ["rmse", "rmse_baseline", "rmse_centred", "rmse_centred_baseline"]
    overall = np.sqrt(np.average(errors[columns] ** 2, axis=0, weights=errors["n"]))
    lines = {with_code(str(code)): row.to_numpy() for code, row in errors[columns].iterrows()} | {
        "All": overall
    }
    caption = (
        f"Root mean square error, in {unit}, on the directions of a language that the fit has not seen. The "
        "baseline has the languages' levels only. Centred errors give the unseen language its own levels."
    )
    header = ["Held out", "Predictors", "Baseline", "Predictors, centred", "Baseline, centred"]
    better = (errors["rmse_centred"] < errors["rmse_centred_baseline"] * (1 - 1e-9)).sum()
    return [
        f"For a held-out language whose own levels are given, the error is {number(overall[2], digits)} with "
        f"the predictors and {number(overall[3], digits)} without. They help for {better} of "
        f"{count(len(errors), 'language')}.",
        Table(
            "held_out",
            caption,
            header,
            [[name, *(figure(v, digits) for v in row)] for name, row in lines.items()],
        ),
    ]
