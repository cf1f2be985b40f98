"""Reading CSV and TSV files: users' as spreadsheets save them, and our own."""

from __future__ import annotations

import csv
import math
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mtdifficulty import UserError
from mtdifficulty.files.formulas import map_text, refuse_formula, unmarked
from mtdifficulty.files.text import clean_sentence, read_text

if TYPE_CHECKING:
    import pandas as pd

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_TEXT_COLUMNS = (
    "system",
    "measure",
    "id",
    "note",
    "sentence",
    "reference",
    "baseline_output",
    "finetuned_output",
)
_NAME_COLUMNS = ["system", "metric", "measure"]  # their cells become names in our own tables
_SEP_LINE = re.compile(r'\A"?sep=([^\w"\r\n])"?[,; \t]*(?=[\r\n])', re.IGNORECASE)
_MISSING = {"", "na", "n/a", "#n/a", "nan", "-", "–", "—"}
_NEVER = {"inf", "never", "∅"}


def lines_of(text: str) -> Iterator[str]:
    """One at a time, with their ends. StringIO would copy the whole text at four bytes per character."""
    return (found[0] for found in re.finditer(r"[^\r\n]*(?:\r\n?|\n|[^\r\n]\Z)", text))


def header_line(text: str) -> str:
    """The first line with a filled cell."""
    return next((line.rstrip("\r\n") for line in lines_of(text) if line.strip(',;\t "\r\n')), "")


def find_delimiter(text: str) -> tuple[str, str]:
    """The delimiter that Excel's first line `sep=;` names, or else the one that the header has most of.

    Also returns the text with that first line blank, so that the others keep their numbers.
    """
    if declared := _SEP_LINE.match(text):
        return declared[1], text[declared.end() :]
    return max("\t,;", key=header_line(text).count), text


def split_rows(
    text: str, path: Path, delimiter: str, quoted: bool = True
) -> Iterator[tuple[int, bool, list[str]]]:
    """Each row's first line, whether it goes on past that line, and its cells as written."""
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    reader = csv.reader(
        lines_of(text),
        delimiter=delimiter,
        quotechar='"' if quoted else None,
        strict=True,
        skipinitialspace=True,
    )
    line = 1
    try:
        for cells in reader:
            yield line, reader.line_num > line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise UserError(
            f"{path}, line {line}: broken quoting ({error}). "
            "Put a cell with quotation marks in quotes, and double its own."
        ) from error


def cell_table(header: list[str], rows: dict[int, list[str]], path: Path, delimiter: str) -> pd.DataFrame:
    """Text by line number, without the columns that have no name. A short row ends in empty cells."""
    import pandas as pd

    if twice := [name for name in header if name and header.count(name) > 1]:
        raise UserError(f"{path}: the column '{twice[0]}' occurs twice.")
    for line, cells in rows.items():
        if any(cells[len(header) :]):
            raise wrong_width(path, line, cells, header, delimiter)
    padded = [(cells + [""] * len(header))[: len(header)] for cells in rows.values()]
    table = pd.DataFrame(padded, index=list(rows), columns=header, dtype=str)
    table.attrs["delimiter"] = delimiter
    return table.loc[:, table.columns != ""]


def wrong_width(path: Path, line: int, cells: list[str], header: list[str], delimiter: str) -> UserError:
    return UserError(
        f"{path}, line {line}: {len(cells)} cells under {len(header)} columns "
        f"({', '.join(header)[:60]}). Quote cells that hold {delimiter!r} or a line break."
    )


def read_table(path: Path, required: Sequence[str] = ()) -> pd.DataFrame:
    """A user's CSV or TSV as stripped text, indexed by line number, with a lower-case header.

    Blank rows are left out. The name of a system, metric or measure may not look like a formula.
    """
    delimiter, text = find_delimiter(read_text(path))
    rows = {
        line: cleaned
        for line, _, cells in split_rows(text, path, delimiter)
        if any(cleaned := list(map(clean_sentence, cells)))
    }
    if not rows:
        raise UserError(f"{path} is empty.")
    header = [name.lower() for name in rows.pop(min(rows))]
    if missing := [name for name in required if name not in header]:
        raise UserError(
            f"{path}: the first row must name the columns {', '.join(required)}. "
            f"It lacks {', '.join(missing)}; it reads: {header_line(text)[:100]}"
        )
    table = cell_table(header, rows, path, delimiter)
    for column in table.columns.intersection(_NAME_COLUMNS):
        for line, name in table[column].drop_duplicates().items():
            refuse_formula(name, f"{path}, line {line}: the {column}")
    return table


def read_numbers(table: pd.DataFrame, column: str, path: Path) -> pd.Series:
    """A column of `read_table` as floats. Missing is NaN, and "never" is infinity.

    Decimal commas count where the comma is not the delimiter and no cell has a decimal point.
    """
    import pandas as pd

    cells = table[column].str.replace("−", "-").str.lower()
    if (both := cells.str.fullmatch(r"[+-]?\d{1,3}((\.\d{3})+,|(,\d{3})+\.)\d+")).any():
        raise UserError(
            f"{path}, line {both.idxmax()}: the {column} '{cells[both].iloc[0]}' has a thousands separator. "
            "Save the numbers without thousands separators."
        )
    grouped = cells.str.fullmatch(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
    if table.attrs.get("delimiter", ",") != "," and grouped.any():
        others = cells[~grouped & cells.str.contains(r"\d")]
        if len(others) and others.str.fullmatch(r"[+-]?\d{1,3}").all():
            raise UserError(
                f"{path}, line {grouped.idxmax()}: the {column} '{cells[grouped].iloc[0]}' could have a "
                "thousands separator or a decimal one. Save the numbers without thousands separators."
            )
    if table.attrs.get("delimiter", ",") != "," and not cells.str.contains(".", regex=False).any():
        cells = cells.str.replace(",", ".")

    def number(line: object, cell: str) -> float:
        if cell in _MISSING:
            return math.nan
        if cell in _NEVER:
            return math.inf
        if not _NUMBER.fullmatch(cell):
            raise UserError(
                f"{path}, line {line}: the {column} '{table[column].to_dict()[line]}' is not a plain number. "
                "Write numbers like 69.9, or like 69,9 throughout a file with semicolons."
            )
        return float(cell)

    return pd.Series([number(*item) for item in cells.items()], index=table.index, dtype=float)


def read_result(path: Path) -> pd.DataFrame:
    """A table that we wrote. Only an empty cell is missing: `nan` is a language, and `NA` a name."""
    import pandas as pd

    types: Any = dict.fromkeys(_TEXT_COLUMNS, str) | {"seed": "Int64", "beam": "Int64"}
    return map_text(pd.read_csv(path, dtype=types, keep_default_na=False, na_values=[""]), unmarked)
