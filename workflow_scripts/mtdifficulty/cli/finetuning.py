"""Fine-tuning a pretrained BART, and comparing it with its baseline."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from mtdifficulty import UserError
from mtdifficulty.cli.options import (
    INPUT,
    INPUT_FILE,
    OUTPUT,
    PRECISION,
    Settings,
    hardware_options,
    training_options,
)
from mtdifficulty.cli.tables import output_option, tables_option, write_tables

if TYPE_CHECKING:
    from mtdifficulty.config.analysis import Analysis
    from mtdifficulty.config.finetuning import FinetuningRecipe, PairPreparation

_languages = click.option("--direction", type=(str, str), required=True, help="Source and target.")
_prepared = click.option("--prepared", type=INPUT, required=True, help="The folder that prepare-pair made.")
_pretrained = click.option("--pretrained", type=INPUT, required=True, help="The model's folder.")
_system = click.option("--system", required=True)


@click.command()
@click.argument("folder", type=INPUT)
@output_option
def copy_folder(folder: Path, output: Path) -> None:
    """Copy a downloaded model, whole or not at all."""
    import shutil

    from mtdifficulty.files import atomic_folder

    with atomic_folder(output) as aside:
        shutil.copytree(folder, aside, ignore=shutil.ignore_patterns(".*"), dirs_exist_ok=True)


@click.command()
@click.argument("valid", type=INPUT_FILE)
@_system
@click.option("--subset", type=int, required=True)
@click.option("--cka-sentences", type=int, required=True)
@output_option
def check_dev_set(valid: Path, system: str, subset: int, cka_sentences: int, output: Path) -> None:
    """Stop, before any training, if the dev set is too small for the analyses."""
    from mtdifficulty.files import read_lines, write_lines

    rows = len(read_lines(valid))
    limits = {
        "subset": (subset, rows // 2, "so that the longest and the shortest sentences do not overlap"),
        "cka_sentences": (cka_sentences, rows, "since they are drawn from it"),
    }
    for key, (size, most, why) in limits.items():
        if size > most:
            raise UserError(
                f"systems.{system}.{key} is {size}, but the dev set ({valid}) has {rows} rows. "
                f"It can be at most {most}, {why}. Lower it, or hold out more rows as valid."
            )
    write_lines(output, [f"{rows} rows are enough."])


@click.command()
@click.option("--corpus", type=INPUT, required=True, help="The folder of the splits.")
@_pretrained
@click.option("--settings", type=Settings("finetuning.PairPreparation"), required=True)
@output_option
def prepare_pair(corpus: Path, pretrained: Path, settings: PairPreparation, output: Path) -> None:
    """Check the pretrained model, sample and pre-tokenise a pair's text, and join the two vocabularies."""
    from mtdifficulty.models.bart import pairs as bart_pairs

    bart_pairs.prepare_pair(corpus, pretrained, settings, output)


@click.command()
@_languages
@_prepared
@_pretrained
@click.option("--baseline", type=bool, required=True, help="Whether to start from random weights.")
@click.option("--recipe", type=Settings("finetuning.FinetuningRecipe"), required=True)
@training_options
def finetune(
    direction: tuple[str, str],
    prepared: Path,
    pretrained: Path,
    baseline: bool,
    recipe: FinetuningRecipe,
    seed: int,
    version: int,
    resume: Path,
    output: Path,
    device: str,
    threads: int,
) -> None:
    """Fine-tune one model or train its baseline, or resume either."""
    from functools import partial

    from mtdifficulty.metrics.surface import corpus_bleu
    from mtdifficulty.models.bart import steps as finetuning
    from mtdifficulty.models.hardware import set_up

    pair = finetuning.Direction(prepared, *direction)
    hardware = set_up(device, recipe.precision, threads, output)
    bleu = partial(corpus_bleu, language=pair.target)
    finetuning.finetune(pair, pretrained, baseline, recipe, seed, version, hardware, bleu, resume, output)


