"""Relating scores to similarity, from files to tables."""

import sys
from collections.abc import Mapping
from dataclasses import asdict
from itertools import permutations
from pathlib import Path

import pandas as pd

from mtdifficulty import WORKFLOW, UserError
from mtdifficulty.analysis.effects import languages_in
from mtdifficulty.analysis.outcomes import Primary, choose_primary, over_seeds
from mtdifficulty.analysis.similarity import correlations, regression, robustness
from mtdifficulty.analysis.similarity.pivot import with_pivot_tests
from mtdifficulty.arguments import Words
from mtdifficulty.config import read_config
from mtdifficulty.config.analysis import Analysis
from mtdifficulty.files import read_result
from mtdifficulty.files.results import write_tables
from mtdifficulty.pair_tables import read_pair_table
from mtdifficulty.predictors.own_tables import read_own_tables
from mtdifficulty.predictors.typology.genealogy import family_and_genus
from mtdifficulty.score_scales import warn_of_two_scales


def _correlate(
    scores: pd.DataFrame, measures: pd.DataFrame, primary: Primary, settings: Analysis
) -> pd.DataFrame:
    table = correlations.correlate(
        scores, measures, primary, settings, lambda code: family_and_genus(code)[0]
    )
    return with_pivot_tests(table, over_seeds(scores), measures, settings.alpha)


def relate_to_similarity(
    scores: Path,
    similarity: Path,
    beam: int,
    settings: Analysis,
    tables: Path,
    systems: Words = (),
    metrics: Words = (),
) -> None:
    """Chooses the primary scores, and writes the correlations and the regression.

    `beam`, `systems` and `metrics` are the preferred ones.
    """
    all_scores, measures = read_result(scores), read_result(similarity)
    primary = choose_primary(all_scores, settings, systems, [beam], metrics)
    values = over_seeds(all_scores)
    coefficients, held_out = regression.regress(primary.rows(values), measures, settings)
    write_tables(
        tables,
        primary=pd.DataFrame([asdict(primary)]),
        correlations=_correlate(all_scores, measures, primary, settings),
        within_target=robustness.within_target(primary.run_rows(values), measures),
        leave_one_out=robustness.leave_one_out(primary.rows(values), measures),
        copy_correlations=robustness.copy_correlations(values, measures, primary, settings),
        variance_shares=robustness.variance_shares(primary.run_rows(values)),
        regression=coefficients,
        held_out=held_out,
    )


def correlate_tables(scores: Path, similarity: Path, given: Mapping[str, object]) -> pd.DataFrame:
    """correlations.csv for a user's two tables. `given` replaces defaults of the section `analysis`."""
    settings = Analysis.model_validate(read_config(WORKFLOW / "config.yaml")["analysis"] | given)
    values = read_pair_table(scores, "metric")
    warn_of_two_scales(values, scores)
    primary = choose_primary(values, settings)
    measures = read_own_tables([similarity], list(permutations(languages_in(values), 2)))
    table = _correlate(values, measures, primary, settings)
    if not table["n"].any():
        raise UserError(f"No direction has a value in both {scores} and {similarity}.")
    if absent := sorted({*languages_in(values)} - {*languages_in(measures.dropna(subset="value"))}):
        print(f"{similarity} lacks {', '.join(absent)}, whose scores are left out.", file=sys.stderr)
    return table
