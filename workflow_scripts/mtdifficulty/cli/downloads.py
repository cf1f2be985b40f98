"""The steps that fill the download cache."""

import sys
from pathlib import Path

import click

from mtdifficulty.cli.options import INPUT, OUTPUT


@click.command()
@click.argument("source")
@click.option("--sha256", default="")
@click.option("--output", type=OUTPUT, required=True)
def download(source: str, sha256: str, output: Path) -> None:
    """Fetch a URL or a wheel, and check its checksum."""
    from mtdifficulty import downloads

    downloads.download(source, sha256, output)


@click.command()
@click.argument("name")
@click.option("--output", type=OUTPUT, required=True)
def download_model(name: str, output: Path) -> None:
    """Fetch a model from the Hugging Face hub."""
    from mtdifficulty import downloads

    downloads.download_model(name, output)


@click.command()
@click.argument("link", type=OUTPUT)
@click.argument("entry", type=OUTPUT)
@click.argument("command", nargs=-1, required=True)
@click.option("--made-from", type=INPUT, help="A file or folder whose checksum ends the entry's name.")
def cached(link: Path, entry: Path, command: tuple[str, ...], made_from: Path | None) -> None:
    """Link to an entry of the cache, which `COMMAND --output ENTRY` makes where it is missing."""
    from mtdifficulty import downloads
    from mtdifficulty.files.checksums import verified_checksum

    if made_from:
        entry = entry.with_name(f"{entry.name}-{verified_checksum(made_from)[:12]}")
    sys.exit(downloads.link_to_cache(link, entry, command))


COMMANDS: list[click.Command] = []
STEPS = [cached, download, download_model]
