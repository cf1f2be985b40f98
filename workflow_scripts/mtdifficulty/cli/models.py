"""Subwords, and the built-in engine's steps."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from mtdifficulty.cli.options import (
    INPUT,
    INPUT_FILE,
    OUTPUT,
    PRECISION,
    Settings,
    hardware_options,
    training_options,
)

if TYPE_CHECKING:
    from mtdifficulty.config.systems import Recipe, Subwords

SIDE = (INPUT_FILE, INPUT_FILE, INPUT_FILE)
FOLDERS = (INPUT, INPUT, INPUT)
Paths = tuple[Path, Path, Path]


@click.command()
@click.argument("text", type=INPUT_FILE)
@click.option("--settings", type=Settings("systems.Subwords"), required=True)
@click.option("--output", type=OUTPUT, required=True)
def subwords(text: Path, settings: Subwords, output: Path) -> None:
    """Learn one language's SentencePiece model."""
    from mtdifficulty.files import atomic_write, read_lines
    from mtdifficulty.models.subwords import Vocabulary, train_subwords

    with atomic_write(output) as aside:
        aside.write_bytes(train_subwords(read_lines(text), settings))
    click.echo(f"{len(Vocabulary(output))} subwords; {settings.vocabulary} were asked for.")


@click.command()
@click.option(
    "--source", type=SIDE, help="Subwords, training and validation text. A language model has none."
)
@click.option("--target", type=SIDE, required=True, help="The same for the target.")
@click.option("--language", required=True, help="The target's, for BLEU.")
@click.option("--recipe", type=Settings("systems.Recipe"), required=True)
@training_options
def train(
    source: Paths | None,
    target: Paths,
    language: str,
    recipe: Recipe,
    seed: int,
    version: int,
    resume: Path,
    output: Path,
    device: str,
    threads: int,
) -> None:
    """Train one model from scratch, or resume it."""
    from functools import partial

    from mtdifficulty.metrics.surface import corpus_bleu
    from mtdifficulty.models.engine.run_files import Side
    from mtdifficulty.models.engine.steps import train_model
    from mtdifficulty.models.hardware import set_up

    hardware = set_up(device, recipe.precision, threads, output)
    bleu = partial(corpus_bleu, language=language)
    train_model(
        Side(*source) if source else None,
        Side(*target),
        recipe,
        seed,
        version,
        hardware,
        bleu,
        resume,
        output,
    )


@click.command()
@click.argument("sources", nargs=-1, required=True)
@click.option("--target", required=True)
@click.option("--folders", type=FOLDERS, required=True, help="Corpus, subwords and models.")
@click.option("--beam", type=click.IntRange(1), required=True)
@click.option("--precision", type=PRECISION, required=True)
@click.option("--output", type=OUTPUT, required=True)
@hardware_options
def translate(
    sources: tuple[str, ...],
    target: str,
    folders: Paths,
    beam: int,
    precision: str,
    output: Path,
    device: str,
    threads: int,
) -> None:
    """Translate the test set from each source into one target."""
    from functools import partial

    from mtdifficulty.models.engine import beam_search
    from mtdifficulty.models.engine.run_files import Folders, translate_test_set
    from mtdifficulty.models.hardware import set_up

    hardware = set_up(device, precision, threads, output)
    search = partial(beam_search.translate, beam=beam, hardware=hardware)
    translate_test_set(
        sources, target, Folders(*folders), search, hardware.device, output, hardware.precision
    )


@click.command()
@click.argument("sources", nargs=-1, required=True)
@click.option("--target", required=True)
@click.option("--folders", type=FOLDERS, required=True, help="Corpus, subwords and models.")
@click.option("--output", type=OUTPUT, required=True)
@click.option("--resamples", type=int, required=True)
@hardware_options
def xmi(
    sources: tuple[str, ...],
    target: str,
    folders: Paths,
    output: Path,
    resamples: int,
    device: str,
    threads: int,
) -> None:
    """Measure the cross-mutual information from each source to one target."""
    from mtdifficulty.metrics.measurement import write_measurements
    from mtdifficulty.metrics.xmi import xmi_scores
    from mtdifficulty.models.engine.run_files import Folders
    from mtdifficulty.models.engine.steps import reference_bits
    from mtdifficulty.models.hardware import set_up

    place, files = set_up(device, "fp32", threads).device, Folders(*folders)
    lm_bits = reference_bits(None, target, files, place)
    found = {
        (source, target): xmi_scores(lm_bits, reference_bits(source, target, files, place), resamples)
        for source in sources
    }
    write_measurements(output, found)


@click.command()
@click.argument("summaries", nargs=-1, type=INPUT_FILE)
@click.option("--epochs", type=OUTPUT, required=True)
@click.option("--training", type=OUTPUT, required=True)
@click.option("--languages", default="", help="Separated by spaces.")
def training_tables(summaries: tuple[Path, ...], epochs: Path, training: Path, languages: str) -> None:
    """Gather the models' epochs and summaries into two tables."""
    from mtdifficulty.files import write_table
    from mtdifficulty.models.tables import gather_runs, warn_about_training

    tables = gather_runs(summaries, languages.split())
    for path, table in zip((epochs, training), tables, strict=True):
        write_table(path, table)
    warn_about_training(*tables)


@click.command()
@click.argument("models", nargs=-1, type=INPUT_FILE)
@click.option("--requested", type=int, required=True)
@click.option("--output", type=OUTPUT, required=True)
def subword_table(models: tuple[Path, ...], requested: int, output: Path) -> None:
    """Record each language's vocabulary size."""
    from mtdifficulty.models.subword_table import write_subword_table

    write_subword_table(models, requested, output)


COMMANDS: list[click.Command] = []
STEPS = [subwords, train, translate, xmi, training_tables, subword_table]
