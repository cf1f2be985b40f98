"""The commands that start, plan and run a study."""

import sys
from pathlib import Path

import click


@click.command()
@click.argument("name", default="mystudy")
@click.option("--small", is_flag=True, help="Models that a laptop trains in seconds; the paper's want a GPU.")
@click.option(
    "--like", default="own-corpus", metavar="STUDY", help="Start from ploeger, or a study in configs/."
)
def init(name: str, small: bool, like: str) -> None:
    """Write a study file and a SLURM profile to edit.

    They are NAME.yaml and profiles/slurm/config.yaml, in the current folder. Nothing is overwritten.
    """
    from mtdifficulty.config.templates import start_study

    for line in start_study(name.removesuffix(".yaml"), like, small):
        click.echo(line)


@click.command()
@click.option("--configfile", metavar="FILE", help="The study; without it, the paper's.")
@click.option(
    "--models", type=click.IntRange(1), metavar="N", help="Compare the designs that N models allow."
)
def plan(configfile: str | None, models: int | None) -> None:
    """Show whether a study can answer its question, with no corpus, network or training."""
    from mtdifficulty.analysis.planning.description import describe
    from mtdifficulty.config import load_study, read_config
    from mtdifficulty.workflow.launch import here_or_packaged

    study = load_study(read_config(Path(here_or_packaged(configfile))) if configfile else None)
    click.echo(describe(study, models))


class _Verbatim(click.Command):
    """Hands on every argument as typed, even the `--` that sets targets off from a list of config files."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, args if args in (["-h"], ["--help"]) else ["--", *args])


@click.command(cls=_Verbatim)
@click.argument("snakemake_options", nargs=-1, type=click.UNPROCESSED)
def run(snakemake_options: tuple[str, ...]) -> None:
    """Run a study in the current folder.

    Takes Snakemake's options. A target goes first: downloads, corpus, models, scores, predictors,
    analysis, or a file. configs/ and profiles/ are the package's own, where this folder lacks them.

    \b
      mtdifficulty run --configfile mystudy.yaml --dry-run
      mtdifficulty run corpus --configfile mystudy.yaml
      mtdifficulty run --configfile mystudy.yaml --profile profiles/slurm
      mtdifficulty run --configfile configs/pretrained-small.yaml
    """
    from mtdifficulty.workflow.launch import become_snakemake

    become_snakemake(snakemake_options)


@click.command(cls=_Verbatim)
@click.argument("snakemake_options", nargs=-1, type=click.UNPROCESSED)
def estimate(snakemake_options: tuple[str, ...]) -> None:
    """Estimate a study's device-hours and disk before it runs.

    It prepares the corpus, times a few seconds of each system's work, and prints a table as CSV. It takes
    the options of `run`, so that with a cluster's profile it measures on that cluster's GPU.

    \b
      mtdifficulty estimate --configfile mystudy.yaml
      mtdifficulty estimate --configfile mystudy.yaml --profile profiles/slurm
    """
    from mtdifficulty.workflow.launch import run_quietly

    sys.exit(run_quietly(["estimate", *snakemake_options])[0])


@click.command(context_settings={"ignore_unknown_options": True})
@click.option("--languages", default="", help='Only these, as in "da sv fi it".')
@click.argument("snakemake_options", nargs=-1, type=click.UNPROCESSED)
def demo(languages: str, snakemake_options: tuple[str, ...]) -> None:
    """Run a small real study, and print its findings.

    It downloads 800 MB once, and writes to results/demo/ in the current folder.
    """
    from mtdifficulty.arguments import split_words
    from mtdifficulty.workflow.launch import run_demo

    sys.exit(run_demo(split_words(languages), snakemake_options))


COMMANDS = [init, plan, estimate, run, demo]
