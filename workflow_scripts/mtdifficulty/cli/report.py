"""The report."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from mtdifficulty.cli.options import INPUT, OUTPUT, Settings

if TYPE_CHECKING:
    from mtdifficulty.config.study import Study


@click.command()
@click.argument("inputs", nargs=-1, type=INPUT, required=True)
@click.option("--study", type=Settings("study.Study"), required=True)
@click.option("--page", type=OUTPUT, required=True)
@click.option("--findings", type=OUTPUT, required=True)
@click.option("--figures", type=OUTPUT, required=True)
@click.option("--tables", type=OUTPUT, required=True)
def write_report(
    inputs: tuple[Path, ...], study: "Study", page: Path, findings: Path, figures: Path, tables: Path
) -> None:
    """Write the page, the findings, the figures and the LaTeX tables.

    INPUTS are the study's tables and corpus files, and folders of one run's translations to quote from.
    """
    from mtdifficulty.report import page as pages
    from mtdifficulty.report.results import read_results

    pages.write_report(read_results(study, inputs), page, findings, figures, tables)


@click.command()
@click.argument("parts", nargs=-1, type=INPUT)
@click.option("--output", type=OUTPUT, required=True)
def gather_warnings(parts: tuple[Path, ...], output: Path) -> None:
    """Join the jobs' warnings into one table, each once."""
    import pandas as pd

    from mtdifficulty.files import read_result, write_table
    from mtdifficulty.warnings import COLUMNS

    tables = [pd.DataFrame(columns=COLUMNS), *map(read_result, parts)]
    write_table(output, pd.concat(tables).drop_duplicates())


COMMANDS: list[click.Command] = []
STEPS = [write_report, gather_warnings]
