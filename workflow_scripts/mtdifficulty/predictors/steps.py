"""The steps that all measures of similarity share."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from mtdifficulty.arguments import Grid, Words
from mtdifficulty.config.systems import Subwords
from mtdifficulty.files import read_result, write_table
from mtdifficulty.predictors import own_tables
from mtdifficulty.predictors.evidence import Evidence, similarities
from mtdifficulty.predictors.similarity import as_table, with_scaled
from mtdifficulty.predictors.text import word_order
from mtdifficulty.predictors.typology import uriel


def measure_similarity(
    measure: str,
    /,
    grid: Grid,
    subword_models: Mapping[str, Path],
    output: Path,
    corpus: Path | None = None,
    subwords: Subwords | None = None,
) -> None:
    """Calls the function that the measure's row names."""
    evidence = Evidence(grid.directions, corpus, subword_models, subwords)
    write_table(output, as_table(similarities(measure, evidence)))


def gather_similarity(
    parts: Sequence[Path], /, grid: Grid, measures: Words, tables: Sequence[Path], output: Path
) -> None:
    """Joins the computed measures and the user's own tables into similarity.csv."""
    computed = pd.concat([read_result(path) for path in parts])
    own = own_tables.read_own_tables(tables, grid.directions)
    table = own_tables.combine(computed, own, measures, grid.directions)
    word_order.warn_of_little_text(table)
    uriel.warn_of_filled(table)
    write_table(output, with_scaled(table))
