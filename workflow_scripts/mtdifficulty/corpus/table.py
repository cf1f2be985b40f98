"""A table with one column per language, and optionally id, original language, document and split."""

import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from mtdifficulty import UserError
from mtdifficulty.corpus.archives import is_archive, unpacked
from mtdifficulty.corpus.codes import as_in_study, closest, match_languages, names_language
from mtdifficulty.corpus.records import holds_records, read_records
from mtdifficulty.corpus.rows import SPLIT_NAMES, ParallelText, describe_rows
from mtdifficulty.files import clean_sentence, read_text
from mtdifficulty.files.checksums import visible_files
from mtdifficulty.files.tables import (
    cell_table,
    find_delimiter,
    header_line,
    lines_of,
    split_rows,
    wrong_width,
)
from mtdifficulty.languages import lookup

_ROLES = {
    **dict.fromkeys(["id", "rowid"], "id"),
    **dict.fromkeys(["originallanguage", "original", "originallang", "origlang"], "original_language"),
    **dict.fromkeys(["document", "documentid", "doc", "docid"], "document"),
    **dict.fromkeys(["split", "partition"], "split"),
}
_BEFORE_CODE = re.compile(r"^(translation\.|sentence_|text_)")  # as in exports from the Hugging Face hub
_OFTEN_NUMBERS = {
    f"{word}_{code}" for word in ("sentence", "text") for code in ("id", "no", "nr", "num", "len")
}
_UNKNOWN = {"", "NA", "N/A", "n/a", "-", "?", "und", "unknown"}
_NEEDS_QUOTES = re.compile('[",;\v\f\x85\u2028\u2029]')
_QUOTED = re.compile(r'"[^"]*(""[^"]*)*"')


def read_table(path: Path, languages: list[str] | None) -> ParallelText:
    """A CSV or TSV; or JSON Lines or Parquet, as one file or as a folder or archive of them."""
    if path.is_dir() or is_archive(path):
        with unpacked(path) as folder:
            return from_cells(*read_records(folder, visible_files(folder), languages), path, languages)
    if holds_records(path):
        return from_cells(*read_records(path.parent, [path], languages), path, languages)
    table, notes = _read_cells(path, languages)
    return from_cells(table.set_axis([f"line {line}" for line in table.index]), notes, path, languages)


def _code_in(column: str) -> str:
    return _BEFORE_CODE.sub("", column)


def _is_text(cells: pd.Series) -> bool:
    return cells.str.contains(" ").mean() > 0.5


def from_cells(
    table: pd.DataFrame, notes: list[str], path: Path, languages: list[str] | None
) -> ParallelText:
    """The table's index says where each row is."""
    roles = {
        name: role for name in table.columns if (role := _ROLES.get(re.sub(r"[\s_-]", "", name.lower())))
    }
    names = [name for name in table.columns if name not in roles]
    available = [name for name in names if names_language(name, languages)] or [
        name
        for name in names
        if names_language(_code_in(name), languages) and (name not in _OFTEN_NUMBERS or _is_text(table[name]))
    ]
    # `id` is also Indonesian. The content decides and not the study, or adding a language would rename rows.
    for name in [name for name in roles if name.lower() == "id"]:
        if not closest("id", map(_code_in, available)) and _is_text(table[name]):
            available.append(name)
            del roles[name]
    if not available:
        raise _no_languages(path, table.columns)
    columns = {_code_in(name): name for name in available}
    if twice := [name for name in available if columns[_code_in(name)] != name]:
        raise UserError(
            f"{path}: both {twice[0]} and {columns[_code_in(twice[0])]} name one language. Keep one."
        )
    codes = match_languages(languages or sorted(columns), columns, path)
    if len(set(roles.values())) < len(roles):
        raise UserError(f"{path}: two of the columns {', '.join(roles)} mean the same. Keep one.")
    unread = [name for name in table.columns if name not in roles and name not in available]
    notes += [f"{role}: the column '{name}'" for name, role in roles.items()]
    notes += [f"Not read: {', '.join(unread)}"] if unread else []
    rows = _describe(table[list(roles)].rename(columns=roles), list(codes), path)
    return ParallelText(
        list(codes), lambda language: table[columns[codes[language]]].tolist(), rows, notes=notes
    )


