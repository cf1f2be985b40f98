"""Language similarity, translatability indicators, and what a study can show before it runs."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mtdifficulty import UserError
from mtdifficulty.cli.options import INPUT, INPUT_FILE, OUTPUT, STUDY_FILE, Settings
from mtdifficulty.cli.tables import direction_options, output_option, print_table

if TYPE_CHECKING:
    from mtdifficulty.config.analysis import WordOrder
    from mtdifficulty.config.systems import Subwords

_grambank = click.option("--grambank", type=INPUT, help="Your CLDF copy of Grambank, for the installed data.")


@click.command()
@click.argument("languages", nargs=-1, required=True)
@click.option("--uriel-fill", is_flag=True, help="Give a language with no data lang2vec's all-ones vector.")
@_grambank
def similarity(languages: tuple[str, ...], uriel_fill: bool, grambank: Path | None) -> None:
    """Print URIEL's and Grambank's similarities between languages, as in: similarity da sv fi."""
    from mtdifficulty.languages import directions_between
    from mtdifficulty.predictors.similarity import with_scaled
    from mtdifficulty.predictors.typology import databases, grambank_data

    codes = " ".join(languages).replace(",", " ").split()
    if twice := [code for code in codes if codes.count(code) > 1]:
        raise UserError(f"The language '{twice[0]}' is given twice.")
    if len(codes) < 2:
        raise UserError("Give at least two languages, as in: similarity da sv fi")
    directions = directions_between(codes, codes)
    table = databases.similarity_table(directions, uriel_fill, grambank_data.load(grambank))
    print_table(with_scaled(table))


@click.command()
@click.argument("conllu", type=INPUT_FILE)
def indicators(conllu: Path) -> None:
    """Count the sentences of a CoNLL-U file that have each translatability indicator."""
    from mtdifficulty.predictors.indicators.definitions import indicator_table, undecidable
    from mtdifficulty.predictors.treebank import read_conllu

    sentences = [sentence.tokens for sentence in read_conllu(conllu)]
    for reason in dict.fromkeys(undecidable(sentences).values()):
        click.echo(f"{conllu}: {reason}.", err=True)
    counts = indicator_table(sentences).sum(min_count=1).rename("sentences")
    print_table(counts.rename_axis("indicator").reset_index())


@click.command()
@click.option("--configfile", type=STUDY_FILE, help="The study; without it, the paper's.")
def plan(configfile: Path | None) -> None:
    """Show whether a study can answer its question, with no corpus, network or training."""
    from mtdifficulty.analysis.similarity.correlations import smallest_p
    from mtdifficulty.config import load_study, read_config
    from mtdifficulty.predictors.plan import describe
    from mtdifficulty.scored_directions import scored_directions

    study = load_study(read_config(configfile) if configfile else None)
    click.echo(describe(study, scored_directions(study), partial(smallest_p, settings=study.analysis)))


@click.command()
@direction_options
@click.option("--uriel-fill", type=bool, required=True)
@_grambank
@click.option("--coverage", type=OUTPUT, required=True)
@click.option("--diversity", "statistics", type=OUTPUT, required=True)
@click.option("--pca", type=OUTPUT, required=True)
@output_option
def typology(
    sources: list[str],
    targets: list[str],
    uriel_fill: bool,
    grambank: Path | None,
    coverage: Path,
    statistics: Path,
    pca: Path,
    output: Path,
) -> None:
    """Look the languages up in URIEL and Grambank."""
    from mtdifficulty.files import write_table
    from mtdifficulty.languages import directions_between
    from mtdifficulty.predictors.typology import databases, diversity, grambank_data

    codes, data = list(dict.fromkeys(sources + targets)), grambank_data.load(grambank)
    write_table(output, databases.similarity_table(directions_between(sources, targets), uriel_fill, data))
    write_table(coverage, databases.coverage_table(codes, uriel_fill, data))
    write_table(statistics, diversity.diversity_table(codes, data))
    write_table(pca, diversity.pca_table(codes, data))


@click.command()
@click.option(
    "--language", "languages", type=(str, INPUT_FILE, INPUT_FILE), multiple=True, metavar="CODE MODEL TEXT"
)
@click.option(
    "--learn", type=Settings("systems.Subwords"), help="MODEL is then the training text, which may be empty."
)
@output_option
def subword_overlap(
    languages: tuple[tuple[str, Path, Path], ...], learn: Subwords | None, output: Path
) -> None:
    """Measure the subwords that each two languages share in the test set."""
    from mtdifficulty.files import write_table
    from mtdifficulty.predictors import steps

    write_table(output, steps.measure_subword_overlap(languages, learn))


@click.command()
@click.option("--language", type=(str, INPUT_FILE), required=True, metavar="CODE TEXT")
@click.option(
    "--partner", "partners", type=(str, INPUT_FILE), multiple=True, required=True, metavar="CODE TEXT"
)
@click.option(
    "--learn-from",
    type=(str, INPUT_FILE),
    multiple=True,
    metavar="CODE TEXT",
    help="More parallel text for the aligner, such as the training rows. Each language needs as many.",
)
@click.option("--settings", type=Settings("measures.WordOrder"), required=True)
@click.option("--links", type=OUTPUT, required=True)
@output_option
def word_order(
    language: tuple[str, Path],
    partners: tuple[tuple[str, Path], ...],
    learn_from: tuple[tuple[str, Path], ...],
    settings: WordOrder,
    links: Path,
    output: Path,
) -> None:
    """Align one language's test words with each partner's, and measure their reordering."""
    from mtdifficulty.predictors import steps

    steps.measure_word_order(language, dict(partners), learn_from, settings, output, links)


@click.command()
@click.argument("parts", nargs=-1, type=INPUT_FILE, required=True)
@direction_options
@click.option("--measure", "measures", multiple=True)
@click.option("--table", "tables", type=INPUT_FILE, multiple=True)
@output_option
def gather_similarity(
    parts: tuple[Path, ...],
    sources: list[str],
    targets: list[str],
    measures: tuple[str, ...],
    tables: tuple[Path, ...],
    output: Path,
) -> None:
    """Join the computed measures and the user's own into similarity.csv."""
    from mtdifficulty.files import write_table
    from mtdifficulty.languages import directions_between
    from mtdifficulty.predictors import steps

    directions = directions_between(sources, targets)
    write_table(output, steps.gather_similarity(parts, tables, measures, directions))


