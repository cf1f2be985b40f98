"""Reading users' text and tables, and writing outputs whole or not at all."""

from __future__ import annotations

import csv
import errno
import io
import json
import lzma
import math
import os
import re
import shutil
import unicodedata
import uuid
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from xopen import xopen

from mtdifficulty import UserError

if TYPE_CHECKING:
    import pandas as pd

LONGEST_LINE = 100_000  # characters, in a file of one sentence a line
_LONGEST_ROW = 1_000_000  # bytes, in any file; a table's row holds every language
_PARTIAL = ".partial-"  # begins the name of what is still being written
# Names a file that exists for as long as no later run of the study has begun. Jobs inherit it.
RUN_VARIABLE = "MTDIFFICULTY_RUN"
# What other programs take for the end of a line. Inside a sentence each is a space.
_OTHER_BREAKS = "\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"
_LINE_BREAKS = re.compile(f"[\n{_OTHER_BREAKS}]")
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
_MISSING = {"", "na", "n/a", "#n/a", "nan", "-", "–", "—"}
_NEVER = {"inf", "never", "∅"}


def clean_sentence(text: str) -> str:
    """The one form in which a sentence is stored and scored: NFC, on one line, with no outer space."""
    return unicodedata.normalize("NFC", _LINE_BREAKS.sub(" ", text.replace("\ufeff", ""))).strip()


def _read_bounded(stream: IO[bytes], path: Path) -> bytearray:
    """Stops at the first over-long line, which a small compressed file can make larger than memory."""
    data, line_start = bytearray(), 0
    while block := stream.read(_LONGEST_ROW):
        data += block
        limit = line_start + _LONGEST_ROW + 1
        if len(data) >= limit and all(data.find(end, line_start, limit) < 0 for end in b"\n\r"):
            raise _too_long(path, data.count(b"\n", 0, line_start) + 1, f"{_LONGEST_ROW:,} bytes")
        line_start = max(line_start - 1, *(data.rfind(end, line_start) for end in b"\n\r")) + 1
    return data


def _too_long(path: Path, line: int, limit: str) -> UserError:
    return UserError(f"{path}, line {line}: longer than {limit}. Split that line, or take it out.")


def read_text(path: Path) -> str:
    """A UTF-8 file, plain or compressed, without its byte-order mark and with its line ends untouched."""
    try:
        with xopen(path, "rb", threads=0) as stream:
            data = _read_bounded(stream, path)
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise UserError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}") from error
    try:
        text = data.decode("utf-8")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UserError(f"{path}, line {line}: not valid UTF-8. Save the file as UTF-8.") from error
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise UserError(f"{path}, line {line}: a NUL byte, as in UTF-16. Save the file as UTF-8 text.")
    return text.removeprefix("\ufeff")


def _raw_lines(path: Path) -> list[str]:
    text = read_text(path)
    if "\n" not in text and "\r" in text.strip():
        raise UserError(f"{path}: its lines end in CR alone. Save it with LF or CRLF line ends.")
    if not text:
        return []
    for mark in _OTHER_BREAKS:  # as clean_sentence, but on the whole text, which is many times faster
        text = text.replace(mark, " ")
    lines = text.removesuffix("\n").replace("\ufeff", "").split("\n")
    if max(map(len, lines)) > LONGEST_LINE:
        number = next(number for number, line in enumerate(lines, 1) if len(line) > LONGEST_LINE)
        raise _too_long(path, number, f"{LONGEST_LINE:,} characters")
    return lines


def read_lines(path: Path) -> list[str]:
    """A file of one sentence a line. Only a line feed ends a line."""
    return [unicodedata.normalize("NFC", line).strip() for line in _raw_lines(path)]


def read_translation(path: Path, reference: Path) -> list[str]:
    """The lines of a file that must have as many as its reference, but for blank ones at its end."""
    lines, expected = read_lines(path), len(_raw_lines(reference))
    if len(lines) < expected or any(lines[expected:]):
        raise UserError(f"{path} has {len(lines)} lines, but {reference} has {expected}.")
    return lines[:expected]


