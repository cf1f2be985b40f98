"""Times the stages at several sizes and the commands on a small input: results/benchmarks/stages.csv.

    python benchmarks/stages.py [--scale 1 --scale 10] [NAME]...

A stage is an entry of STAGES in a module stages_*.py. Given an empty folder and a scale, 1 being the size of
Ploeger et al., it prepares its input and returns the work to time. The folder's parent serves all stages of
that scale. A command is an entry of commands.py. The rows of whatever is not timed again are kept.
"""

import importlib
import multiprocessing
import os
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # as in a job with one thread

import click
from commands import COMMANDS

from mtdifficulty.files import read_result, write_rows

Stage = Callable[[Path, float], Callable[[], object]]
STAGES: dict[str, Stage] = {}
for _module in sorted(Path(__file__).parent.glob("stages_*.py")):
    STAGES |= importlib.import_module(_module.stem).STAGES
COLUMNS = ["name", "scale", "cpu_seconds", "wall_seconds", "peak_mb"]
_MEGABYTE = 2**20 if sys.platform == "darwin" else 2**10  # in getrusage's unit


def _apart(function: Callable[..., Any], *arguments: Any) -> Any:
    """In a copy of this process, whose times and peak memory start anew, and which leaves no cache warm."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork"), _keep, (function, arguments)) as pool:
        return pool.submit(_call).result()


# Only what a pool starts with may be a closure.
def _keep(*call: Any) -> None:
    global _kept
    _kept = call


def _call() -> Any:
    return _kept[0](*_kept[1])


def _measure(work: Callable[[], object]) -> list[float]:
    """With the programs that the work starts. The memory is the largest process's, its input included."""
    started = time.perf_counter()
    work()
    wall = time.perf_counter() - started
    used = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    cpu = sum(usage.ru_utime + usage.ru_stime for usage in used)
    return [round(cpu, 2), round(wall, 2), max(usage.ru_maxrss for usage in used) // _MEGABYTE]


def _time(stage: Stage, folder: Path, scale: float) -> list[float]:
    folder.mkdir()
    return _apart(_measure, stage(folder, scale))


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice([*COMMANDS, *STAGES]), metavar="[NAME]...")
@click.option("--scale", "scales", type=click.FloatRange(0.01), multiple=True, default=[0.1, 1])
@click.option("--output", type=click.Path(path_type=Path), default="results/benchmarks/stages.csv")
def main(names: tuple[str, ...], scales: tuple[float, ...], output: Path) -> None:
    earlier = read_result(output).fillna({"scale": 0}).to_numpy() if output.exists() else []
    rows = {(name, scale): figures for name, scale, *figures in earlier}
    for scale, entries in [(0, COMMANDS), *((scale, STAGES) for scale in scales)]:
        with tempfile.TemporaryDirectory() as scratch:
            for number, name in enumerate(name for name in entries if name in names or not names):
                figures = rows[name, scale] = _apart(_time, entries[name], Path(scratch, str(number)), scale)
                write_rows(output, COLUMNS, ([key[0], key[1] or None, *row] for key, row in rows.items()))
                click.echo("{:32}{:>6}{:9.2f} s CPU{:9.2f} s{:7} MB".format(name, scale or "", *figures))


if __name__ == "__main__":
    main()
