"""What the commands that give tables share: their options, and printing and writing the tables."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mtdifficulty.cli.options import OUTPUT

if TYPE_CHECKING:
    import pandas as pd

output_option = click.option("--output", type=OUTPUT, required=True)
tables_option = click.option("--tables", type=OUTPUT, required=True, help="The folder to write to.")


def direction_options(command: Any) -> Any:
    """Adds --sources and --targets, as lists."""
    for name in "--targets", "--sources":
        option = click.option(
            name, required=True, help="With commas between.", callback=lambda _, __, text: text.split(",")
        )
        command = option(command)
    return command


def print_table(table: "pd.DataFrame") -> None:
    from mtdifficulty.files.writing import table_to_csv

    table_to_csv(sys.stdout, table)


def print_rows(header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    from mtdifficulty.files.writing import rows_to_csv

    rows_to_csv(sys.stdout, header, rows)


def write_tables(folder: Path, **tables: "pd.DataFrame") -> None:
    from mtdifficulty.files import write_table

    for name, table in tables.items():
        write_table(folder / f"{name}.csv", table)