def read_table(path: Path, required: Sequence[str] = ()) -> pd.DataFrame:
    """A user's CSV or TSV as stripped text, indexed by line number, with a lower-case header.

    The delimiter is the one that splits the header into the most cells. Blank rows are left out.
    """
    import pandas as pd

    text = read_text(path)
    first = next((line for line in re.split("[\r\n]", text) if line.strip(',;\t "')), "")
    delimiter = max(",;\t", key=first.count)
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, strict=True, skipinitialspace=True
    )
    rows: dict[int, list[str]] = {}
    line = 1
    try:
        for cells in reader:
            if any(stripped := [clean_sentence(cell) for cell in cells]):
                rows[line] = stripped
            line = reader.line_num + 1
    except csv.Error as error:
        raise UserError(f"{path}, line {line}: broken quoting ({error}).") from error
    if not rows:
        raise UserError(f"{path} is empty.")
    header = [name.lower() for name in rows.pop(min(rows))]
    if missing := [name for name in required if name not in header]:
        raise UserError(
            f"{path}: the first row must name the columns {', '.join(required)}. "
            f"It lacks {', '.join(missing)}; it reads: {first[:100]}"
        )
    if twice := {name for name in header if name and header.count(name) > 1}:
        raise UserError(f"{path}: the column '{min(twice)}' occurs twice.")
    for line, cells in rows.items():
        if any(cells[len(header) :]):
            raise UserError(
                f"{path}, line {line}: {len(cells)} cells under {len(header)} columns. "
                f"Quote cells that hold {delimiter!r}."
            )
    padded = [(cells + [""] * len(header))[: len(header)] for cells in rows.values()]
    table = pd.DataFrame(padded, index=list(rows), columns=header, dtype=str)
    table.attrs["delimiter"] = delimiter
    return table.loc[:, table.columns != ""]


def read_numbers(table: pd.DataFrame, column: str, path: Path) -> pd.Series:
    """A column of `read_table` as floats. Missing is NaN, and "never" is infinity.

    Decimal commas count where the comma is not the delimiter and no cell has a decimal point.
    """
    import pandas as pd

    cells = table[column].str.replace("−", "-").str.lower()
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
    return pd.read_csv(path, dtype=types, keep_default_na=False, na_values=[""])


def is_superseded() -> bool:
    """Whether this process is left over from a run that was killed, and another has begun."""
    return RUN_VARIABLE in os.environ and not Path(os.environ[RUN_VARIABLE]).exists()


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def remove_leftovers(folder: Path, pattern: str = "**/.*") -> None:
    """What killed writers left in a folder: we, and safetensors."""
    for path in list(folder.glob(pattern)):
        if path.name.startswith((_PARTIAL, ".tmp")):
            remove(path)


@contextmanager
def written_aside(path: Path) -> Iterator[Path]:
    """A temporary path with the same ending, which replaces `path` once the block succeeds."""
    aside = path.with_name(f"{_PARTIAL}{uuid.uuid4().hex[:8]}-{path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield aside
        if is_superseded():
            raise UserError(f"A later run of this study has begun, so this job leaves {path} to it.")
        if aside.is_dir() and not aside.is_symlink():
            remove(path)
        aside.replace(path)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise UserError(f"Cannot write {path}: {error.strerror}. Make room, and run again.") from error
    finally:
        remove(aside)


@contextmanager
def folder_aside(path: Path) -> Iterator[Path]:
    """A temporary folder that replaces the folder `path` once the block succeeds."""
    with written_aside(path) as aside:
        aside.mkdir()
        yield aside


def write_text(path: Path, text: str) -> None:
    with written_aside(path) as aside:
        aside.write_text(text, encoding="utf-8", newline="\n")


def write_lines(path: Path, lines: Iterable[str]) -> None:
    write_text(path, "".join(f"{line}\n" for line in lines))


def write_json(path: Path, value: object) -> None:
    write_text(path, json.dumps(value, indent=2, ensure_ascii=False) + "\n")


def write_rows(path: Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """CSV without pandas, whose import would be a good part of a small training job."""
    with written_aside(path) as aside, aside.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream, lineterminator="\n").writerows([header, *rows])


def write_table(path: Path, table: pd.DataFrame) -> None:
    """CSV, compressed where the name ends in .gz. Missing values are empty."""
    with written_aside(path) as aside, xopen(aside, "wt", encoding="utf-8", newline="", threads=0) as stream:
        table.to_csv(stream, index=False, lineterminator="\n")
