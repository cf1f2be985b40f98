"""Fine-tuned systems. A baseline has the settings, text and vocabulary of the system that owns it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from pathlib import Path

from mtdifficulty.arguments import ComparedFile
from mtdifficulty.config.finetuning import FinetunedSystem, PairPreparation, baseline_of
from mtdifficulty.workflow.paths import WEIGHTS, Number
from mtdifficulty.workflow.plan.stage import Stage
from mtdifficulty.workflow.sources import Source

COMPARISON_TABLES = ("scores", "lengths", "examples", "data")


def compared(system: str) -> dict[str, str]:
    return {"finetuned": system, "baseline": baseline_of(system)}


@dataclass(frozen=True)
class Pair(Stage):
    """A system's pre-training language and one other, with their text."""

    system: str
    settings: FinetunedSystem
    other: str

    @property
    def languages(self) -> list[str]:
        return sorted([self.settings.language, self.other])

    @property
    def sources(self) -> list[Source]:
        """Its own corpus, if it has one."""
        if (corpus := self.settings.corpora.get(self.other)) is None:
            return []
        key = f"systems.{self.system}.corpora.{self.other}.source"
        return [Source.file(self.paths, key, corpus.source, corpus.sha256)]

    @property
    def available_source(self) -> list[Path]:
        """A licensed corpus that is not there yet stops only its job, so the study can still be planned."""
        return [source.as_input() for source in self.sources if source.is_downloaded or source.path.exists()]

    @property
    def corpus(self) -> Path:
        return self.paths.pair(self.system, self.other) / "corpus" if self.sources else self.paths.corpus

    def text(self, *splits: str) -> list[Path]:
        """As the rules that make it name it."""
        if self.sources:
            return [self.corpus]
        return [self.paths.split(split, code) for split in splits for code in self.languages]

    @property
    def preparation(self) -> PairPreparation:
        return self.settings.preparation(self.other, self.study.preparation.seed, self.study.subwords)

    @property
    def prepared(self) -> Path:
        return self.paths.pair(self.system, self.other) / "prepared"

    @property
    def dev_set_check(self) -> Path:
        return self.paths.pair(self.system, self.other) / "dev_set.txt"


class FinetuningPlan(Stage):
    @cached_property
    def systems(self) -> Mapping[str, FinetunedSystem]:
        return self.study.systems_of(FinetunedSystem)

    @cached_property
    def owners(self) -> Mapping[str, str]:
        """For each system and each baseline, the system."""
        return {model: name for name in self.systems for model in (name, baseline_of(name))}

    def settings(self, model: str) -> FinetunedSystem:
        return self.systems[self.owners[model]]

    def pair(self, model: str, other: str) -> Pair:
        return Pair(self.study, self.paths, self.owners[model], self.settings(model), other)

    def pair_of(self, model: str, source: str, target: str) -> Pair:
        return self.pair(model, self.settings(model).other_language(source, target))

    @property
    def pairs(self) -> list[Pair]:
        systems = self.systems.items()
        return [
            self.pair(name, code) for name, system in systems for code in system.other_languages(self.study)
        ]

    @property
    def own_corpora(self) -> list[tuple[str, str, Path]]:
        return [(pair.system, pair.other, pair.corpus) for pair in self.pairs if pair.sources]

    def _pretrained(self, name: str) -> Source:
        return Source.model(self.paths, f"systems.{name}.pretrained", self.systems[name].pretrained)

    @property
    def sources(self) -> list[Source]:
        corpora = [source for pair in self.pairs for source in pair.sources]
        return [*map(self._pretrained, self.systems), *corpora]

    def pretrained(self, model: str) -> Path:
        """The user's folder, or the study's copy of a hub model."""
        source = self._pretrained(self.owners[model])
        return self.paths.pretrained / source.path.name if source.is_downloaded else source.as_input()

    @property
    def not_yet_copied(self) -> list[str]:
        names = (self._pretrained(name).path.name for name in self.systems)
        return [name for name in names if not (self.paths.pretrained / name).exists()]

    def compared_weights(self, system: str, seed: Number, source: str, target: str) -> dict[str, Path]:
        models = compared(system).items()
        return {role: self.paths.model(name, seed, source, target) / WEIGHTS for role, name in models}

    def valid_translations(self, system: str, source: str, target: str) -> Iterator[ComparedFile]:
        for (role, name), seed in product(compared(system).items(), self.study.seeds):
            yield ComparedFile(
                role, seed, None, self.paths.model(name, seed, source, target) / "first_epoch.txt"
            )
            for beam in self.study.decoding.beams:
                folder = self.paths.valid_translations(name, seed, beam)
                yield ComparedFile(role, seed, beam, folder / target / f"{source}.txt")

    def comparison_tables(self, system: str, source: str, target: str) -> list[Path]:
        return [self.paths.comparison(system, source, target) / f"{name}.csv" for name in COMPARISON_TABLES]

    @property
    def parts(self) -> list[Path]:
        """Of the tables."""
        return [
            path
            for name, system in self.systems.items()
            for pair in system.directions_in(self.study)
            for path in (
                *self.comparison_tables(name, *pair),
                *(self.paths.cka(name, seed, *pair) for seed in self.study.seeds),
            )
        ]

    @property
    def tables(self) -> list[Path]:
        return [self.paths.table(f"finetuning_{name}") for name in (*COMPARISON_TABLES, "similarity", "cka")]
