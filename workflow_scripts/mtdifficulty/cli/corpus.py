"""Checking, aligning and splitting a corpus."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mtdifficulty.cli.options import INPUT, INPUT_FILE, OUTPUT, Settings

if TYPE_CHECKING:
    from mtdifficulty.config.corpus import Corpus

_ALIGNER = click.option(
    "--aligner", type=click.Choice(["builtin", "hunalign"]), default="builtin", show_default=True
)


def _codes(context: click.Context, option: click.Parameter, value: str) -> list[str]:
    from mtdifficulty.languages import lookup

    return [lookup(code).code for code in value.replace(",", " ").split()]


@click.command()
@click.argument("source", type=INPUT)
@click.option("--languages", default="", callback=_codes, help='Only these, as in "da sv fi".')
@click.option(
    "--format",
    "corpus_format",
    type=click.Choice(["lines", "table", "costep", "homeassistant"]),
    help="By default, judged from SOURCE.",
)
def check(source: Path, languages: list[str], corpus_format: str | None) -> None:
    """Show a corpus's languages and rows, and anything wrong or suspicious."""
    from mtdifficulty.corpus.survey import guess_format, survey

    click.echo("\n".join(survey(source, corpus_format or guess_format(source), languages or None)))


@click.command()
@click.argument("a", type=INPUT_FILE)
@click.argument("b", type=INPUT_FILE)
@_ALIGNER
@click.option("--sure", is_flag=True, help="Leave out doubtful links, as the workflow does.")
@click.option("--documents", is_flag=True, help="A blank line ends a document; both files have equally many.")
def align(a: Path, b: Path, aligner: str, sure: bool, documents: bool) -> None:
    """Align two files of a sentence a line. Prints a link a line, as in [0, 1]:[0], counting from 0."""
    from mtdifficulty.corpus.alignment.lines import align_lines
    from mtdifficulty.files import read_lines

    links = align_lines(read_lines(a), read_lines(b), aligner, only_sure=sure, documents=documents)
    sys.stdout.write("".join([f"{source}:{target}\n" for source, target in links]))


@click.command()
@click.argument("source", type=INPUT)
@click.option("--languages", required=True, callback=_codes)
@click.option("--originals", required=True, callback=_codes)
@_ALIGNER
@click.option("--sha256", default="")
@click.option("--threads", type=click.IntRange(1), default=1)
@click.option("--output", type=OUTPUT, required=True, help="A folder, which is replaced.")
def align_costep(
    source: Path,
    languages: list[str],
    originals: list[str],
    aligner: str,
    sha256: str,
    threads: int,
    output: Path,
) -> None:
    """Extract the sentences of CoStEP that are one-to-one in all these languages."""
    from mtdifficulty.corpus.costep.extract import Plan, extract
    from mtdifficulty.files.checksums import verified_checksum

    if sha256:
        verified_checksum(source, sha256)
    extract(source, Plan(tuple(languages), tuple(originals), aligner), output, threads)


@click.command()
@click.argument("source", type=INPUT)
@click.argument("languages", nargs=-1, required=True)
@click.option("--corpus", "settings", type=Settings("corpus.Corpus"), required=True)
@click.option("--aligned", type=INPUT, help="The folder that align-costep made of SOURCE.")
@click.option("--seed", type=int, required=True)
@click.option("--trains", type=bool, default=True, help="Whether train and valid must have rows.")
@click.option("--output", type=OUTPUT, required=True, help="A folder.")
def split_corpus(
    source: Path,
    languages: tuple[str, ...],
    settings: Corpus,
    aligned: Path | None,
    seed: int,
    trains: bool,
    output: Path,
) -> None:
    """Check a corpus, and write its train, valid and test sets."""
    from mtdifficulty.corpus.prepare import prepare

    if (settings.format == "costep") != (aligned is not None):
        raise click.UsageError("--aligned goes with the format costep, and with no other.")
    prepare(source, aligned or source, settings, list(languages), seed, trains, output)


@click.command()
@click.option("--corpus", type=INPUT, help="The folder that split-corpus wrote for the study.")
@click.option("--pair-corpus", "pairs", type=INPUT, multiple=True, help="One of a fine-tuned system's own.")
def check_splits(corpus: Path | None, pairs: tuple[Path, ...]) -> None:
    """Warn of the faults in prepared corpora that undermine the results."""
    from mtdifficulty.corpus.split_warnings import warn_of_corpus

    if corpus:
        warn_of_corpus(corpus)
    for folder in pairs:
        warn_of_corpus(folder, of_pair=True)


COMMANDS = [check, align]
STEPS = [align_costep, split_corpus, check_splits]
