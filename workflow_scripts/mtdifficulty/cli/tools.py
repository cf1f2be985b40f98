"""The commands that need no study."""

import sys
from pathlib import Path

import click

INPUT = click.Path(exists=True, path_type=Path)
INPUT_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("source", type=INPUT)
@click.option("--languages", default="", help='Only these, as in "da sv fi".')
@click.option(
    "--format",
    "corpus_format",
    type=click.Choice(["lines", "table", "pairs", "costep", "homeassistant"]),
    help="By default, judged from SOURCE.",
)
def check(source: Path, languages: str, corpus_format: str | None) -> None:
    """Show a corpus's languages and rows, and anything wrong or suspicious."""
    from mtdifficulty.arguments import split_words
    from mtdifficulty.corpus.survey import guess_format, survey
    from mtdifficulty.languages import lookup

    codes = [lookup(code).code for code in split_words(languages)]
    click.echo("\n".join(survey(source, corpus_format or guess_format(source), codes or None)))


@click.command()
@click.argument("a", type=INPUT_FILE)
@click.argument("b", type=INPUT_FILE)
@click.option("--aligner", type=click.Choice(["builtin", "hunalign"]), default="builtin", show_default=True)
@click.option("--sure", is_flag=True, help="Leave out doubtful links, as the workflow does.")
@click.option("--documents", is_flag=True, help="A blank line ends a document; both files have equally many.")
def align(a: Path, b: Path, aligner: str, sure: bool, documents: bool) -> None:
    """Align two files of one sentence per line. Prints links such as [0, 1]:[0], counting from 0."""
    from mtdifficulty.corpus.alignment.lines import align_lines
    from mtdifficulty.files import read_lines

    links = align_lines(read_lines(a), read_lines(b), aligner, only_sure=sure, documents=documents)
    sys.stdout.write("".join([f"{source}:{target}\n" for source, target in links]))


@click.command()
@click.argument("hypotheses", type=INPUT_FILE)
@click.option("--reference", type=INPUT_FILE, required=True)
@click.option(
    "--language", help="The target's code. It picks BLEU's tokenizer for Chinese, Japanese or Thai."
)
@click.option("--bertscore", is_flag=True, help="Add BERTScore, which downloads multilingual BERT once.")
def score(hypotheses: Path, reference: Path, language: str | None, bertscore: bool) -> None:
    """Score a file of translations, one sentence per line."""
    from mtdifficulty.difficulty.single_file import score_file
    from mtdifficulty.files.results import print_rows

    print_rows(("metric", "value", "signature"), score_file(hypotheses, reference, language, bertscore))


@click.command()
@click.argument("languages", nargs=-1, required=True)
@click.option("--uriel-fill", is_flag=True, help="Give a language with no data lang2vec's all-ones vector.")
@click.option("--grambank", type=INPUT, help="Your CLDF copy of Grambank, for the installed data.")
def similarity(languages: tuple[str, ...], uriel_fill: bool, grambank: Path | None) -> None:
    """Print URIEL's and Grambank's similarities between languages, as in: similarity da sv fi."""
    from mtdifficulty.arguments import split_words
    from mtdifficulty.files.results import print_table
    from mtdifficulty.predictors.typology.steps import similarity_between

    print_table(similarity_between(split_words(" ".join(languages)), uriel_fill, grambank))


@click.command()
@click.argument("conllu", type=INPUT_FILE)
def indicators(conllu: Path) -> None:
    """Count the sentences of a CoNLL-U file that have each translatability indicator."""
    from mtdifficulty.files.results import print_table
    from mtdifficulty.predictors.indicators.steps import count_indicators

    print_table(count_indicators(conllu))


@click.command()
@click.argument("files", nargs=-1, type=INPUT, required=True)
@click.option("--output", type=Path, help="A file to write to instead.")
def treebank(files: tuple[Path, ...], output: Path | None) -> None:
    """Print a treebank's morphological complexity and word order.

    FILES are the CoNLL-U files of one language, or a folder of them.
    """
    from mtdifficulty.files.results import print_table
    from mtdifficulty.predictors.properties.steps import measure_treebank, write_treebank_measures

    if output:
        write_treebank_measures(files, output)
    else:
        print_table(measure_treebank(files))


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
    from mtdifficulty.analysis.similarity.steps import correlate_tables
    from mtdifficulty.files.results import print_table

    settings = {key: value for key, value in given.items() if value is not None}
    print_table(correlate_tables(scores, similarity, settings))


COMMANDS = [check, align, score, similarity, indicators, treebank, correlate]
