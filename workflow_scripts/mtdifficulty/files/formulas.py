"""Text that a spreadsheet would run as a formula: refused in names, and marked in our CSV files."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from mtdifficulty import UserError

if TYPE_CHECKING:
    import pandas as pd

_SIGN = "[-=+@－＝＋＠]"
# A spreadsheet may also begin a cell after a semicolon, a tab or a line break. Text that has apostrophes
# there gets one more, so that taking one off always gives the text back.
_FORMULA = rf"(?:^{{mark}}(?='*(?: *{_SIGN}|[\t\r\n]))|(?<=[;\t\r\n]){{mark}}(?='*{_SIGN}))"
_UNMARKED, _MARKED = (re.compile(_FORMULA.format(mark=mark)) for mark in ("", "'"))
_NEGATIVE_NUMBER = re.compile(r"-(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)


def refuse_formula(name: str, where: str) -> None:
    """`where` leads up to the name, as in "scores.csv, line 2: the metric"."""
    if re.match(rf"\s*{_SIGN}", name):
        raise UserError(
            f"{where} '{name}' begins with '{name.lstrip()[0]}', so a spreadsheet would take it for a "
            "formula. Begin it with a letter or a digit."
        )


def marked_as_text(cell: Any) -> Any:
    """With an apostrophe before what would be a formula. Numbers stay as they are."""
    if isinstance(cell, str) and not _NEGATIVE_NUMBER.fullmatch(cell):
        return _UNMARKED.sub("'", cell)
    return cell


def unmarked(cell: Any) -> Any:
    return _MARKED.sub("", cell) if isinstance(cell, str) else cell


def map_text(table: pd.DataFrame, change: Callable[[Any], Any]) -> pd.DataFrame:
    """Applies one of the two functions above to a table's header and cells."""
    table = table.rename(columns=change)
    for position, (_, column) in enumerate(table.items()):
        if column.dtype.kind == "O":
            # A table of millions of rows has only a few distinct names, and seldom one to change.
            texts = {cell for cell in column.to_numpy(object) if isinstance(cell, str)}
            if any(change(text) != text for text in texts):
                table.isetitem(position, column.map(change).array)
    return table
