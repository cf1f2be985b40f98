"""The score matrices, the copy baseline and the outputs' faults."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from mtdifficulty.analysis.effects import known_pairs, ranked
from mtdifficulty.analysis.outcomes import DIRECTION, RUN, over_seeds
from mtdifficulty.config.study import COPY
from mtdifficulty.config.systems import ImportedScores
from mtdifficulty.metrics import DIAGNOSTICS, METRICS, is_ranked, with_role
from mtdifficulty.report.blocks import Block, Cell, Folded, Heading, Plot, Row, Section, Table
from mtdifficulty.report.cells import as_grid, by_direction, figure, with_interval
from mtdifficulty.report.plots.matrices import MOST_WITH_NUMBERS, heat_map
from mtdifficulty.report.results import Results
from mtdifficulty.report.wording import about_easy_end, digits_for, file_name, label, percent, title

_SHOWN_ELSEWHERE = (*DIAGNOSTICS, *with_role("effort"))
_RATES = with_role("failure_rate")


def section(results: Results) -> Section:
    first, *others = results.metrics
    blocks: list[Block] = [
        "Compare the sources of one target: scores into it share their references, and scores into different "
        "targets do not compare. A darker cell is "
        f"{'easier' if results.easier(first) else 'higher'} than the others of its target.",
        *_heat_map(results),
        score_matrix(results, first, "Table 2"),
    ]
    for row in results["variance_shares"].dropna(subset="pair_share").to_dict("records"):
        if row["metric"] == first:
            blocks.append(
                f"Of the variation in {label(first)}, {percent(row['target_share'])} goes with the target "
                f"and a further {percent(row['source_share'])} with the source's own level. The other "
                f"{percent(row['pair_share'])} belongs to the particular pair, or is noise: that is the "
                "part that similarity is asked to explain."
            )
    for metric in others:
        if metric not in _SHOWN_ELSEWHERE:
            blocks.append(Folded(title(metric), [score_matrix(results, metric)]))
    if results["intervals"][RUN].nunique().max() > 1:
        blocks += [Heading("Systems and the copy baseline"), _systems(results), *_copying(results)]
    return Section("Translation accuracy", [*blocks, *_faults(results)])


def _heat_map(results: Results) -> list[Block]:
    """For a table that is too large to read. Unscored directions stay blank, and are never filled in."""
    metric, values = results.primary.metric, as_grid(results, results.of("intervals"))
    if min(values.shape) < 2 or max(values.shape) <= MOST_WITH_NUMBERS or results.pivot:
        return []
    name = title(metric)
    if is_ranked(metric):  # so that "never" has a colour
        values[:], name = (
            ranked(values.to_numpy(), known_pairs(values.to_numpy())),
            f"Rank of {label(metric)}",
        )
    caption = (
        f"{name} of each direction, minus the mean of its target. Languages are ordered by family and genus. "
        "A blank cell has no score."
    )
    name, lower = f"{name}, minus the target's mean", results.easier(metric) == "lower"
    draw = partial(heat_map, values - values.mean(), name, darker_is_lower=lower)
    return [Plot(f"scores_{file_name(metric)}", caption, draw)]


def score_matrix(results: Results, metric: str, counterpart: str = "", about: str = "") -> Table:
    """The primary system's scores, with their intervals and each target's clear extremes."""
    rows = results.of("intervals", metric)
    digits = digits_for(rows["value"])
    extremes = results.of("extreme_sources", metric)
    ends = results.extremes(metric)
    best, worst = ends.values()
    clear = extremes[extremes["clear"].astype(bool)].set_index(DIRECTION)["end"].map(ends).to_dict()
    in_target = rows.groupby("target")["value"]
    ease = (in_target.rank(ascending=results.easier(metric) != "lower") - 1) / (
        in_target.transform("size") - 1
    ).clip(lower=1)
    shaded = metric not in DIAGNOSTICS and ease.any()

    def cell(row: Any) -> Cell:
        end = clear.get((row.source, row.target))
        plain = with_interval(row.value, row.low, row.high, digits)
        if end:
            plain = replace(plain, values_below={**plain.values_below, end: 1})
        return replace(plain, bold=end == best, underlined=end == worst, shade=row.ease if shaded else 0)

    caption = [about or f"{title(metric)} by source and target."]
    if shaded and not about and metric not in METRICS:
        caption.append(about_easy_end(metric, results.easier(metric)))
    if rows["over"].notna().any():
        caption.append(
            f"Below each score is its {results.confidence} interval over "
            f"{max(rows['over'].dropna(), key=len)}."
        )
        if len(extremes):
            caption.append(
                f"A target's {best} source is bold and its {worst} underlined, where it differs from every "
                "other source beyond that noise."
            )
    elif len(extremes):
        caption.append(f"These values have no intervals, so no source is marked as the {best}.")
    return Table(
        f"scores_{file_name(metric)}",
        " ".join(caption),
        *by_direction(results, rows.assign(ease=ease), cell),
        counterpart,
    )


def _systems(results: Results) -> Table:
    scores = results["intervals"]
    scores = scores[~scores["metric"].isin(_SHOWN_ELSEWHERE) | (scores["metric"] == results.primary.metric)]
    digits = scores.groupby("metric")["value"].agg(digits_for)
    digits = digits[list(dict.fromkeys([*(m for m in results.metrics if m in digits), *digits.index]))]
    rows: list[Row] = []
    for (system, beam), run in sorted(
        scores.groupby(RUN, dropna=False, sort=False), key=lambda r: r[0][0] == COPY
    ):
        means = run.groupby("metric")["value"].mean()
        name = "copying the source" if system == COPY else str(system)
        counts = [figure(beam, 0), figure(len(run[DIRECTION].drop_duplicates()), 0)]
        rows.append(
            [name, *counts, *(figure(means.get(metric), decimals) for metric, decimals in digits.items())]
        )
    header = ["System", "Beam", "Directions", *map(title, digits.index)]
    caption = "Mean scores over directions and seeds."
    if scores.groupby("system")["target"].nunique().nunique() > 1:
        caption += " Means over different directions do not compare."
    if results.study.systems_of(ImportedScores) and results.study.corpus:
        caption += " Imported scores may be from another test set."
    return Table("systems", caption, header, rows)


def _copying(results: Results) -> list[Block]:
    gains, metric = results.of("gains"), results.primary.metric
    if gains.empty:
        return []
    digits = digits_for(results.of("intervals")["value"])
    copied = results.where("intervals", system=COPY, metric=metric)
    gain_table = Table(
        "gain_over_copying",
        f"{title(metric)} minus that of copying the source, with paired {results.confidence} intervals.",
        *by_direction(results, gains, lambda r: with_interval(r.value, r.low, r.high, digits, signed=True)),
    )
    copy_table = Table(
        "copying",
        f"{title(metric)} of the source sentence, taken as its own translation.",
        *by_direction(results, copied, lambda r: figure(r.value, digits)),
    )
    return [
        "Copying the source already scores well between languages that share their spelling. The gain over "
        "it shows what the system adds, though a high copy score also leaves less to gain.",
        gain_table,
        Folded("Scores of copying the source", [copy_table]),
    ]


def _faults(results: Results) -> list[Block]:
    """The summary has every system and beam: a few runaway outputs at one beam can make a whole gain."""
    scores = results["scores"].dropna(subset="value")
    rates = over_seeds(scores[scores["metric"].isin(_RATES) & (scores["system"] != COPY)])
    if rates.empty:
        return []
    rows: list[Row] = []
    for _, values in rates.groupby([*RUN, "metric"], dropna=False, sort=False):
        worst = values.sort_values("value").iloc[-1]
        rows.append(
            [
                worst["system"],
                "" if pd.isna(worst["beam"]) else str(worst["beam"]),
                title(worst["metric"]),
                figure(100 * values["value"].mean()),
                figure(100 * worst["value"]),
                f"{worst['source']} to {worst['target']}" if worst["value"] else "",
            ]
        )
    matrices: list[Block] = [
        Table(
            metric,
            f"{title(metric)}, in percent of the test sentences.",
            *by_direction(results, results.of("intervals", metric), lambda r: figure(100 * r.value, 1)),
        )
        for metric in _RATES
        if metric in results.metrics
    ]
    caption = (
        "Outputs that are faulty, as by being empty or hitting the length limit. All stay in the scores."
    )
    summary = Table(
        "output_rates", caption, ["System", "Beam", "Kind", "Mean %", "Highest %", "Highest in"], rows
    )
    blocks: list[Block] = [Heading("Faulty outputs"), summary]
    if matrices:
        blocks.append(Folded("Faulty outputs by direction", matrices))
    return blocks
