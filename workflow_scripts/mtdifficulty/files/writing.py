"""Atomic writes, which succeed only while their run is the study's latest."""

from __future__ import annotations

import csv
import errno
import json
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING

from xopen import xopen

from mtdifficulty import UserError
from mtdifficulty.files.formulas import map_text, marked_as_text

if TYPE_CHECKING:
    import pandas as pd

_PARTIAL = ".partial-"  # begins the name of what is still being written
# Names a file that exists for as long as no later run of the study has begun. Jobs inherit it.
RUN_VARIABLE = "MTDIFFICULTY_RUN"


def is_superseded() -> bool:
    """Whether this process is left over from a run that was killed, and another has begun."""
    return RUN_VARIABLE in os.environ and not Path(os.environ[RUN_VARIABLE]).exists()


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def remove_leftovers(folder: Path, pattern: str = "**/.*") -> None:
    """Removes the temporary files that killed jobs left in a folder: ours, and those of safetensors."""
    for path in list(folder.glob(pattern)):
        if path.name.startswith((_PARTIAL, ".tmp")):
            remove(path)


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """A temporary path with the same ending, which replaces `path` once the block succeeds."""
    temporary = path.with_name(f"{_PARTIAL}{uuid.uuid4().hex[:8]}-{path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield temporary
        if is_superseded():
            raise UserError(f"A later run of this study has begun, so this job leaves {path} to it.")
        if temporary.is_dir() and not temporary.is_symlink():
            remove(path)
        temporary.replace(path)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise UserError(f"Cannot write {path}: {error.strerror}. Make room, and run again.") from error
    finally:
        remove(temporary)


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """A temporary folder that replaces the folder `path` once the block succeeds."""
    with atomic_write(path) as temporary:
        temporary.mkdir()
        yield temporary


def write_text(path: Path, text: str) -> None:
    with atomic_write(path) as temporary:
        temporary.write_text(text, encoding="utf-8", newline="\n")


def write_lines(path: Path, lines: Iterable[str]) -> None:
    write_text(path, "".join(f"{line}\n" for line in lines))


def write_json(path: Path, value: object) -> None:
    write_text(path, json.dumps(value, indent=2, ensure_ascii=False) + "\n")


def rows_to_csv(stream: IO[str], header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    csv.writer(stream, lineterminator="\n").writerows(map(marked_as_text, row) for row in [header, *rows])


def table_to_csv(stream: IO[str], table: pd.DataFrame) -> None:
    map_text(table, marked_as_text).to_csv(stream, index=False, lineterminator="\n")


def write_rows(path: Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """CSV without pandas, whose import would be a good part of a small training job."""
    with atomic_write(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as stream:
        rows_to_csv(stream, header, rows)


def write_table(path: Path, table: pd.DataFrame) -> None:
    """CSV, compressed where the name ends in .gz. Missing values are empty."""
    with (
        atomic_write(path) as temporary,
        xopen(temporary, "wt", encoding="utf-8", newline="", threads=0) as stream,
    ):
        table_to_csv(stream, table)
