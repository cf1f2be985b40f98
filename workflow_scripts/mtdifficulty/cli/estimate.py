"""The steps of a study's estimate."""

from __future__ import annotations

import json
import tempfile
import time
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mtdifficulty.cli.options import INPUT, INPUT_FILE, OUTPUT, Settings, hardware_options
from mtdifficulty.cli.tables import print_rows
from mtdifficulty.config.systems import ScratchSystem

if TYPE_CHECKING:
    from mtdifficulty.config.study import Study


@click.command()
@click.option("--system", required=True)
@click.option("--study", type=Settings("study.Study"), required=True)
@click.option("--corpus", type=OUTPUT, required=True, help="The folder of the splits.")
@click.option("--hub", type=(INPUT, str, str, str), help='A model, its conversion or "-", and a direction.')
@click.option("--pretrained", type=INPUT, help="The model to fine-tune.")
@click.option("--pair", "pairs", type=(str, INPUT), multiple=True, help="A language and its prepared pair.")
@click.option("--output", type=OUTPUT, required=True)
@hardware_options
def measure_costs(
    system: str,
    study: Study,
    corpus: Path,
    hub: tuple[Path, str, str, str] | None,
    pretrained: Path | None,
    pairs: tuple[tuple[str, Path], ...],
    output: Path,
    device: str,
    threads: int,
) -> None:
    """Time samples of one system's work on this machine, and scale them to its jobs."""
    from mtdifficulty.cost.scoring import scoring_costs
    from mtdifficulty.cost.scratch import scratch_costs
    from mtdifficulty.cost.trial import Trial
    from mtdifficulty.files import write_text
    from mtdifficulty.models.hardware import set_up

    hardware = set_up(device, study.precision, threads)
    with tempfile.TemporaryDirectory() as scratch:
        trial = Trial(study, system, corpus, Path(scratch), hardware, threads, start_up=time.process_time())
        if hub:
            from mtdifficulty.cost.hub import hub_costs

            costs = list(hub_costs(trial, hub[0], None if hub[1] == "-" else Path(hub[1]), hub[2:]))
        elif pretrained:
            from mtdifficulty.cost.finetuning import finetuning_costs

            costs = list(finetuning_costs(trial, pretrained, dict(pairs)))
        elif system in study.systems_of(ScratchSystem):
            costs = list(scratch_costs(trial))
        else:
            costs = list(scoring_costs(trial, 1, trial.test_sets(study.directions)))
    write_text(output, json.dumps(list(map(asdict, costs))))


@click.command()
@click.argument("parts", nargs=-1, type=INPUT_FILE)
@click.option("--corpus", "splits", type=INPUT_FILE, multiple=True, help="A file of the split corpus.")
def print_costs(parts: tuple[Path, ...], splits: tuple[Path, ...]) -> None:
    """Print the systems' costs and their total."""
    from mtdifficulty.cost.record import COLUMNS, Cost, total
    from mtdifficulty.files import read_text

    costs = [Cost("", "split_corpus", 0, 0, 0, sum(path.stat().st_size for path in splits))]
    costs += [Cost(**fields) for part in parts for fields in json.loads(read_text(part))]
    rows = [cost.row() for cost in (*costs, total(costs))]
    print_rows(COLUMNS, rows)


COMMANDS: list[click.Command] = []
STEPS = [measure_costs, print_costs]
