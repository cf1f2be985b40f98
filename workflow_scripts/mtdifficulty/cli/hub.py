"""Translating with pretrained models."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from mtdifficulty.cli.options import INPUT, INPUT_FILE, OUTPUT, Settings, hardware_options

if TYPE_CHECKING:
    from mtdifficulty.config.hub import HubSystem
    from mtdifficulty.models.hub.outputs import Output

_SETTINGS = click.option("--settings", type=Settings("hub.HubSystem"), required=True)
_SCRIPTS = click.option(
    "--script",
    "scripts",
    type=(str, str),
    multiple=True,
    help="A language whose test set is not in its usual script, as in: sr Latn.",
)


@click.command()
@click.option(
    "--model",
    "models",
    type=(INPUT, str, str),
    multiple=True,
    required=True,
    help='A folder, a source and its targets, as in: nllb/ en "da sv".',
)
@_SETTINGS
@_SCRIPTS
@click.option("--output", type=OUTPUT, required=True)
def check_hub_languages(
    models: tuple[tuple[Path, str, str], ...],
    settings: HubSystem,
    scripts: tuple[tuple[str, str], ...],
    output: Path,
) -> None:
    """List the codes and the prompt of each direction, and refuse a language that the model lacks."""
    from mtdifficulty.files import write_rows
    from mtdifficulty.models.hub.pretrained import Pretrained

    directions: dict[Path, list[tuple[str, str]]] = {}
    for folder, source, targets in models:
        directions.setdefault(folder, []).extend((source, target) for target in targets.split())
    rows = [
        (*pair, settings.model_for(*pair), w.source_code, w.target_code, f"{w.before}{{text}}{w.after}")
        for folder, pairs in directions.items()
        for pair, w in Pretrained(folder, settings, dict(scripts)).wordings(pairs).items()
    ]
    write_rows(output, ["source", "target", "model", "source_code", "target_code", "prompt"], rows)


@click.command()
@click.argument("model", type=INPUT)
@click.option("--output", type=OUTPUT, required=True)
@click.option("--threads", type=click.IntRange(1), default=1)
def convert_hub_model(model: Path, output: Path, threads: int) -> None:
    """Convert a model for CTranslate2."""
    from mtdifficulty.config.hub import HubSystem
    from mtdifficulty.models.hardware import set_up
    from mtdifficulty.models.hub.conversion import convert
    from mtdifficulty.models.hub.pretrained import Pretrained

    set_up("cpu", "fp32", threads)
    convert(Pretrained(model, HubSystem(kind="hub", model=str(model), max_length=16)), output, threads)


@click.command()
@click.argument("text", type=INPUT_FILE)
@click.option("--source", required=True)
@click.option(
    "--model",
    "models",
    type=(INPUT, str, str),
    multiple=True,
    required=True,
    help='A folder, its conversion or "-", and its targets, as in: nllb/ - "da sv".',
)
@click.option(
    "--beam",
    "beams",
    type=(click.IntRange(1), OUTPUT),
    multiple=True,
    required=True,
    help="A size and its output.",
)
@_SETTINGS
@_SCRIPTS
@click.option("--batch-tokens", type=click.IntRange(0), default=0, help="0 suits the device.")
@click.option("--version", type=int, default=0, help="Part of the resume store's keys.")
@click.option("--resume", type=OUTPUT, required=True)
@hardware_options
def translate_hub(
    text: Path,
    source: str,
    models: tuple[tuple[Path, str, str], ...],
    beams: tuple[tuple[int, Path], ...],
    settings: HubSystem,
    scripts: tuple[tuple[str, str], ...],
    batch_tokens: int,
    version: int,
    resume: Path,
    device: str,
    threads: int,
) -> None:
    """Translate one source into all of a system's targets, at every beam size."""
    from mtdifficulty.files import read_lines
    from mtdifficulty.models.hardware import set_up
    from mtdifficulty.models.hub.outputs import write_decoded
    from mtdifficulty.models.hub.pretrained import Pretrained
    from mtdifficulty.models.hub.sweep import Sweep

    device = set_up(device, "fp32", threads).device.type
    settings = settings.model_copy(update={"batch_tokens": batch_tokens or settings.batch_tokens})
    found: dict[int, dict[str, list[Output]]] = {beam: {} for beam, _ in beams}
    for folder, converted, targets in models:
        conversion = None if converted == "-" else Path(converted)
        sweep = Sweep(
            Pretrained(folder, settings, dict(scripts)), conversion, resume, version, device, threads
        )
        for target, beam, outputs in sweep.translate(read_lines(text), source, targets.split(), list(found)):
            found[beam][target] = outputs
    for beam, path in beams:
        write_decoded(path, found[beam])


@click.command()
@click.argument("decoded", nargs=-1, type=INPUT_FILE)
@click.option("--targets", required=True, help='As in "da sv".')
@click.option("--output", type=OUTPUT, required=True)
def lay_out_translations(decoded: tuple[Path, ...], targets: str, output: Path) -> None:
    """Write a pretrained system's outputs at one beam size as those of any other system."""
    from mtdifficulty.models.hub.outputs import lay_out

    lay_out(decoded, targets.split(), output)


COMMANDS: list[click.Command] = []
STEPS = [check_hub_languages, convert_hub_model, translate_hub, lay_out_translations]
