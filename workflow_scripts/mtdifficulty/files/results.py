"""A step's tables in one folder, and a command's table on standard output."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from mtdifficulty.files.writing import rows_to_csv, table_to_csv, write_table

if TYPE_CHECKING:
    import pandas as pd


def print_table(table: "pd.DataFrame") -> None:
    table_to_csv(sys.stdout, table)


def print_rows(header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    rows_to_csv(sys.stdout, header, rows)


def write_tables(folder: Path, **tables: "pd.DataFrame") -> None:
    for name, table in tables.items():
        write_table(folder / f"{name}.csv", table)
