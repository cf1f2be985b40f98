"""Parameter types that the subcommands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from mtdifficulty import WORKFLOW

INPUT = click.Path(exists=True, path_type=Path)
INPUT_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
OUTPUT = click.Path(path_type=Path)
PRECISION = click.Choice(["auto", "fp32", "bf16"])


def here_or_packaged(word: str) -> str:
    """A path such as configs/demo.yaml is the package's own, where the current folder has none."""
    shipped = word.startswith(("configs/", "profiles/")) and (WORKFLOW / word).exists()
    return str(WORKFLOW / word) if shipped and not Path(word).exists() else word


class _StudyFile(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return super().convert(here_or_packaged(str(value)), param, ctx)


STUDY_FILE = _StudyFile(exists=True, dir_okay=False, path_type=Path)


class Settings(click.ParamType):
    """A config section as JSON. Its class is named, as in "systems.Recipe", to keep --help quick."""

    name = "json"

    def __init__(self, section: str) -> None:
        self.section = section

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        from importlib import import_module

        module, name = self.section.split(".")
        try:
            return getattr(import_module(f"mtdifficulty.config.{module}"), name).model_validate_json(value)
        except ValueError as error:
            self.fail(str(error), param, ctx)


def hardware_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds --device and --threads, the settings that depend on the machine."""
    command = click.option("--device", type=click.Choice(["auto", "cpu", "cuda"]), default="auto")(command)
    return click.option("--threads", type=click.IntRange(1), default=1)(command)


def training_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds what every training step takes, whichever engine runs it."""
    for option in (
        hardware_options,
        click.option("--output", type=OUTPUT, required=True),
        click.option("--resume", type=OUTPUT, required=True, help="The folder for the last epoch's state."),
        click.option("--version", type=int, required=True, help="Another version's state is not resumed."),
        click.option("--seed", type=int, required=True),
    ):
        command = option(command)
    return command
