"""Running the packaged workflow."""

import json
import os
import re
import signal
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

import click

from mtdifficulty import WORKFLOW, UserError
from mtdifficulty.cli.options import here_or_packaged

_DEMO = WORKFLOW / "configs" / "demo.yaml"
_SNAKEMAKE = [
    # -P: a script in the study's folder, such as a user's statistics.py, must not stand in for a module.
    *(sys.executable, "-P", "-m", "snakemake", "--snakefile", str(WORKFLOW / "Snakefile")),
    # Left to search, Snakemake would take any folder here named "default", and lose what says when to rerun.
    *("--workflow-profile", str(WORKFLOW / "profiles" / "default")),
]
_CHATTER = re.compile(r"Select jobs to execute|Execute \d+ jobs|\[\w{3} \w{3} [\d :]+\]$|$")
_JOB = re.compile(r"(local)?(rule|checkpoint) \w+:$")


def _progress(lines: Iterable[str]) -> Iterator[str]:
    """Snakemake's output without each job's details. Its own `--quiet rules` would hide their errors too."""
    in_job = False
    for line in lines:
        in_job = bool(_JOB.match(line)) or (in_job and line.startswith("    "))
        if not in_job and not _CHATTER.match(line):
            yield line


def _check_study_files(options: Sequence[str]) -> None:
    """Snakemake answers a missing one with a traceback, and silently drops all but a last --configfile."""
    from mtdifficulty.config import read_config
    from mtdifficulty.config.command_line import config_options

    given = config_options(options)
    for option, uses in vars(given).items():
        if len(uses) > 1:
            values = " ".join(str(value) for use in uses for value in use)
            raise UserError(f"Only the last --{option} would count. Give one: run --{option} {values}")
    if not given.configfile:
        click.echo(f"No --configfile, so this is the study of {WORKFLOW / 'config.yaml'}.", err=True)
    for number, path in enumerate(chain(*given.configfile)):
        if not path.exists() or path.is_dir():
            hint = "A target goes before --configfile." if number else "`mtdifficulty init` writes one."
            raise UserError(f"There is no study file {path}. {hint}")
        read_config(path)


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
    options = list(map(here_or_packaged, snakemake_options))
    _check_study_files(options)
    os.execv(sys.executable, [*_SNAKEMAKE, *options])


def _run_quietly(arguments: Sequence[str]) -> tuple[int, bool]:
    """Snakemake's exit code, and whether it had nothing to do."""
    _check_study_files(arguments)
    idle, command = False, [*_SNAKEMAKE, *arguments, "--quiet", "host"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Snakemake gets it too, and needs time to clean up
        for line in _progress(process.stderr or ()):
            idle |= line.startswith("Nothing to be done")
            click.echo(line, err=True, nl=False)
    return process.returncode, idle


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
    sys.exit(_run_quietly(["estimate", *map(here_or_packaged, snakemake_options)])[0])


@click.command(context_settings={"ignore_unknown_options": True})
@click.option("--languages", default="", help='Only these, as in "da sv fi it".')
@click.argument("snakemake_options", nargs=-1, type=click.UNPROCESSED)
def demo(languages: str, snakemake_options: tuple[str, ...]) -> None:
    """Run a small real study, and print its findings.

    It downloads 800 MB once, and writes to results/demo/ in the current folder.
    """
    arguments = [*map(here_or_packaged, snakemake_options), "--configfile", str(_DEMO)]
    if codes := languages.replace(",", " ").split():
        arguments += ["--config", f"languages={json.dumps(codes)}"]
    code, idle = _run_quietly(arguments)
    if idle and not snakemake_options:  # the workflow prints its findings only when it ran a job
        results = Path("results/demo").resolve()
        findings = (results / "findings.txt").read_text(encoding="utf-8")
        click.echo(f"\n{findings}\nThe report: {results / 'report.html'}")
    sys.exit(code)


COMMANDS = [run, estimate, demo]
STEPS: list[click.Command] = []
