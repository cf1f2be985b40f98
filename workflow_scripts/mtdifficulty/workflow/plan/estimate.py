"""What the job that measures a system's costs is given."""

from dataclasses import dataclass
from pathlib import Path

from mtdifficulty.config.systems import ImportedScores
from mtdifficulty.workflow.plan.corpus import CorpusPlan
from mtdifficulty.workflow.plan.finetuning import FinetuningPlan
from mtdifficulty.workflow.plan.hub import HubPlan
from mtdifficulty.workflow.plan.stage import Stage


@dataclass(frozen=True)
class EstimatePlan(Stage):
    corpus: CorpusPlan
    hub: HubPlan
    finetuning: FinetuningPlan

    @property
    def systems(self) -> list[str]:
        return [name for name, system in self.study.systems.items() if not isinstance(system, ImportedScores)]

    def hub_model(self, system: str) -> list[tuple[Path, Path | None, str, str]]:
        """The middle direction's model stands for all: its folder, its conversion and that direction."""
        if system not in self.hub.systems:
            return []
        models = list(self.hub.models(system).items())
        (source, target), model = models[len(models) // 2]
        return [(model.as_input(), self.hub.conversion(system, model), source, target)]

    def pretrained(self, system: str) -> list[Path]:
        return [self.finetuning.pretrained(system)] if system in self.finetuning.systems else []

    def pairs(self, system: str) -> dict[str, Path]:
        return {pair.other: pair.prepared for pair in self.finetuning.pairs if pair.system == system}

    def inputs(self, system: str) -> list[Path]:
        if system in self.finetuning.systems:
            return [*self.pretrained(system), *self.pairs(system).values()]
        return [*self.corpus.files, *(path for row in self.hub_model(system) for path in row[:2] if path)]
