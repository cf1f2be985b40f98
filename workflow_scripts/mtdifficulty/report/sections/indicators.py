"""Groups of sentences: the translatability indicators, and the original language."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from mtdifficulty.report.blocks import Block, Cell, Folded, Gap, Heading, Plot, Row, Section, Table
from mtdifficulty.report.cells import by_direction, figure, grid, p_cell, with_interval
from mtdifficulty.report.findings.sentences import why_no_indicators, why_no_sentences
from mtdifficulty.report.plots.languages import original_language
from mtdifficulty.report.results import Results, records
from mtdifficulty.report.wording import label, language_name, sentence_digits, title


def section(results: Results) -> Section:
    blocks: list[Block] = [Heading("Translatability indicators")]
    for source in results.in_order(results["indicator_summary"]["source"]):
        blocks += _indicators(results, source)
    if results["indicator_summary"].empty:
        blocks.append(Gap(f"There are no indicators: {why_no_indicators(results)}."))
    else:
        blocks.append(
            "An indicator's sentences differ from the rest in other ways too, length above all, so a "
            "difference is not the effect of the construction itself. The intervals are over sentences, "
            "with seeds averaged."
        )
    return Section("Kinds of sentence", [*blocks, Heading("Original language"), *_originals(results)])


def _difference(row: Any) -> Cell:
    cell = with_interval(row.difference, row.low, row.high, sentence_digits(row.metric), signed=True)
    if row.too_few and pd.notna(row.difference):
        return replace(
            cell, text=f"{cell.text}†", faint=True, values_below={**cell.values_below, "too few": 1}
        )
    return replace(cell, bold=row.low > 0 or row.high < 0)


def _too_few(results: Results) -> str:
    return (
        f"† marks a group of under {results.study.indicators.min_sentences} sentences, too few to mean "
        "anything."
    )


def _indicators(results: Results, source: str) -> list[Block]:
    cells, summary = (results.where(t, source=source) for t in ("indicator_differences", "indicator_summary"))
    targets, metric, name = (
        results.in_order(cells["target"]),
        label(cells["metric"].iloc[0]),
        language_name(source),
    )
    body = grid(
        cells, ("indicator", "target"), {i: title(i) for i in summary["indicator"]}, targets, _difference
    )
    overall: list[Row] = []
    for line, row in zip(body, records(summary), strict=True):
        line.insert(1, figure(row.sentences if row.sentences + row.others else None, 0))
        overall.append([*line[:2], _difference(row), p_cell(row.p_holm), p_cell(row.p_varies_holm)])
    caption = (
        f"Mean {metric} of {name} sentences with an indicator minus that of the rest, by target, with "
        f"{results.confidence} bootstrap intervals. Negative is harder. Bold intervals exclude zero, "
        f"uncorrected. {_too_few(results)}"
    )
    tests = (
        f"The same differences from {name}, averaged over targets. The p-values, corrected over the "
        "indicators, ask whether that mean is zero, and whether the difference is the same for all targets."
    )
    header = ["Indicator", "Sentences", "Mean difference", "Holm p: zero", "Holm p: same for all"]
    return [
        Table(f"indicators_{source}", caption, ["Indicator", "Sentences", *targets], body, "Table 5"),
        Table(f"indicator_tests_{source}", tests, header, overall),
    ]


def _originals(results: Results) -> list[Block]:
    table = results["original_language"]
    if table.empty:
        why = why_no_sentences(results) or (
            "no direction has test rows first written in its source and others first written in its target"
        )
        return [Gap(f"Source-original and target-original rows cannot be compared: {why}.")]
    directions, means = table[table["source"].notna()], table[table["source"].isna()]
    first = (
        results.primary.metric if results.primary.metric in set(table["metric"]) else table["metric"].iloc[0]
    )
    rows: list[Row] = []
    for row in records(means):
        levels = (
            figure(value, sentence_digits(row.metric)) for value in (row.source_original, row.target_original)
        )
        rows.append([title(row.metric), *levels, _difference(row)])
    caption = (
        "Mean sentence scores on rows first written in the source and on rows first written in the target, "
        f"averaged over directions, with a {results.confidence} interval over sentences. {_too_few(results)}"
    )
    each = Table(
        "original_language_by_direction",
        f"Target-original minus source-original {label(first)}. In one direction these are different "
        "sentences, which may simply be easier or harder.",
        *by_direction(results, directions[directions["metric"] == first], _difference),
    )
    drawn = partial(original_language, directions[directions["metric"].isin([first, "bertscore"])])
    return [
        Table(
            "original_language", caption, ["Metric", "Source-original", "Target-original", "Difference"], rows
        ),
        Plot(
            "original_language",
            "Scores by the rows' original language. A grey line is a direction.",
            drawn,
            "Figure 8",
        ),
        Folded("The difference in each direction", [each]),
    ]
