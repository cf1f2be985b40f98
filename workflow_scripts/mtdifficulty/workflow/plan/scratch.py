"""The systems that are trained from scratch, by either engine."""

from functools import cached_property
from pathlib import Path

from mtdifficulty.arguments import ModelInput
from mtdifficulty.config.systems import ScratchSystem
from mtdifficulty.workflow.paths import WEIGHTS, Number
from mtdifficulty.workflow.plan.stage import Stage

# Raise these when a change of code changes the built-in engine's models, or their translations.
TRAINING_VERSION = 3
DECODING_VERSION = 2


class ScratchPlan(Stage):
    @cached_property
    def systems(self) -> tuple[str, ...]:
        return tuple(self.study.systems_of(ScratchSystem))

    def with_engine(self, engine: str) -> list[str]:
        systems = self.study.systems_of(ScratchSystem)
        return [name for name, system in systems.items() if system.engine == engine]

    @property
    def warnings(self) -> list[Path]:
        return [self.paths.warnings("training_tables"), self.paths.warnings("subword_table")]

    @property
    def subword_models(self) -> dict[str, Path]:
        return {code: self.paths.subwords(code) for code in self.study.languages} if self.systems else {}

    def into(self, system: str, seed: Number, target: str) -> list[ModelInput]:
        """Each source of this target, with its translation model."""
        return [
            self._input(source, self.paths.model(system, seed, source, target))
            for source in self.study.sources_into(target)
        ]

    def language_model(self, system: str, seed: Number, target: str) -> ModelInput:
        return self._input(target, self.paths.language_model(system, seed, target))

    def _input(self, language: str, model: Path) -> ModelInput:
        paths = self.paths
        return ModelInput(language, paths.split("test", language), paths.subwords(language), model / WEIGHTS)

    def weights_into(self, system: str, seed: Number, target: str) -> list[Path]:
        return [source.weights for source in self.into(system, seed, target)]

    def subwords_into(self, target: str) -> list[Path]:
        return [self.paths.subwords(code) for code in (*self.study.sources_into(target), target)]

    def test_sets_into(self, target: str) -> list[Path]:
        return [*self.test_sets([*self.study.sources_into(target), target]).values()]
