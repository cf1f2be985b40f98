"""Times each case against its peer in the same run, and writes results/benchmarks/speed.csv.

    python benchmarks/speed.py [CASE]...

A case is a module of benchmarks/cases/ with `run(threads) -> Timing`. The rows of other cases are kept.
What a case and its peer print goes to CASE.log beside the table.
"""

import importlib
import os
import pkgutil
from concurrent.futures import ProcessPoolExecutor
from dataclasses import astuple, fields
from pathlib import Path

import click
from timing import Timing

from mtdifficulty.files import read_result, write_rows

CASES = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent / "cases")])]
COLUMNS = ["case", *(field.name for field in fields(Timing)), "threads"]


def _run(case: str, threads: int, log: Path) -> Timing:
    with log.open("wb") as stream:
        for descriptor in (1, 2):  # not sys.stdout, so that the peers' processes inherit it
            os.dup2(stream.fileno(), descriptor)
    return importlib.import_module(f"cases.{case}").run(threads)


@click.command(help=__doc__)
@click.argument("cases", nargs=-1, type=click.Choice(CASES))
@click.option("--threads", type=click.IntRange(1), default=1, show_default=True)
@click.option("--output", type=click.Path(path_type=Path), default="results/benchmarks/speed.csv")
def main(cases: tuple[str, ...], threads: int, output: Path) -> None:
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):  # they would hold fairseq to slower kernels
        os.environ.pop(name, None)
    earlier = read_result(output).reindex(columns=COLUMNS).fillna("").to_numpy() if output.exists() else []
    rows = {row[0]: row for row in earlier}
    output.parent.mkdir(parents=True, exist_ok=True)
    for case in cases or CASES:
        click.echo(f"{case}: ", nl=False)
        with ProcessPoolExecutor(1) as apart:  # so that no case inherits another's kernels and heap
            timing = apart.submit(_run, case, threads, output.with_name(f"{case}.log")).result()
        rows[case] = [case, *(round(v, 2) if isinstance(v, float) else v for v in astuple(timing)), threads]
        write_rows(output, COLUMNS, rows.values())
        click.echo(timing)


if __name__ == "__main__":
    main()
