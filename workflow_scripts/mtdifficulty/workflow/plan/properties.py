"""The analysis by properties of the target language (Hirak et al.)."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from mtdifficulty.config.properties import Properties
from mtdifficulty.config.systems import ScratchSystem
from mtdifficulty.workflow.plan.hub import HubPlan
from mtdifficulty.workflow.plan.stage import Stage
from mtdifficulty.workflow.sources import Source


@dataclass(frozen=True)
class PropertyPlan(Stage):
    settings: Properties
    hub: HubPlan

    @property
    def table(self) -> list[Source]:
        given = self.settings.table
        return [Source.file(self.paths, "properties.source", *given)] if given else []

    @cached_property
    def treebanks(self) -> Mapping[str, Source]:
        given = sorted(self.settings.treebanks.items())
        return {code: Source.file(self.paths, f"properties.treebanks.{code}", path) for code, path in given}

    @property
    def sources(self) -> list[Source]:
        return [*self.table, *self.treebanks.values()]

    @property
    def treebank_measures(self) -> dict[str, Path]:
        return {code: self.paths.treebank(code) for code in self.treebanks}

    @property
    def texts(self) -> dict[str, Path]:
        return self.test_sets(sorted(self.study.target_languages) if self.study.corpus else [])

    @property
    def covers(self) -> dict[str, str]:
        return {name: ",".join(system.covers) for name, system in self.hub.systems.items() if system.covers}

    @property
    def with_tokenizers(self) -> list[str]:
        """Not a system with several models for one target, nor one whose tokenizer may need remote code."""
        names = list(self.study.systems_of(ScratchSystem))
        for name, system in self.hub.systems.items():
            models = {(target, model) for (_, target), model in self.hub.models(name).items()}
            if len(dict(models)) == len(models) and not system.trust_remote_code:
                names.append(name)
        return names

    def tokenizers(self, system: str) -> list[tuple[str, Path, Path]]:
        """Each target, with what cuts its text into this system's subwords, and that text."""
        if system in self.hub.systems:
            models = {target: model.as_input() for (_, target), model in self.hub.models(system).items()}
        else:
            models = {code: self.paths.subwords(code) for code in self.texts}
        return [(code, models[code], text) for code, text in self.test_sets(sorted(models)).items()]

    @property
    def fertility(self) -> list[Path]:
        return list(map(self.paths.fertility, self.with_tokenizers))

    @property
    def value_settings(self) -> str:
        """Those that change a property's value."""
        return self.settings.model_dump_json(include={"source", "sha256", "prefer", "window", "terms"})

    @property
    def language_tables(self) -> list[Path]:
        return self.paths.all_tables("properties", "genealogy")

    @property
    def results(self) -> list[Path]:
        names = (f"property_{name}" for name in ("outcomes", "correlations", "regressions", "coverage"))
        return self.paths.all_tables("best_beams", *names)

    @property
    def warnings(self) -> list[Path]:
        return [self.paths.warnings("gather_properties"), self.paths.warnings("relate_to_properties")]