@click.command()
@output_option
def download_tagger(output: Path) -> None:
    """Fetch spaCy's small English model from conda-forge."""
    from mtdifficulty.predictors.indicators.spacy_download import download_english_model

    download_english_model(output)


@click.command()
@click.argument("text", type=INPUT_FILE)
@click.option("--language", required=True)
@click.option("--model", type=INPUT, required=True)
@output_option
def tag(text: Path, language: str, model: Path, output: Path) -> None:
    """Tag a file of one sentence a line with a spaCy model, as CoNLL-U."""
    from mtdifficulty.files import read_lines, write_lines
    from mtdifficulty.predictors.indicators import spacy_tagger

    write_lines(output, spacy_tagger.tag(spacy_tagger.load_model(model, language), read_lines(text)))


@click.command()
@click.option("--tagger", "taggers", type=(str, str, str), multiple=True, metavar="CODE TAGGER NOTE")
@click.option("--tagged", type=(str, INPUT_FILE, INPUT_FILE), multiple=True, metavar="CODE CONLLU TEXT")
@click.option("--taggers", "taggers_table", type=OUTPUT, required=True)
@output_option
def sentence_indicators(
    taggers: tuple[tuple[str, str, str], ...],
    tagged: tuple[tuple[str, Path, Path], ...],
    taggers_table: Path,
    output: Path,
) -> None:
    """Mark each tagged test sentence's indicators."""
    from mtdifficulty.files import write_table
    from mtdifficulty.predictors import steps

    table, told = steps.gather_indicators(taggers, {code: (conllu, text) for code, conllu, text in tagged})
    write_table(output, table)
    write_table(taggers_table, told)


COMMANDS = [similarity, indicators, plan]
STEPS = [typology, subword_overlap, word_order, gather_similarity, download_tagger, tag, sentence_indicators]