@click.command()
@click.argument("weights", type=INPUT_FILE)
@_languages
@_prepared
@click.option("--beam", type=click.IntRange(1), required=True)
@click.option("--precision", type=PRECISION, required=True)
@click.option("--output", type=(OUTPUT, OUTPUT), required=True, help="Folders for the dev and the test set.")
@hardware_options
def translate_finetuned(
    weights: Path,
    direction: tuple[str, str],
    prepared: Path,
    beam: int,
    precision: str,
    output: tuple[Path, Path],
    device: str,
    threads: int,
) -> None:
    """Translate one direction's dev and test sets."""
    from mtdifficulty.models.bart.steps import Direction, translate_held_out
    from mtdifficulty.models.hardware import set_up

    hardware, folders = set_up(device, precision, threads, output[1]), {"valid": output[0], "test": output[1]}
    translate_held_out(Direction(prepared, *direction), weights, beam, hardware, folders)


@click.command()
@click.argument("finetuned", type=INPUT_FILE)
@click.argument("baseline", type=INPUT_FILE)
@_system
@click.option("--seed", type=int, required=True, help="That of the two models.")
@_languages
@_prepared
@_pretrained
@click.option("--sentences", type=int, required=True)
@click.option("--sample-seed", type=int, required=True)
@click.option("--alpha", type=float, required=True)
@output_option
@hardware_options
def cka(
    finetuned: Path,
    baseline: Path,
    system: str,
    seed: int,
    direction: tuple[str, str],
    prepared: Path,
    pretrained: Path,
    sentences: int,
    sample_seed: int,
    alpha: float,
    output: Path,
    device: str,
    threads: int,
) -> None:
    """Compare each layer of the pretrained model with that of the fine-tuned one, and of the baseline."""
    from mtdifficulty.files import write_rows
    from mtdifficulty.models.bart.representations import similarity_to_pretrained
    from mtdifficulty.models.bart.steps import Direction
    from mtdifficulty.models.hardware import set_up

    pair, place = Direction(prepared, *direction), set_up(device, "fp32", threads).device
    trained = {"finetuned": finetuned, "baseline": baseline}
    keys = {"system": system, "seed": seed, "source": pair.source, "target": pair.target}
    found = similarity_to_pretrained(pair, pretrained, trained, seed, sentences, sample_seed, alpha, place)
    rows = [keys | row for row in found]
    write_rows(output, list(rows[0]), (row.values() for row in rows))


@click.command()
@click.argument("results", type=INPUT)
@_system
@_languages
@_prepared
@click.option("--seeds", required=True, help="With spaces between.")
@click.option("--beams", required=True, help="Likewise.")
@click.option("--subset", type=int, required=True)
@click.option("--resamples", type=int, required=True)
@click.option("--settings", type=Settings("measures.Analysis"), required=True)
@output_option
def compare_with_baseline(
    results: Path,
    system: str,
    direction: tuple[str, str],
    prepared: Path,
    seeds: str,
    beams: str,
    subset: int,
    resamples: int,
    settings: Analysis,
    output: Path,
) -> None:
    """One direction's gains, and its first epoch by sentence length. RESULTS is the study's folder."""
    from mtdifficulty.analysis.comparisons.steps import compare_direction

    runs = [list(map(int, numbers.split())) for numbers in (seeds, beams)]
    tables = compare_direction(
        results, prepared, system, direction, runs[0], runs[1], subset, resamples, settings
    )
    write_tables(output, **tables)


@click.command()
@click.argument("parts", nargs=-1, type=INPUT_FILE)
@click.option("--similarity", type=INPUT_FILE, required=True)
@tables_option
def finetuning_tables(parts: tuple[Path, ...], similarity: Path, tables: Path) -> None:
    """Stack the parts of each name, and set the gains against syntactic similarity."""
    from mtdifficulty.analysis.comparisons.steps import gather
    from mtdifficulty.files import read_result

    found = gather(parts, read_result(similarity))
    write_tables(tables, **{f"finetuning_{name}": table for name, table in found.items()})


COMMANDS: list[click.Command] = []
STEPS = [
    copy_folder,
    check_dev_set,
    prepare_pair,
    finetune,
    translate_finetuned,
    cka,
    compare_with_baseline,
    finetuning_tables,
]
