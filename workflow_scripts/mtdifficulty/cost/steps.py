"""The job that measures one system's costs."""

import tempfile
import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from mtdifficulty.arguments import Machine
from mtdifficulty.config.study import Study
from mtdifficulty.config.systems import ScratchSystem
from mtdifficulty.cost.scoring import scoring_costs
from mtdifficulty.cost.scratch import scratch_costs
from mtdifficulty.cost.trial import Trial
from mtdifficulty.files import write_json
from mtdifficulty.models.hardware import set_up


@dataclass(frozen=True, kw_only=True)
class CostJob(Machine):
    study: Study
    system: str
    corpus: Path
    hub: tuple[Path, Path | None, str, str] | None = None  # a model, its conversion and a direction
    pretrained: Path | None = None  # the model to fine-tune
    pairs: Mapping[str, Path]  # its prepared pair for each other language


def measure_costs(job: CostJob, output: Path) -> None:
    """Times samples of one system's work on this machine, and scales them to its jobs."""
    study, hardware = job.study, set_up(job.device, job.study.precision, job.threads)
    with tempfile.TemporaryDirectory() as scratch:
        trial = Trial(
            study, job.system, job.corpus, Path(scratch), hardware, job.threads, time.process_time()
        )
        if job.hub:
            from mtdifficulty.cost.hub import hub_costs  # it needs optional packages

            costs = hub_costs(trial, *job.hub[:2], job.hub[2:])
        elif job.pretrained:
            from mtdifficulty.cost.finetuning import finetuning_costs

            costs = finetuning_costs(trial, job.pretrained, dict(job.pairs))
        elif job.system in study.systems_of(ScratchSystem):
            costs = scratch_costs(trial)
        else:
            costs = scoring_costs(trial, 1, trial.test_sets(study.directions))
        write_json(output, list(map(asdict, costs)))
