"""All that the rules need to know, as a function of the study. Nothing in it changes once it is built."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from mtdifficulty.arguments import ModelSet
from mtdifficulty.config.study import Study
from mtdifficulty.workflow.paths import WEIGHTS, Paths
from mtdifficulty.workflow.plan.corpus import CorpusPlan
from mtdifficulty.workflow.plan.estimate import EstimatePlan
from mtdifficulty.workflow.plan.finetuning import FinetuningPlan
from mtdifficulty.workflow.plan.hub import HubPlan
from mtdifficulty.workflow.plan.predictors import PredictorPlan
from mtdifficulty.workflow.plan.properties import PropertyPlan
from mtdifficulty.workflow.plan.scoring import ScoringPlan
from mtdifficulty.workflow.plan.scratch import ScratchPlan
from mtdifficulty.workflow.plan.stage import Stage
from mtdifficulty.workflow.sources import Source

RELATION_TABLES = (
    *("primary", "correlations", "within_target", "leave_one_out"),
    *("copy_correlations", "variance_shares", "regression", "held_out"),
)
INTERVAL_TABLES = ("intervals", "gains", "beam_gains", "extreme_sources")
LANGUAGE_TABLES = ("languages", "predicted", "prediction_errors")
GROUP_TABLES = ("indicator_differences", "indicator_summary", "original_language")
TRAINING_TABLES = ("epochs", "training", "subwords")


@dataclass(frozen=True)
class Plan:
    study: Study
    paths: Paths
    corpus: CorpusPlan
    scratch: ScratchPlan
    hub: HubPlan
    finetuning: FinetuningPlan
    scoring: ScoringPlan
    predictors: PredictorPlan
    properties: PropertyPlan | None
    estimate: EstimatePlan

    @classmethod
    def of(cls, study: Study) -> Self:
        given = study, Paths(study.name)
        corpus, hub, finetuning = CorpusPlan(*given), HubPlan(*given), FinetuningPlan(*given)
        return cls(
            *given,
            corpus,
            ScratchPlan(*given),
            hub,
            finetuning,
            ScoringPlan(*given),
            PredictorPlan(*given),
            PropertyPlan(*given, study.properties, hub) if study.properties else None,
            EstimatePlan(*given, corpus, hub, finetuning),
        )

    @property
    def _stages(self) -> list[Stage]:
        return [stage for stage in vars(self).values() if isinstance(stage, Stage)]

    @property
    def downloads(self) -> dict[Path, Source]:
        return {
            source.path: source for stage in self._stages for source in stage.sources if source.is_downloaded
        }

    @property
    def warnings(self) -> list[Path]:
        return [path for stage in self._stages for path in stage.warnings]

    @property
    def trained_models(self) -> list[ModelSet]:
        systems = {name: self.study.systems[name] for name in self.scratch.systems}
        systems |= {model: self.finetuning.settings(model) for model in self.finetuning.owners}
        return [
            ModelSet(name, seed, str(self.paths.model(name, seed, "{source}", "{target}")), directions)
            for name, system in systems.items()
            if (directions := system.directions_in(self.study))
            for seed in self.study.seeds
        ]

    def of_each_model(self, *names: str) -> list[Path]:
        folders = (folder for own in self.trained_models for folder in own.folders().values())
        return [folder / name for folder in folders for name in names]

    # What each named target makes.

    @property
    def corpus_files(self) -> list[Path]:
        return [*self.corpus.files, *(folder for _, _, folder in self.finetuning.own_corpora)]

    @property
    def model_files(self) -> list[Path]:
        return [
            *self.of_each_model(WEIGHTS),
            *self.paths.all_tables(*TRAINING_TABLES),
            *map(self.hub.direction_table, self.hub.systems),
            *(pair.dev_set_check for pair in self.finetuning.pairs),
        ]

    @property
    def predictor_files(self) -> list[Path]:
        return [*self.predictors.tables, *(self.properties.language_tables if self.properties else ())]

    @property
    def analysis_files(self) -> list[Path]:
        return [
            *self.paths.all_tables(
                *RELATION_TABLES, *INTERVAL_TABLES, *GROUP_TABLES, *LANGUAGE_TABLES, "warnings"
            ),
            *(self.finetuning.tables if self.finetuning.systems else ()),
            *(self.properties.results if self.properties else ()),
        ]

    @property
    def reported_tables(self) -> list[Path]:
        """Each is results["<name>"] in the report's sections."""
        return [
            *self.analysis_files,
            *self.paths.all_tables("scores", *TRAINING_TABLES),
            *self.predictor_files,
        ]
