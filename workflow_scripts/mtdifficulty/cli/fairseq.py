"""The fairseq engine's steps. They run in our environment, and find fairseq's on PATH."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from mtdifficulty.cli.models import FOLDERS, SIDE, Paths
from mtdifficulty.cli.options import OUTPUT, Settings, hardware_options, training_options

if TYPE_CHECKING:
    from mtdifficulty.config.systems import Recipe


@click.command()
@click.option("--source", type=SIDE, required=True, help="Subwords, training and validation text.")
@click.option("--target", type=SIDE, required=True, help="The same for the target.")
@click.option("--language", required=True, help="The target's, for BLEU.")
@click.option("--recipe", type=Settings("systems.Recipe"), required=True)
@training_options
def train_fairseq(
    source: Paths,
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
    """Train one model with fairseq, or resume it."""
    from functools import partial

    from mtdifficulty.metrics.surface import corpus_bleu
    from mtdifficulty.models.engine.run_files import Side
    from mtdifficulty.models.fairseq.process import start_fairseq
    from mtdifficulty.models.fairseq.steps import train_model

    bleu = partial(corpus_bleu, language=language)
    with start_fairseq(device, threads) as worker:
        train_model(Side(*source), Side(*target), recipe, seed, version, worker, bleu, resume, output)


@click.command()
@click.argument("sources", nargs=-1, required=True)
@click.option("--target", required=True)
@click.option("--folders", type=FOLDERS, required=True, help="Corpus, subwords and models.")
@click.option("--beam", type=click.IntRange(1), required=True)
@click.option("--output", type=OUTPUT, required=True)
@hardware_options
def translate_fairseq(
    sources: tuple[str, ...], target: str, folders: Paths, beam: int, output: Path, device: str, threads: int
) -> None:
    """Translate the test set from each source into one target, with fairseq."""
    from functools import partial

    import torch

    from mtdifficulty.models.engine.run_files import Folders, translate_test_set
    from mtdifficulty.models.fairseq.commands import generate
    from mtdifficulty.models.fairseq.process import start_fairseq

    with start_fairseq(device, threads) as worker:
        search = partial(generate, worker, beam=beam)
        translate_test_set(sources, target, Folders(*folders), search, torch.device("cpu"), output)


COMMANDS: list[click.Command] = []
STEPS = [train_fairseq, translate_fairseq]
