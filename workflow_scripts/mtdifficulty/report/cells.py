"""Numbers as table cells, and the source × target table that many sections share."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from mtdifficulty.report.blocks import Block, Cell, Gap, Row
from mtdifficulty.report.results import Results, records
from mtdifficulty.report.wording import label, listed, number, p_clause, p_value, title, with_code

MISSING = Cell("–", math.nan)
_SMALL_TABLE = 100  # cells


def figure(value: Any, digits: int = 2, signed: bool = False) -> Cell:
    return MISSING if pd.isna(value) else Cell(number(value, digits, signed), value)


def p_cell(p: float) -> Cell:
    return Cell(p_value(p), p)


def with_interval(value: float, low: float, high: float, digits: int, signed: bool = False) -> Cell:
    cell = figure(value, digits, signed)
    if pd.isna(low):
        return cell
    below = f"{number(low, digits)} to {number(high, digits)}"
    return replace(cell, below=below, values_below={"low": low, "high": high})


def grid(
    rows: pd.DataFrame,
    keys: tuple[str, str],
    down: dict[str, str],
    across: Sequence[str],
    cell: Callable[[Any], Cell],
) -> list[Row]:
    """A table row for each key of `down`, led by its value, with a cell for each of `across`."""
    found = {(getattr(row, keys[0]), getattr(row, keys[1])): cell(row) for row in rows.itertuples()}
    return [[name, *(found.get((key, column), MISSING) for column in across)] for key, name in down.items()]


def as_grid(results: Results, rows: pd.DataFrame) -> pd.DataFrame:
    """`value`, with sources down and targets across."""
    values = rows.pivot(index="source", columns="target", values="value")
    return values.loc[results.in_order(rows["source"]), results.in_order(rows["target"])]


def _is_sparse(rows: pd.DataFrame) -> bool:
    """Whether a table of these directions would be large and mostly empty."""
    cells = rows["source"].nunique() * rows["target"].nunique()
    return cells > _SMALL_TABLE and 2 * len(rows) < cells


def by_direction(
    results: Results, rows: pd.DataFrame, cell: Callable[[Any], Cell]
) -> tuple[list[str], list[Row]]:
    """The header and rows of a table with sources down and targets across; or a list, if few have a value."""
    sources, targets = results.in_order(rows["source"]), results.in_order(rows["target"])
    if _is_sparse(rows):
        position = {code: index for index, code in enumerate(results.study.languages)}
        listing = sorted(records(rows), key=lambda row: (position[row.target], position[row.source]))
        return ["Source", "Target", "Value"], [
            [with_code(row.source), with_code(row.target), cell(row)] for row in listing
        ]
    body = grid(rows, ("source", "target"), {code: with_code(code) for code in sources}, targets, cell)
    for source, line in zip(sources, body, strict=True):
        if source in targets:
            line[1 + targets.index(source)] = Cell("", math.nan)
    return ["Source / target", *targets], body


def measure_grid(
    results: Results, rows: pd.DataFrame, column: str, cell: Callable[[Any], Cell]
) -> tuple[list[str], list[Row]]:
    """The header and rows of a table with measures down and the values of `column` across."""
    across = (
        results.in_order(rows[column]) if column in ("target", "left_out") else list(rows[column].unique())
    )
    down = {name: title(name) for name in results.measures}
    return ["Measure", *across], grid(rows, ("measure", column), down, across, cell)


def noted(rows: pd.DataFrame, name: Callable[[Any], str]) -> list[Block]:
    """A gap for each of the rows' notes, led by the names of the rows that have it."""
    return [
        Gap(f"{title(listed(map(name, group.itertuples())))}: {note}.")
        for note, group in rows.groupby("note", sort=False)
    ]


def about_sign(results: Results, metrics: Iterable[str]) -> str:
    """The end of a caption, for those metrics of which less is easier."""
    lower = listed(label(metric) for metric in metrics if results.easier(metric) == "lower")
    return f" For {lower}, a negative r means easier." if lower else ""


def correlation_cell(row: Any, r: str = "r_adjusted", p: str = "p_adjusted") -> Cell:
    cell, value = figure(getattr(row, r)), getattr(row, p)
    return cell if cell is MISSING else replace(cell, below=p_clause(value), values_below={"p": value})
