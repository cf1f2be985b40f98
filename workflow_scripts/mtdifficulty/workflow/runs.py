"""Every kind of system yields runs. They are all scored, analysed and reported in the same way."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import assert_never

from mtdifficulty.arguments import format_directions
from mtdifficulty.config.finetuning import FinetunedSystem, baseline_of
from mtdifficulty.config.hub import HubSystem
from mtdifficulty.config.study import COPY, Study
from mtdifficulty.config.systems import ImportedScores, ImportedTranslations, ScratchSystem
from mtdifficulty.languages import Direction
from mtdifficulty.workflow.paths import Paths, run_name


@dataclass(frozen=True)
class Run:
    """One set of translations of one test set."""

    paths: Paths
    system: str
    directions: tuple[Direction, ...]
    seed: int | None = None
    beam: int | None = None
    own_corpus: Path | None = None  # where the test set is not the study's
    one_job_per_direction: bool = False  # or else a job makes a target's whole folder

    @property
    def name(self) -> str:
        name = run_name(self.system, self.seed, self.beam)
        return f"{name}/with-{self.own_corpus.parent.name}" if self.own_corpus else name

    @property
    def folder(self) -> Path:
        return self.paths.translations(self.system, self.seed, self.beam)

    @property
    def corpus(self) -> Path:
        return self.own_corpus or self.paths.corpus

    @property
    def translations(self) -> list[Path]:
        """As the rules that make them name them."""
        if self.one_job_per_direction:
            endings = product(self.directions, (".txt", ".csv"))
            return [self.folder / target / f"{source}{ending}" for (source, target), ending in endings]
        return [self.folder / target for target in sorted({target for _, target in self.directions})]

    @property
    def test_set(self) -> list[Path]:
        """Likewise."""
        if self.own_corpus:
            return [self.own_corpus]
        languages = sorted({code for direction in self.directions for code in direction})
        return [self.paths.split("test", code) for code in languages]

    @property
    def options(self) -> list[str]:
        """What every scorer is told about it."""
        directions = format_directions(self.directions)
        return ["--directions", directions, "--translations", str(self.folder), "--corpus", str(self.corpus)]


def runs_of(study: Study, paths: Paths) -> Iterator[Run]:
    seeds, beams = study.seeds, study.decoding.beams
    for name, system in study.systems.items():
        directions = tuple(system.directions_in(study))
        match system:
            case ScratchSystem():
                yield from (Run(paths, name, directions, seed, beam) for seed, beam in product(seeds, beams))
            case HubSystem():
                yield from (Run(paths, name, directions, beam=beam) for beam in beams)
            case FinetunedSystem():
                corpora = _by_corpus(paths, name, system, directions)
                for model, seed, beam, corpus in product((name, baseline_of(name)), seeds, beams, corpora):
                    yield Run(paths, model, corpora[corpus], seed, beam, corpus, one_job_per_direction=True)
            case ImportedTranslations():
                yield Run(paths, name, directions)
            case ImportedScores():
                pass  # it has no translations
            case _:
                assert_never(system)
    if study.corpus:
        yield Run(paths, COPY, tuple(study.directions))


def _by_corpus(
    paths: Paths, name: str, system: FinetunedSystem, directions: Sequence[Direction]
) -> dict[Path | None, tuple[Direction, ...]]:
    groups: dict[Path | None, tuple[Direction, ...]] = {}
    for direction in directions:
        other = system.other_language(*direction)
        corpus = paths.pair(name, other) / "corpus" if other in system.corpora else None
        groups[corpus] = (*groups.get(corpus, ()), direction)
    return groups
