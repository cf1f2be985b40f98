"""The command line. Each command imports what it needs when it runs, so that --help is quick."""

import atexit
import gc
import logging
from pathlib import Path
from typing import Any

import click

from mtdifficulty import UserError
from mtdifficulty.cli import studies, tools
from mtdifficulty.cli.steps import Steps


class _PlainErrors(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (UserError, OSError) as error:
            raise click.ClickException(str(error)) from error
        except ModuleNotFoundError as error:
            from mtdifficulty import extras

            if missing := extras.extras_with(error.name or ""):
                raise click.ClickException(extras.advice(missing)) from error
            raise


@click.group(
    cls=_PlainErrors, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(package_name="mtdifficulty")
def main() -> None:
    """How hard is it to translate between these languages, and what explains it?

    Try `demo`. For a study of your own: `init`, `check` its corpus, `plan` what it can show,
    `estimate` its cost, and `run` it.
    """
    # By default the collector walks the libraries' objects again and again as they load, and again at exit.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("mtdifficulty").setLevel(logging.INFO)


@main.group(cls=Steps)
@click.option("--warnings", type=Path, help="Write what undermines the step's results to this file.")
@click.pass_context
def step(context: click.Context, warnings: Path | None) -> None:
    """Run one step of the workflow by hand. `run -np` prints each job's command."""
    from mtdifficulty.warnings import recorded

    context.with_resource(recorded(warnings))


for _command in (*studies.COMMANDS, *tools.COMMANDS):
    main.add_command(_command)
