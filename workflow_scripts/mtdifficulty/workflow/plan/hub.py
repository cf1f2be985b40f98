"""Pretrained systems. One job decodes one source into all targets, at all beam sizes."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from mtdifficulty import downloads
from mtdifficulty.config.hub import HubSystem
from mtdifficulty.corpus.scripts import unusual_script
from mtdifficulty.languages import Direction
from mtdifficulty.workflow import plain_errors
from mtdifficulty.workflow.paths import Number
from mtdifficulty.workflow.plan.stage import Stage
from mtdifficulty.workflow.sources import Source

HUB_VERSION = 2  # raise it when a change of code changes conversions or translations


class HubPlan(Stage):
    @cached_property
    def systems(self) -> Mapping[str, HubSystem]:
        return self.study.systems_of(HubSystem)

    @cached_property
    def _models(self) -> Mapping[str, Mapping[Direction, Source]]:
        return {name: self._models_of(name, system) for name, system in self.systems.items()}

    def _models_of(self, name: str, system: HubSystem) -> dict[Direction, Source]:
        given = {pair: system.model_for(*pair) for pair in sorted(system.directions_in(self.study))}
        suffix = downloads.model_suffix(system.revision, system.trust_remote_code)
        key = f"systems.{name}.model"
        sources = {model: Source.model(self.paths, key, model, suffix) for model in set(given.values())}
        return {pair: sources[model] for pair, model in given.items()}

    def models(self, system: str, source: str | None = None) -> dict[Direction, Source]:
        """By direction: all of the system's, or those from one source."""
        return {pair: model for pair, model in self._models[system].items() if source in (None, pair[0])}

    def folders(self, system: str, source: str | None = None) -> list[Path]:
        return sorted((model.as_input() for model in set(self.models(system, source).values())), key=str)

    @property
    def sources(self) -> list[Source]:
        return list(dict.fromkeys(model for models in self._models.values() for model in models.values()))

    @cached_property
    def by_cache_name(self) -> Mapping[str, Source]:
        return {model.cache_name: model for model in self.sources}

    def converted(self, cache_name: str) -> Path:
        return self.paths.links / "ctranslate2" / f"v{HUB_VERSION}" / cache_name

    def conversion(self, system: str, model: Source) -> Path | None:
        return self.converted(model.cache_name) if self.systems[system].converts else None

    def _targets(self, system: str, source: str | None) -> list[tuple[Source, str, str]]:
        """Each model and source, with its targets."""
        targets: dict[tuple[Source, str], list[str]] = {}
        for (code, target), model in self.models(system, source).items():
            targets.setdefault((model, code), []).append(target)
        rows = [(model, code, " ".join(own)) for (model, code), own in targets.items()]
        return sorted(rows, key=lambda row: (str(row[0].path), row[1]))

    def to_check(self, system: str) -> list[tuple[Path, str, str]]:
        return [(model.path, source, targets) for model, source, targets in self._targets(system, None)]

    def to_decode(self, system: str, source: str) -> list[tuple[Path, Path | None, str]]:
        rows = self._targets(system, source)
        return [(model.path, self.conversion(system, model), targets) for model, _, targets in rows]

    def conversions(self, system: str, source: str) -> list[Path]:
        return [conversion for _, conversion, _ in self.to_decode(system, source) if conversion]

    @plain_errors()
    def scripts(self, system: str, source: str | None = None) -> dict[str, str]:
        """Of the test sets in an unusual script. The job is planned again once the split is made."""
        texts = self.test_sets(sorted({code for pair in self.models(system, source) for code in pair}))
        found = {code: unusual_script(code, text) for code, text in texts.items() if text.exists()}
        return {code: script for code, script in found.items() if script}

    def settings(self, system: str) -> str:
        """Those that change a translation."""
        return self.systems[system].model_dump_json(exclude={"targets", "covers", "batch_tokens"})

    def outputs_by_beam(self, system: str, source: str) -> dict[int, Path]:
        beams = sorted(self.study.decoding.beams)
        return {beam: self.paths.decoded_source(system, beam, source) for beam in beams}

    def outputs_by_source(self, system: str, beam: Number) -> dict[str, Path]:
        return {source: self.paths.decoded_source(system, beam, source) for source, _ in self.models(system)}

    def direction_table(self, system: str) -> Path:
        return self.paths.decoded(system) / "directions.csv"
