"""Starting Snakemake on the packaged workflow."""

import json
import os
import re
import signal
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import NoReturn

from mtdifficulty import WORKFLOW, UserError
from mtdifficulty.config import read_config
from mtdifficulty.config.command_line import config_options
from mtdifficulty.workflow.paths import Paths

_DEMO = WORKFLOW / "configs" / "demo.yaml"
_SNAKEMAKE = [
    # -P: a script in the study's folder, such as a user's statistics.py, must not stand in for a module.
    *(sys.executable, "-P", "-m", "snakemake", "--snakefile", str(WORKFLOW / "Snakefile")),
    # Left to search, Snakemake would take any folder here named "default", and lose what says when to rerun.
    *("--workflow-profile", str(WORKFLOW / "profiles" / "default")),
]
_CHATTER = re.compile(r"Select jobs to execute|Execute \d+ jobs|\[\w{3} \w{3} [\d :]+\]$|$")
_JOB = re.compile(r"(local)?(rule|checkpoint) \w+:$")


def here_or_packaged(word: str) -> str:
    """A path such as configs/demo.yaml is the package's own, where the current folder has none."""
    shipped = word.startswith(("configs/", "profiles/")) and (WORKFLOW / word).exists()
    return str(WORKFLOW / word) if shipped and not Path(word).exists() else word


def _progress(lines: Iterable[str]) -> Iterator[str]:
    """Snakemake's output without each job's details. Its own `--quiet rules` would hide their errors too."""
    in_job = False
    for line in lines:
        in_job = bool(_JOB.match(line)) or (in_job and line.startswith("    "))
        if not in_job and not _CHATTER.match(line):
            yield line


def _check_study_files(options: Sequence[str]) -> None:
    """Snakemake answers a missing one with a traceback, and silently drops all but a last --configfile."""
    given = config_options(options)
    for option, uses in vars(given).items():
        if len(uses) > 1:
            values = " ".join(str(value) for use in uses for value in use)
            raise UserError(f"Only the last --{option} would count. Give one: run --{option} {values}")
    if not given.configfile:
        print(f"No --configfile, so this is the study of {WORKFLOW / 'config.yaml'}.", file=sys.stderr)
    for number, path in enumerate(chain(*given.configfile)):
        if not path.exists() or path.is_dir():
            hint = "A target goes before --configfile." if number else "`mtdifficulty init` writes one."
            raise UserError(f"There is no study file {path}. {hint}")
        read_config(path)


def become_snakemake(options: Sequence[str]) -> NoReturn:
    options = list(map(here_or_packaged, options))
    _check_study_files(options)
    os.execv(sys.executable, [*_SNAKEMAKE, *options])


def run_quietly(options: Sequence[str]) -> tuple[int, bool]:
    """Snakemake's exit code, and whether it had nothing to do."""
    arguments = list(map(here_or_packaged, options))
    _check_study_files(arguments)
    idle, command = False, [*_SNAKEMAKE, *arguments, "--quiet", "host"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Snakemake gets it too, and needs time to clean up
        for line in _progress(process.stderr or ()):
            idle |= line.startswith("Nothing to be done")
            print(line, end="", file=sys.stderr, flush=True)
    return process.returncode, idle


def conclusion(paths: Paths) -> str:
    findings = paths.findings.read_text(encoding="utf-8")
    return f"\n{findings}\nThe report: {paths.report.resolve()}"


def run_demo(languages: Sequence[str], options: Sequence[str]) -> int:
    chosen = ["--config", f"languages={json.dumps(languages)}"] if languages else []
    code, idle = run_quietly([*options, "--configfile", str(_DEMO), *chosen])
    if idle and not options:  # the workflow prints its findings only when it ran a job
        print(conclusion(Paths("demo")))
    return code
