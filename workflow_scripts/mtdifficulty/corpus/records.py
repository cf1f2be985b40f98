"""JSON Lines and Parquet files as one table of text. A file has all languages, or else one of them."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from mtdifficulty import UserError
from mtdifficulty.corpus.archives import naming_damage
from mtdifficulty.corpus.codes import match_languages
from mtdifficulty.corpus.lines import parse_name, plain_name, split_in_name
from mtdifficulty.files import clean_sentence, read_text

_ENDINGS = (".jsonl", ".ndjson", ".parquet")
_SENTENCE_FIELDS = ("utt", "text", "sentence")  # one of these makes it a file of one language
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")  # JSON can escape these
_SPLIT_FIELDS = ("split", "partition")


def holds_records(path: Path) -> bool:
    return plain_name(path).lower().endswith(_ENDINGS)


def read_records(
    folder: Path, paths: Sequence[Path], languages: list[str] | None
) -> tuple[pd.DataFrame, list[str]]:
    """The cells, indexed by where they are, and notes."""
    if not (paths := list(filter(holds_records, paths))):
        raise UserError(
            f"{folder} has no file that ends in {', '.join(_ENDINGS)}. For plain text, use format: lines."
        )
    if _sentence_field(next(_records(paths[0]))[1]) is None:
        table = pd.concat([_read_file(folder, path) for path in paths]).fillna("")
    else:
        paths, table = _join_languages(folder, paths, languages)
    return table, [f"Files: {', '.join(str(path.relative_to(folder)) for path in paths)}"]


def _sentence_field(fields: Mapping[str, Any] | pd.DataFrame) -> str | None:
    return next((name for name in _SENTENCE_FIELDS if name in fields), None)


def _records(path: Path) -> Iterator[tuple[str, Mapping[str, Any]]]:
    """At least one, each with its place in the file."""
    found = _parquet_rows(path) if path.suffix.lower() == ".parquet" else _json_lines(path)
    if (first := next(found, None)) is None:
        raise UserError(f"{path} has no rows.")
    yield first
    yield from found


def _parquet_rows(path: Path) -> Iterator[tuple[str, Mapping[str, Any]]]:
    import polars

    with naming_damage(path, "Parquet"), path.open("rb") as stream:
        table = polars.read_parquet(stream)
    return ((f"row {number}", row) for number, row in enumerate(table.iter_rows(named=True), 1))


def _json_lines(path: Path) -> Iterator[tuple[str, Mapping[str, Any]]]:
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if not line.strip():
            continue
        try:
            if not isinstance(record := json.loads(line), dict):
                raise ValueError("it has no field names")
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", error)
            raise UserError(f"{path}, line {number}: not one whole JSON object ({cause}).") from error
        yield f"line {number}", record


def _cells(record: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """A nested field is named as in translation.da. Lists are left out."""
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _cells(value, f"{prefix}{name}.")
        elif not isinstance(value, list):
            # NaN is how pandas writes a missing value.
            yield prefix + name, "" if value is None or value != value else clean_sentence(str(value))


def _read_file(folder: Path, path: Path) -> pd.DataFrame:
    """Ids are often counted within each split, so a split in the file's name becomes part of them."""
    name = path.relative_to(folder)
    rows = {f"{name} {place}": dict(_cells(record)) for place, record in _records(path)}
    table = pd.DataFrame(list(rows.values()), index=list(rows), dtype=str).fillna("")
    if broken := [place for place, cells in rows.items() if _NOT_TEXT.search("".join(cells.values()))]:
        raise UserError(f"{folder / broken[0]}: a field holds NUL, or half of a character. Take it out.")
    if split := split_in_name(name):
        if "id" in table:
            table["id"] = f"{split}-" + table["id"]
        if not any(field in table for field in _SPLIT_FIELDS):
            table["split"] = split
    return table


def _join_languages(
    folder: Path, paths: Sequence[Path], languages: list[str] | None
) -> tuple[list[Path], pd.DataFrame]:
    """The files that were read, and their rows joined by id, or where there is none by position."""
    files: dict[str, list[Path]] = defaultdict(list)
    for path in paths:
        if not (
            named := parse_name(path.relative_to(folder).with_name(Path(plain_name(path)).stem), languages)
        ):
            raise UserError(
                f"{path} holds one language, so its name or its folder's must be a language code."
            )
        files[named[0]].append(path)
    codes = sorted(match_languages(languages or sorted(files), files, folder).values())
    tables = {code: _one_language(folder, files[code]) for code in codes}
    first = tables[codes[0]]
    for code, table in tables.items():
        if ("id" in table) != ("id" in first) or ("id" not in table and not table.index.equals(first.index)):
            raise UserError(
                f"{files[code][0]} and {files[codes[0]][0]} cannot be joined: they need an id in every row, "
                f"or else equally many rows ({len(table):,} and {len(first):,} here)."
            )
    joined = pd.concat({f"translation.{code}": table.pop("text") for code, table in tables.items()}, axis=1)
    if not all(table.index.equals(first.index) for table in tables.values()):
        # Files that differ in order give one order, whichever languages are read.
        joined = joined.loc[sorted(joined.index, key=lambda name: (len(name), name))]
    about = pd.concat(tables.values()).loc[lambda rows: ~rows.index.duplicated()]
    read = [path for code in codes for path in files[code]]
    return read, joined.join(about).fillna("").set_index("place")


def _one_language(folder: Path, paths: Sequence[Path]) -> pd.DataFrame:
    """Indexed by what names a row in every language. The sentence is in `text`."""
    table = pd.concat([_read_file(folder, path) for path in paths]).fillna("").reset_index(names="place")
    if (field := _sentence_field(table)) is None:
        raise UserError(
            f"{paths[0]} has none of the fields {', '.join(_SENTENCE_FIELDS)}, as other files do."
        )
    table = table.assign(text=table[field]).filter(["text", "place", "id", "document", *_SPLIT_FIELDS])
    if "id" not in table:
        splits = table.get("split", pd.Series("", table.index))
        return table.set_axis(splits + " " + table.groupby(splits).cumcount().astype(str))
    if (repeated := table["id"].duplicated()).any():
        place, name = table.loc[repeated, ["place", "id"]].iloc[0]
        raise UserError(f"{folder / place}: the id '{name}' is empty or occurs twice in this language.")
    return table.set_axis(table["id"].tolist())
