"""A whole study, and the rules that hold between its sections."""

from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Self, TypeVar, get_args

from pydantic import Field, model_validator

from mtdifficulty import measures
from mtdifficulty.config.analysis import Analysis, Indicators, Predictors, Report, Scoring
from mtdifficulty.config.corpus import Preparation
from mtdifficulty.config.design import Design
from mtdifficulty.config.finetuning import FinetunedSystem, baseline_of
from mtdifficulty.config.hub import HubSystem
from mtdifficulty.config.properties import Properties
from mtdifficulty.config.section import Name, Natural, require_among
from mtdifficulty.config.systems import (
    BaseSystem,
    Decoding,
    Device,
    ImportedScores,
    ImportedTranslations,
    Model,
    Precision,
    Recipe,
    ScratchSystem,
    Subwords,
    Training,
)
from mtdifficulty.files import refuse_formula

System = ScratchSystem | HubSystem | FinetunedSystem | ImportedTranslations | ImportedScores
KINDS: dict[str, type[BaseSystem]] = {
    get_args(settings.model_fields["kind"].annotation)[0]: settings for settings in get_args(System)
}
COPY = "copy"  # the baseline that every study with a corpus has: the source, as it is
_Kind = TypeVar("_Kind", bound=BaseSystem)


class Study(Design):
    preparation: Preparation
    subwords: Subwords
    model: Model
    seeds: Annotated[list[Natural], Field(min_length=1)]
    training: Training
    systems: Annotated[dict[Name, Annotated[System, Field(discriminator="kind")]], Field(min_length=1)]
    decoding: Decoding
    device: Device
    precision: Precision
    scoring: Scoring
    predictors: Predictors
    indicators: Indicators
    properties: Properties | None
    analysis: Analysis
    report: Report
    cache: str | None

    @property
    def primary_system(self) -> str:
        return self.analysis.system or next(iter(self.systems))

    @property
    def primary_beam(self) -> int:
        """Of the systems that are decoded here. Imported scores may have other beams."""
        beam = self.analysis.beam
        return beam if beam is not None and beam in self.decoding.beams else self.decoding.beams[0]

    def systems_of(self, kind: type[_Kind]) -> dict[str, _Kind]:
        return {name: system for name, system in self.systems.items() if isinstance(system, kind)}

    def recipe(self, name: str) -> Recipe:
        system = self.systems_of(ScratchSystem)[name]
        least = min(max(system.training.min_epochs, self.scoring.late_epoch), system.training.max_epochs)
        training = system.training.model_copy(update={"min_epochs": least})
        return Recipe(model=system.model, training=training, precision=self.precision)

    @model_validator(mode="after")
    def _sections_agree(self) -> Self:
        lists: dict[str, Iterable[object]] = {
            "languages": [code.lower() for code in self.languages],
            "systems": [name.lower() for name in self.systems],  # one folder, where case is ignored
            "sources": self.sources or [],
            "targets": self.targets or [],
            "seeds": self.seeds,
            "decoding.beams": self.decoding.beams,
            "scoring.metrics": self.scoring.metrics,
            "predictors.measures": self.predictors.measures,
            "analysis.regression": self.analysis.regression or [],
        }
        for key, values in lists.items():
            if twice := [value for value, count in Counter(values).items() if count > 1]:
                raise ValueError(f"{key}: {twice[0]} is given twice")
        require_among("sources", self.sources or [], "languages", self.languages)
        require_among("targets", self.targets or [], "languages", self.languages)
        require_among("indicators.models", self.indicators.models, "languages", self.languages)
        require_among("indicators.conllu", self.indicators.conllu, "languages", self.languages)
        if not self.directions:
            raise ValueError("sources, targets and directions leave no direction")
        if COPY in map(str.lower, self.systems):
            raise ValueError(f"systems: the name '{COPY}' belongs to the baseline that copies the source")
        self._refuse_formulas()
        self._check_systems()
        self._check_analysis()
        self._check_properties()
        return self

    def _check_systems(self) -> None:
        for name, system in self.systems.items():
            if self.corpus is None and system.needs_corpus:
                raise ValueError(f"corpus: the system '{name}' needs one")
            if isinstance(system, FinetunedSystem) and (baseline := baseline_of(name)) in self.systems:
                raise ValueError(f"systems: the name '{baseline}' belongs to the baseline of '{name}'")
            for key, fault in system.faults_within(self):
                raise ValueError(f"systems.{name}.{key}: {fault}")

    def _refuse_formulas(self) -> None:
        """Among the names that only a user's table defines. `Name` covers the study's and the systems'."""
        names: dict[str, Iterable[str | None]] = {
            "analysis.metric": [self.analysis.metric],
            "analysis.regression": self.analysis.regression or [],
            "analysis.easier": self.analysis.easier,
        }
        if self.properties is not None:
            names["properties.metric"] = [self.properties.metric]
            names["properties.terms"] = self.properties.own_terms
        for key, values in names.items():
            for name in filter(None, values):
                refuse_formula(name, f"{key}:")

    def _check_analysis(self) -> None:
        """Imported tables may bring metrics, beams and measures that the config cannot know."""
        analysis = self.analysis
        if analysis.system is not None:
            require_among("analysis.system", [analysis.system], "systems", self.systems)
        if not self.predictors.tables:
            require_among(
                "analysis.regression", analysis.regression or [], "the measures", measures.SELECTABLE
            )
        if analysis.metric == "delta_loss":
            for name in self.systems_of(ScratchSystem):
                if self.recipe(name).training.max_epochs < self.scoring.late_epoch:
                    raise ValueError(
                        f"analysis.metric: delta_loss leads, but '{name}' ends before scoring.late_epoch"
                    )
        if not self.systems_of(ImportedScores):
            if analysis.metric is not None:
                require_among("analysis.metric", [analysis.metric], "scoring.metrics", self.scoring.metrics)
            if analysis.beam is not None:
                require_among("analysis.beam", [analysis.beam], "decoding.beams", self.decoding.beams)

    def _check_properties(self) -> None:
        if (properties := self.properties) is None:
            return
        require_among("properties.treebanks", properties.treebanks, "targets", self.target_languages)
        require_among("properties.beams", properties.beams, "systems", self.systems)
        if properties.reference is not None:
            require_among("properties.reference", [properties.reference], "sources", self.source_languages)
        if not self.systems_of(ImportedScores):  # imported tables bring their own beams and metrics
            beams = self.decoding.beams
            require_among("properties.beams", properties.beams.values(), "decoding.beams", beams)
            require_among("properties.gain_beams", properties.gain_beams or (), "decoding.beams", beams)
            if properties.metric is not None:
                require_among(
                    "properties.metric", [properties.metric], "scoring.metrics", self.scoring.metrics
                )
