"""What a study will cost."""

import csv
import shlex
import sys
import tempfile
import time
from pathlib import Path

import click

from mtdifficulty import UserError
from mtdifficulty.cli.options import STUDY_FILE


@click.command()
@click.option("--configfile", type=STUDY_FILE, help="The study; without it, that of config.yaml.")
@click.option("--threads", type=click.IntRange(1), default=1, show_default=True, help="Of one job.")
def estimate(configfile: Path | None, threads: int) -> None:
    """Estimate a study's device-hours and disk, by measuring on this machine.

    Run it where the jobs will run, as in: srun --gpus 1 mtdifficulty estimate --configfile mystudy.yaml
    """
    from mtdifficulty.config import load_study, read_config

    study = load_study(read_config(configfile) if configfile else None)
    results = Path("results", study.name)
    if study.corpus and not all((results / f"corpus/test.{code}").exists() for code in study.languages):
        option = f" --configfile {shlex.quote(str(configfile))}" if configfile else ""
        raise UserError(f"The estimate needs the split corpus. First: mtdifficulty run corpus{option}")

    from mtdifficulty.cost.record import COLUMNS, total
    from mtdifficulty.cost.study import study_costs
    from mtdifficulty.models.hardware import set_up

    hardware = set_up(study.device, study.precision, threads)
    with tempfile.TemporaryDirectory() as scratch:
        costs = list(study_costs(study, results, Path(scratch), hardware, start_up=time.process_time()))
    where = f"on the {hardware.device.type} in {hardware.precision}, at --threads {threads}"
    rows = [cost.row() for cost in (*costs, total(costs, where))]
    csv.writer(sys.stdout, lineterminator="\n").writerows([COLUMNS, *rows])


COMMANDS = [estimate]
STEPS: list[click.Command] = []
