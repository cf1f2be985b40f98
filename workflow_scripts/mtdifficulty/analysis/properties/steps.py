"""The analysis of Hirak et al., from files to tables."""

from collections.abc import Mapping
from pathlib import Path

from mtdifficulty.analysis.outcomes import Primary
from mtdifficulty.analysis.properties import beams
from mtdifficulty.analysis.properties.joining import analyse
from mtdifficulty.config.properties import PropertyAnalysis
from mtdifficulty.files import read_result
from mtdifficulty.files.results import write_tables
from mtdifficulty.metrics import End


def relate_to_properties(
    scores: Path,
    primary: Path,
    languages: tuple[Path, Path],
    settings: PropertyAnalysis,
    easier: Mapping[str, End],
    tables: Path,
    beam: int | None = None,
) -> None:
    """Writes the gains from a wider beam, and the correlations and regressions with language properties.

    `languages` are properties.csv and genealogy.csv. `beam` is for systems that the settings give none.
    """
    all_scores, leading = read_result(scores), Primary.from_table(read_result(primary))
    metric = beams.choose_metric(all_scores, settings.metric, leading.metric, easier)
    outcomes = beams.outcomes(all_scores, metric, settings, beam)
    properties, genealogy = map(read_result, languages)
    correlations, regressions, coverage = analyse(outcomes, properties, genealogy, settings)
    write_tables(
        tables,
        property_outcomes=outcomes,
        best_beams=beams.best_beams(all_scores, metric),
        property_correlations=correlations,
        property_regressions=regressions,
        property_coverage=coverage,
    )
