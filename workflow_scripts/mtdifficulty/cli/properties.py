"""Language properties, and the analysis of Hirak et al."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mtdifficulty.cli.options import INPUT, INPUT_FILE, OUTPUT, Settings
from mtdifficulty.cli.tables import direction_options, output_option, print_table, tables_option, write_tables

if TYPE_CHECKING:
    from mtdifficulty.config.properties import Properties, PropertyAnalysis


@click.command()
@click.argument("files", nargs=-1, type=INPUT, required=True)
@click.option("--output", type=OUTPUT, help="A file to write to instead.")
def treebank(files: tuple[Path, ...], output: Path | None) -> None:
    """Print a treebank's morphological complexity and word order.

    FILES are the CoNLL-U files of one language, or a folder of them.
    """
    from mtdifficulty.files import write_table
    from mtdifficulty.predictors.properties.steps import measure_treebank

    table = measure_treebank(files)
    if output:
        write_table(output, table)
    else:
        print_table(table)


@click.command()
@click.option("--system", required=True)
@click.option(
    "--language",
    "languages",
    type=(str, INPUT, INPUT_FILE),
    multiple=True,
    required=True,
    help="Its code, its SentencePiece model or a pretrained model's folder, and its test file.",
)
@output_option
def fertility(system: str, languages: tuple[tuple[str, Path, Path], ...], output: Path) -> None:
    """The subwords a word of one system, in each language."""
    from mtdifficulty.files import write_table
    from mtdifficulty.predictors.properties.steps import measure_fertility

    write_table(output, measure_fertility(system, languages))


@click.command()
@direction_options
@click.option("--settings", type=Settings("properties.Properties"), required=True)
@click.option("--table", type=INPUT_FILE)
@click.option("--text", "texts", type=(str, INPUT_FILE), multiple=True, help="A language and its test file.")
@click.option(
    "--treebank", "treebanks", type=(str, INPUT_FILE), multiple=True, help="A language and its measures."
)
@click.option("--fertility", "fertilities", type=INPUT_FILE, multiple=True)
@click.option(
    "--covers", type=(str, str), multiple=True, help="A system and its languages, with commas between."
)
@click.option("--uriel-fill", type=bool, default=False)
@tables_option
def gather_properties(
    sources: list[str],
    targets: list[str],
    settings: "Properties",
    table: Path | None,
    texts: tuple[tuple[str, Path], ...],
    treebanks: tuple[tuple[str, Path], ...],
    fertilities: tuple[Path, ...],
    covers: tuple[tuple[str, str], ...],
    uriel_fill: bool,
    tables: Path,
) -> None:
    """Write properties.csv and genealogy.csv."""
    from mtdifficulty.languages import directions_between
    from mtdifficulty.predictors.properties import steps as property_steps
    from mtdifficulty.predictors.typology import genealogy

    directions = directions_between(sources, targets)
    covered = {system: codes.split(",") for system, codes in covers}
    write_tables(
        tables,
        properties=property_steps.gather_properties(
            directions, settings, table, dict(texts), dict(treebanks), fertilities, covered, uriel_fill
        ),
        genealogy=genealogy.genealogy_table(targets),
    )


@click.command()
@click.option("--scores", type=INPUT_FILE, required=True)
@click.option("--primary", type=INPUT_FILE, required=True)
@click.option("--properties", type=INPUT_FILE, required=True)
@click.option("--genealogy", type=INPUT_FILE, required=True)
@click.option("--beam", type=int, help="For systems that the settings give none.")
@click.option("--easier", default="{}", help="analysis.easier, as JSON.")
@click.option("--settings", type=Settings("properties.PropertyAnalysis"), required=True)
@tables_option
def relate_to_properties(
    scores: Path,
    primary: Path,
    properties: Path,
    genealogy: Path,
    beam: int | None,
    easier: str,
    settings: "PropertyAnalysis",
    tables: Path,
) -> None:
    """Write the gains from a wider beam, and the correlations and regressions with language properties."""
    from mtdifficulty.analysis.outcomes import Primary
    from mtdifficulty.analysis.properties import beams
    from mtdifficulty.analysis.properties.steps import analyse
    from mtdifficulty.files import read_result

    all_scores = read_result(scores)
    leading = Primary.from_table(read_result(primary))
    metric = beams.choose_metric(all_scores, settings.metric, leading.metric, json.loads(easier))
    outcomes = beams.outcomes(all_scores, metric, settings, beam)
    correlations, regressions, coverage = analyse(
        outcomes, read_result(properties), read_result(genealogy), settings
    )
    write_tables(
        tables,
        property_outcomes=outcomes,
        best_beams=beams.best_beams(all_scores, metric),
        property_correlations=correlations,
        property_regressions=regressions,
        property_coverage=coverage,
    )


COMMANDS = [treebank]
STEPS = [treebank, fertility, gather_properties, relate_to_properties]
