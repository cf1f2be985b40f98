"""Statistics on scores and predictors."""

from itertools import permutations
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mtdifficulty import WORKFLOW, UserError
from mtdifficulty.cli.options import INPUT_FILE, Settings
from mtdifficulty.cli.tables import print_table, tables_option, write_tables

if TYPE_CHECKING:
    from mtdifficulty.config.analysis import Analysis

_settings = click.option("--settings", type=Settings("measures.Analysis"), required=True)


def _family(code: str) -> str:
    from mtdifficulty.predictors.typology.genealogy import family_and_genus

    return family_and_genus(code)[0]


@click.command()
@click.argument("scores", type=INPUT_FILE)
@click.argument("similarity", type=INPUT_FILE)
@click.option("--metric", help="The primary metric.  [default: chrf, or else the first]")
@click.option("--system", help="The primary system.  [default: the first]")
@click.option("--beam", type=click.IntRange(1), help="The primary beam.  [default: the first]")
@click.option(
    "--alpha",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    help="The level of the verdicts, as analysis.alpha.",
)
@click.option(
    "--permutations", type=click.IntRange(100), help="The most permutations, as analysis.permutations."
)
@click.option(
    "--seed", type=click.IntRange(0, 2**31 - 1), help="For sampling permutations, as analysis.seed."
)
def correlate(scores: Path, similarity: Path, **given: object) -> None:
    """Correlate scores with language similarity, and print correlations.csv.

    SCORES needs the columns source,target,metric,value, and SIMILARITY source,target,measure,value.
    """
    from mtdifficulty.analysis.effects import languages_in
    from mtdifficulty.analysis.outcomes import choose_primary
    from mtdifficulty.analysis.similarity import correlations
    from mtdifficulty.config import read_config
    from mtdifficulty.config.analysis import Analysis
    from mtdifficulty.pair_tables import read_pair_table
    from mtdifficulty.predictors.own_tables import read_own_tables
    from mtdifficulty.score_scales import warn_of_two_scales

    named = {key: value for key, value in given.items() if value is not None}
    settings = Analysis.model_validate(read_config(WORKFLOW / "config.yaml")["analysis"] | named)
    values = read_pair_table(scores, "metric")
    warn_of_two_scales(values, scores)
    primary = choose_primary(values, settings)
    measures = read_own_tables([similarity], list(permutations(languages_in(values), 2)))
    table = correlations.correlate(values, measures, primary, settings, _family)
    if not table["n"].any():
        raise UserError(f"No direction has a value in both {scores} and {similarity}.")
    if absent := sorted({*languages_in(values)} - {*languages_in(measures.dropna(subset="value"))}):
        click.echo(f"{similarity} lacks {', '.join(absent)}, whose scores are left out.", err=True)
    print_table(table)


@click.command()
@click.option("--scores", type=INPUT_FILE, required=True)
@click.option("--similarity", type=INPUT_FILE, required=True)
@click.option("--systems", default="", help="In order of preference, with spaces between.")
@click.option("--metrics", default="", help="Likewise.")
@click.option("--beam", type=int, required=True, help="The preferred one.")
@_settings
@tables_option
def relate_to_similarity(
    scores: Path,
    similarity: Path,
    systems: str,
    metrics: str,
    beam: int,
    settings: "Analysis",
    tables: Path,
) -> None:
    """Choose the primary scores, and write the correlations and the regression."""
    from dataclasses import asdict

    import pandas as pd

    from mtdifficulty.analysis.outcomes import choose_primary, over_seeds
    from mtdifficulty.analysis.similarity import correlations, regression, robustness
    from mtdifficulty.files import read_result

    all_scores, measures = read_result(scores), read_result(similarity)
    primary = choose_primary(all_scores, settings, systems.split(), [beam], metrics.split())
    values = over_seeds(all_scores)
    coefficients, held_out = regression.regress(primary.rows(values), measures, settings)
    write_tables(
        tables,
        primary=pd.DataFrame([asdict(primary)]),
        correlations=correlations.correlate(all_scores, measures, primary, settings, _family),
        within_target=robustness.within_target(primary.run_rows(values), measures),
        leave_one_out=robustness.leave_one_out(primary.rows(values), measures),
        copy_correlations=robustness.copy_correlations(values, measures, primary, settings),
        variance_shares=robustness.variance_shares(primary.run_rows(values)),
        regression=coefficients,
        held_out=held_out,
    )


@click.command()
@click.option("--scores", type=INPUT_FILE, required=True)
@click.option("--resamples", type=INPUT_FILE, required=True)
@click.option("--alpha", type=float, required=True)
@tables_option
def estimate_intervals(scores: Path, resamples: Path, alpha: float, tables: Path) -> None:
    """Intervals on scores and on gains, and each target's highest and lowest source."""
    from mtdifficulty.analysis import intervals
    from mtdifficulty.analysis.row_scores import mean_over_seeds, read_in_parts
    from mtdifficulty.files import read_result

    estimates = intervals.estimate_scores(
        read_result(scores), mean_over_seeds(read_in_parts(resamples), "resample")
    )
    write_tables(
        tables,
        intervals=intervals.score_intervals(estimates, alpha),
        gains=intervals.gains_over_copying(estimates, alpha),
        beam_gains=intervals.gains_over_narrowest_beam(estimates, alpha),
        extreme_sources=intervals.extreme_sources(estimates, alpha),
    )


@click.command()
@click.option("--primary", type=INPUT_FILE, required=True)
@click.option("--sentences", type=INPUT_FILE, required=True)
@click.option("--indicators", type=INPUT_FILE, required=True)
@click.option("--meta", type=INPUT_FILE, help="test.meta.csv, where there is a corpus.")
@click.option("--min-sentences", type=int, required=True)
@_settings
@tables_option
def compare_sentence_groups(
    primary: Path,
    sentences: Path,
    indicators: Path,
    meta: Path | None,
    min_sentences: int,
    settings: "Analysis",
    tables: Path,
) -> None:
    """Score differences by translatability indicator and by original language."""
    import pandas as pd

    from mtdifficulty.analysis import sentence_groups
    from mtdifficulty.analysis.outcomes import Primary
    from mtdifficulty.analysis.row_scores import mean_over_seeds, read_in_parts
    from mtdifficulty.files import read_result

    leading = Primary.from_table(read_result(primary))
    scores = sentence_groups.sentence_scores(
        mean_over_seeds(read_in_parts(sentences, leading.system), "row"), leading
    )
    originals = read_result(meta)["original_language"] if meta else pd.Series(dtype=str)
    by_target, overall = sentence_groups.indicator_differences(
        scores, read_result(indicators), leading, min_sentences, settings
    )
    write_tables(
        tables,
        indicator_differences=by_target,
        indicator_summary=overall,
        original_language=sentence_groups.original_language_differences(
            scores, originals, min_sentences, settings
        ),
    )


COMMANDS = [correlate]
STEPS = [relate_to_similarity, estimate_intervals, compare_sentence_groups]
