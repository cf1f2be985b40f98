"""Looking a study's languages up in the databases."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from mtdifficulty import UserError
from mtdifficulty.arguments import Grid
from mtdifficulty.files import write_table
from mtdifficulty.files.results import write_tables
from mtdifficulty.languages import directions_between
from mtdifficulty.predictors.similarity import with_scaled
from mtdifficulty.predictors.typology import databases, diversity, grambank_data


def typology(grid: Grid, uriel_fill: bool, output: Path, tables: Path, grambank: Path | None = None) -> None:
    """Writes URIEL's and Grambank's similarities to `output`, and what they know of each language."""
    codes, data = list(dict.fromkeys([*grid.sources, *grid.targets])), grambank_data.load(grambank)
    write_table(output, databases.similarity_table(grid.directions, uriel_fill, data))
    write_tables(
        tables,
        coverage=databases.coverage_table(codes, uriel_fill, data),
        diversity=diversity.diversity_table(codes, data),
        grambank_pca=diversity.pca_table(codes, data),
    )


def similarity_between(codes: Sequence[str], uriel_fill: bool, grambank: Path | None) -> pd.DataFrame:
    if twice := [code for code in codes if codes.count(code) > 1]:
        raise UserError(f"The language '{twice[0]}' is given twice.")
    if len(codes) < 2:
        raise UserError("Give at least two languages, as in: similarity da sv fi")
    directions = directions_between(codes, codes)
    return with_scaled(databases.similarity_table(directions, uriel_fill, grambank_data.load(grambank)))
