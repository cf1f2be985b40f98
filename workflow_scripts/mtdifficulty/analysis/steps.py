"""The statistics on resamples and on single sentences, from files to tables."""

from pathlib import Path

import pandas as pd

from mtdifficulty.analysis import intervals, sentence_groups
from mtdifficulty.analysis.outcomes import Primary
from mtdifficulty.analysis.row_scores import mean_over_seeds, read_in_parts
from mtdifficulty.config.analysis import Analysis
from mtdifficulty.files import read_result
from mtdifficulty.files.results import write_tables


def estimate_intervals(scores: Path, resamples: Path, alpha: float, tables: Path) -> None:
    """Writes intervals on scores and on gains, and each target's highest and lowest source."""
    draws = mean_over_seeds(read_in_parts(resamples), "resample")
    estimates = intervals.estimate_scores(read_result(scores), draws)
    write_tables(
        tables,
        intervals=intervals.score_intervals(estimates, alpha),
        gains=intervals.gains_over_copying(estimates, alpha),
        beam_gains=intervals.gains_over_narrowest_beam(estimates, alpha),
        extreme_sources=intervals.extreme_sources(estimates, alpha),
    )


def compare_sentence_groups(
    primary: Path,
    sentences: Path,
    indicators: Path,
    min_sentences: int,
    settings: Analysis,
    tables: Path,
    meta: Path | None = None,
) -> None:
    """Writes score differences by translatability indicator, and by the original language in `meta`."""
    leading = Primary.from_table(read_result(primary))
    rows = mean_over_seeds(read_in_parts(sentences, leading.system), "row")
    scores = sentence_groups.sentence_scores(rows, leading)
    originals = read_result(meta)["original_language"] if meta else pd.Series(dtype=str)
    by_target, overall = sentence_groups.indicator_differences(
        scores, read_result(indicators), leading, min_sentences, settings
    )
    by_original = sentence_groups.original_language_differences(scores, originals, min_sentences, settings)
    write_tables(
        tables, indicator_differences=by_target, indicator_summary=overall, original_language=by_original
    )
