"""The figures of Ploeger et al. beside this study's, where the languages are theirs."""

from dataclasses import replace
from typing import Any

import pandas as pd

from mtdifficulty import languages
from mtdifficulty.analysis.outcomes import DIRECTION
from mtdifficulty.report.blocks import Block, Cell, Gap, Row, Section, Table
from mtdifficulty.report.cells import by_direction, figure
from mtdifficulty.report.results import Results
from mtdifficulty.report.wording import label, number, title

_METRIC = "chrf_order2"


def section(results: Results) -> Section | None:
    published = results["published_scores"]
    theirs = {languages.lookup(code).iso3: code for code in published["source"]}
    ours = {theirs.get(languages.lookup(code).iso3): code for code in results.study.languages}
    if not results.study.report.published or None in ours or len(ours) < len(results.study.languages):
        return None
    respelled = published.assign(source=published["source"].map(ours), target=published["target"].map(ours))
    blocks: list[Block] = [
        "Ploeger et al. (2025) trained 6-layer Transformers on 77,941 rows of European Parliament speech. "
        "Their chrF has character order 2. On another corpus or with other models, only the pattern can be "
        "compared.",
        _scores(results, respelled),
    ]
    if len(results.of("intervals")) == len(published) and results.measures:
        blocks.append(_correlations(results))
    else:
        blocks.append(Gap("Their correlations can be compared only with a study of all their 56 directions."))
    return Section("Beside the published figures", blocks)


def _scores(results: Results, published: pd.DataFrame) -> Block:
    both = results.of("intervals", _METRIC).merge(
        published[[*DIRECTION, "value"]], on=DIRECTION, suffixes=("", "_paper")
    )
    if both.empty:
        return Gap(f"Their scores are {label(_METRIC)}, which this study does not have.")
    caption = f"{title(_METRIC)} in this study, with Table 2 of Ploeger et al. below it."
    if len(both) > 2 and both[["value", "value_paper"]].nunique().min() > 1:
        caption += (
            f" Pooled, the two correlate at r = {number(both['value'].corr(both['value_paper']))} over "
            f"{len(both)} directions."
        )
    return Table("beside_published_scores", caption, *by_direction(results, both, _beside))


def _beside(row: Any) -> Cell:
    paper = row.value_paper
    return replace(figure(row.value, 1), below=f"paper {number(paper, 1)}", values_below={"paper": paper})


def _here(correlations: pd.DataFrame, measure: str, directions: int) -> Cell:
    r, n = figure(correlations["r"].get(measure)), int(correlations["n"].get(measure, 0))
    return replace(r, below=f"n = {n}", values_below={"n": n}) if 0 < n < directions else r


def _correlations(results: Results) -> Table:
    published: Any = results["published_correlations"].set_index(["measure", "metric"])
    metrics = list(published.index.unique("metric"))
    ours = {metric: results.of("correlations", metric).set_index("measure") for metric in metrics}
    rows = []
    for measure in dict.fromkeys([*results.measures, *published.index.unique("measure")]):
        if (printed := measure.removesuffix("_directed")) not in published.index:
            continue
        line: Row = [title(measure)]
        for metric in metrics:
            r, starred = published.loc[(printed, metric), ["r", "starred"]]
            line += [
                _here(ours[metric], measure, len(results["published_scores"])),
                Cell(number(r) + ("*" if starred else ""), r),
            ]
        rows.append(line)
    caption = (
        "Pooled correlations in this study and in Table 4 of Ploeger et al., whose star is a naive p below "
        "0.005. Their word order, as printed in their Table 6, is not averaged over the two directions. "
        "Where n stands, ours rests on fewer directions than theirs; predictors.uriel_fill fills URIEL's "
        "gaps as they did."
    )
    header = ["Measure", *(f"{title(metric)}: {whose}" for metric in metrics for whose in ("here", "paper"))]
    return Table("beside_published_correlations", caption, header, rows)
