"""A whole study, and the rules that hold between its sections."""

from collections import Counter
from collections.abc import Iterable
from itertools import product
from typing import Annotated, Self, get_args

from pydantic import Field, model_validator

from mtdifficulty.config.corpus import Corpus, Preparation
from mtdifficulty.config.finetuning import FinetunedSystem
from mtdifficulty.config.hub import HubSystem
from mtdifficulty.config.measures import Analysis, Indicators, Measure, Predictors, Report, Scoring
from mtdifficulty.config.properties import Properties
from mtdifficulty.config.section import LanguageCode, Name, Natural, Section, require_among
from mtdifficulty.config.systems import (
    Decoding,
    Device,
    ImportedSystem,
    Model,
    Precision,
    Recipe,
    ScratchSystem,
    Subwords,
    Training,
)
from mtdifficulty.files import refuse_formula

System = ScratchSystem | HubSystem | FinetunedSystem | ImportedSystem
COPY = "copy"  # the baseline that every study with a corpus has: the source, as it is


class Study(Section):
    name: Name
    languages: Annotated[list[LanguageCode], Field(min_length=2)]
    sources: list[LanguageCode] | None
    targets: list[LanguageCode] | None
    corpus: Corpus | None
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
    def _sources(self) -> list[str]:
        return self.languages if self.sources is None else self.sources

    @property
    def _targets(self) -> list[str]:
        return self.languages if self.targets is None else self.targets

    @property
    def directions(self) -> list[tuple[str, str]]:
        return [
            (source, target) for source, target in product(self._sources, self._targets) if source != target
        ]

    @property
    def source_languages(self) -> list[str]:
        return [code for code in self.languages if code in self._sources and set(self._targets) - {code}]

    @property
    def target_languages(self) -> list[str]:
        return [code for code in self.languages if self.sources_into(code)]

    def sources_into(self, target: str) -> list[str]:
        """Sorted, so that the order of `languages` reruns nothing."""
        return sorted(set(self._sources) - {target}) if target in self._targets else []

    def systems_of(self, kind: str) -> list[str]:
        return [name for name, system in self.systems.items() if system.kind == kind]

    def recipe(self, name: str) -> Recipe:
        system = self.systems[name]
        assert isinstance(system, ScratchSystem)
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
            "analysis.regression": self.analysis.regression,
        }
        for key, values in lists.items():
            if twice := [value for value, count in Counter(values).items() if count > 1]:
                raise ValueError(f"{key}: {twice[0]} is given twice")
        require_among("sources", self.sources or [], "languages", self.languages)
        require_among("targets", self.targets or [], "languages", self.languages)
        require_among("indicators.models", self.indicators.models, "languages", self.languages)
        require_among("indicators.conllu", self.indicators.conllu, "languages", self.languages)
        if not self.directions:
            raise ValueError("sources and targets leave no direction")
        if COPY in map(str.lower, self.systems):
            raise ValueError(f"systems: the name '{COPY}' belongs to the baseline that copies the source")
        if self.corpus is None and (
            needy := set(self.systems) - {*self.systems_of("scores"), *self.systems_of("finetuned")}
        ):
            raise ValueError(f"corpus: the system '{min(needy)}' needs one")
        self._refuse_formulas()
        self._check_analysis()
        for name, system in self.systems.items():
            if isinstance(system, HubSystem | FinetunedSystem):
                system.check_within(self, name)
        if self.properties is not None:
            self.properties.check_within(self)
        return self

    def _refuse_formulas(self) -> None:
        """Among the names that only a user's table defines. `Name` covers the study's and the systems'."""
        names: dict[str, Iterable[str | None]] = {
            "analysis.metric": [self.analysis.metric],
            "analysis.regression": self.analysis.regression,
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
            require_among("analysis.regression", analysis.regression, "the measures", get_args(Measure))
        if analysis.metric == "delta_loss":
            for name in self.systems_of("scratch"):
                if self.recipe(name).training.max_epochs < self.scoring.late_epoch:
                    raise ValueError(
                        f"analysis.metric: delta_loss leads, but '{name}' ends before scoring.late_epoch"
                    )
        if not self.systems_of("scores"):
            if analysis.metric is not None:
                require_among("analysis.metric", [analysis.metric], "scoring.metrics", self.scoring.metrics)
            if analysis.beam is not None:
                require_among("analysis.beam", [analysis.beam], "decoding.beams", self.decoding.beams)