def _no_languages(path: Path, header: Iterable[str]) -> UserError:
    return UserError(
        f"{path}: the first row must name each language's column by a code, such as da or dan_Latn, "
        f"with no title above it. It reads: {', '.join(header)[:100]}"
    )


def _describe(columns: pd.DataFrame, languages: list[str], path: Path) -> pd.DataFrame:
    def refuse(column: str, bad: pd.Series, problem: str) -> None:
        if bad.any():
            place, value = next(iter(columns[column][bad].items()))
            raise UserError(f"{path}, {place}: the {column} '{value}' {problem}")

    if "id" in columns:
        repeated = columns["id"].duplicated() | (columns["id"] == "")
        refuse("id", repeated, "is empty or occurs twice. Rename the column to have it ignored.")
    else:
        columns["id"] = [str(number + 1) for number in range(len(columns))]
    if "split" in columns:
        splits = columns["split"].str.lower().map({**SPLIT_NAMES, "": ""})
        refuse("split", splits.isna(), "is not train, valid or test.")
        columns["split"] = splits
    if "document" in columns:
        columns["document"] = columns["document"].mask(columns["document"].isin(_UNKNOWN), "")
    if "original_language" in columns:
        originals = dict.fromkeys(_UNKNOWN, "")
        for code in sorted(set(columns["original_language"]) - _UNKNOWN):
            try:
                originals[code] = as_in_study(lookup(code).code, languages)
            except UserError as error:
                refuse("original_language", columns["original_language"] == code, f"is not a code. {error}")
        columns["original_language"] = columns["original_language"].map(originals)
    known = {str(name): column.tolist() for name, column in columns.items()}
    return describe_rows(known.pop("id"), place=list(columns.index), **known)


def _read_cells(path: Path, languages: list[str] | None) -> tuple[pd.DataFrame, list[str]]:
    """The cells, indexed by line, and notes.

    Stricter than `files.read_table`, since a mistake here moves sentences between rows.
    """
    text = re.sub(r"\r+(\n|\Z)", "\n", read_text(path))
    # A CR inside a line ends no row, but may be why its cell is quoted.
    text = text.replace("\r", "\v" if "\n" in text.rstrip() else "\n")
    delimiter, text = find_delimiter(text)
    quoted = not (delimiter == "\t" and _is_raw_tsv(text, header_line(text)))
    rows: dict[int, list[str]] = {}
    joined = []
    for line, goes_on, cells in split_rows(text, path, delimiter, quoted):
        if any(cleaned := list(map(clean_sentence, cells))):
            rows[line] = cleaned
        if goes_on:
            joined.append(line)
            if any("\n" in cell and "\t" in cell for cell in cells) and delimiter == "\t":
                raise UserError(
                    f"{path}, line {line}: a quotation mark opens a cell that swallows the next row. "
                    "Quote every cell that has quotation marks and double its own, or quote none."
                )
    if len(rows) < 2:
        raise UserError(f"{path} has no rows under a header.")
    header = rows.pop(min(rows))
    while not header[-1]:
        header.pop()
    if not any(
        names_language(_code_in(name), languages) for name in header
    ):  # otherwise the error would name a row
        raise _no_languages(path, header)
    for line, cells in rows.items():
        if len(cells) < len(header):
            raise wrong_width(path, line, cells, header, delimiter)
    notes = [f"Rows of several lines: {len(joined):,}, the first at line {joined[0]}"] if joined else []
    return cell_table(header, rows, path, delimiter), notes


def _is_raw_tsv(text: str, header: str) -> bool:
    """Whether quotation marks are the sentences' own, as from `paste`, and not a spreadsheet's quoting.

    A spreadsheet quotes every cell that holds a quotation mark, and doubles the cell's own. Where none is
    doubled, a cell that is quoted without need gives the file away.
    """
    lines = (line.split("\t") for line in lines_of(text) if line.strip())
    width = len(header.rstrip().split("\t"))
    if '"' in header or any(len(cells) < width or "".join(cells[width:]).strip() for cells in lines):
        return '"' not in text
    marked = [cell.strip() for line in lines_of(text) for cell in line.split("\t") if '"' in cell]
    needed = all(_NEEDS_QUOTES.search(cell[1:-1]) for cell in marked)
    doubled = any('""' in cell[1:-1] for cell in marked)
    return not (all(map(_QUOTED.fullmatch, marked)) and (needed or doubled))
