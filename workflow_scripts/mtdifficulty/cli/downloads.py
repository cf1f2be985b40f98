"""The steps that fill the download cache."""

from pathlib import Path

import click

from mtdifficulty.cli.options import OUTPUT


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


COMMANDS: list[click.Command] = []
STEPS = [download, download_model]
