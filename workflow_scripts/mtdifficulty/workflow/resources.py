"""What jobs ask for. None of it is a param, so another machine reruns nothing."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mtdifficulty import WORKFLOW
from mtdifficulty.config.systems import ScratchSystem
from mtdifficulty.workflow.plan import Plan

_MOST_MINUTES = 24 * 60  # what most queues allow


def doubled(first: int, attempt: int) -> int:
    """For each retry."""
    return first << (attempt - 1)


@dataclass(frozen=True)
class Resources:
    """Memory is in MB, and time in minutes."""

    plan: Plan
    workflow: Any  # Snakemake's, which learns its executor only after it has read the Snakefile

    @property
    def gpus(self) -> int:
        return 0 if self.plan.study.device == "cpu" else 1

    @property
    def _has_gpu(self) -> bool:
        return bool(self.gpus and shutil.which("nvidia-smi"))

    @property
    def device(self) -> str:
        """A cluster job was given a GPU, so it fails without one and does not crawl on the CPU."""
        device = self.plan.study.device
        return "cuda" if device == "auto" and self.workflow.remote_exec else device

    def fairseq_environment(self) -> str:
        """The CUDA build wherever a job is meant to have a GPU, so the login node and the jobs agree."""
        device, on_cluster = self.plan.study.device, self.workflow.non_local_exec or self.workflow.remote_exec
        if device == "cpu" or (device == "auto" and not on_cluster and not self._has_gpu):
            return str(WORKFLOW / "envs" / "fairseq-cpu.yaml")
        # conda refuses a CUDA build where it finds no driver, as on a login node.
        os.environ.setdefault("CONDA_OVERRIDE_CUDA", "12.9")
        return str(WORKFLOW / "envs" / "fairseq-cuda.yaml")

    def _is_small(self, name: str) -> bool:
        if not isinstance(system := self.plan.study.systems.get(name), ScratchSystem):
            return False
        return system.model.width * (system.model.encoder_layers + system.model.decoder_layers) <= 1024

    def model_threads(self, system: str) -> int:
        """Small models train best on one core each. Large ones, or a local GPU, leave room for few jobs."""
        if self._has_gpu:
            return max(1, self.workflow.cores // 2)
        return 1 if self._is_small(system) else 8

    def model_memory(self, system: str, attempt: int) -> int:
        return doubled(2000 if self._is_small(system) else 8000, attempt)

    @property
    def hub_threads(self) -> int:
        return self.workflow.cores if self._has_gpu else 8  # a card has room for one such model

    @staticmethod
    def _weights_memory(folders: list[Path], copies: int, attempt: int) -> int:
        """Snakemake asks again just before the job starts, when the weights are there to measure."""
        sizes = [sum(path.stat().st_size for path in folder.glob("*")) for folder in folders]
        return doubled(3000 + copies * max(sizes) // 10**6, attempt)

    def conversion_memory(self, name: str, attempt: int) -> int:
        """Two copies in fp32 of weights that may be stored in half that."""
        return self._weights_memory([self.plan.hub.by_cache_name[name].path], 4, attempt)

    def hub_memory(self, system: str, source: str | None, attempt: int) -> int:
        """On a CPU, transformers holds the weights a second time, in oneDNN's layout."""
        return self._weights_memory(self.plan.hub.folders(system, source), 2 if self.gpus else 4, attempt)

    def hub_minutes(self, system: str, source: str, attempt: int) -> int:
        """Two per direction and beam size. A retry resumes."""
        searches = len(self.plan.hub.models(system, source)) * len(self.plan.study.decoding.beams)
        return min(doubled(20 + 2 * searches, attempt), _MOST_MINUTES)

    def scoring_threads(self, run: str) -> int:
        return 8 if len(self.plan.scoring.runs[run].directions) > 56 else 1

    def scoring_minutes(self, least: int, run: str, attempt: int) -> int:
        """And one more for every ten directions."""
        return doubled(least + len(self.plan.scoring.runs[run].directions) // 10, attempt)

    def word_order_minutes(self, language: str, attempt: int) -> int:
        """A sampler takes about 15 seconds for 10,000 long sentences; this allows a minute."""
        settings, partners = self.plan.study.predictors.word_order, self.plan.predictors.partners(language)
        return doubled(10 + len(partners) * settings.runs * settings.samplers, attempt)

    def measuring_threads(self, system: str) -> int:
        return self.model_threads(system) if system in self.plan.scratch.systems else 8

    def measuring_memory(self, system: str, attempt: int) -> int:
        is_hub = system in self.plan.hub.systems
        return self.hub_memory(system, None, attempt) if is_hub else doubled(12000, attempt)
