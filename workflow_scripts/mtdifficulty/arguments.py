"""Values that rules hand to steps. cli/steps.py says how a parameter's type becomes an option."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from mtdifficulty.languages import Direction, directions_between


def format_directions(directions: Iterable[Direction]) -> str:
    """As in "da,sv:da,sv,fi": each source before the colon into each other language after it.

    Several such words may be needed. One word per direction would outgrow Linux's longest argument.
    """
    pairs = sorted(directions)
    sources, targets = (sorted(set(side)) for side in zip(*pairs, strict=True))
    if pairs == directions_between(sources, targets):
        return f"{','.join(sources)}:{','.join(targets)}"
    by_source = groupby(pairs, key=lambda pair: pair[0])
    return " ".join(f"{source}:{','.join(target for _, target in own)}" for source, own in by_source)


def parse_directions(text: str) -> list[Direction]:
    words = ([side.split(",") for side in word.split(":")] for word in text.split())
    return sorted({pair for sources, targets in words for pair in directions_between(sources, targets)})


def split_words(text: str) -> list[str]:
    return text.replace(",", " ").split()


Directions = Annotated[Sequence[Direction], parse_directions]
Words = Annotated[Sequence[str], split_words]  # with spaces or commas between them


@dataclass(frozen=True, kw_only=True)
class Grid:
    """Each source with each other target, in the study's order."""

    sources: Words
    targets: Words

    @property
    def directions(self) -> list[Direction]:
        return directions_between(self.sources, self.targets)


@dataclass(frozen=True, kw_only=True)
class Machine:
    """The settings that depend on where a job runs, and so rerun nothing."""

    device: Literal["auto", "cpu", "cuda"] = "auto"
    threads: int = 1


class ModelSet(NamedTuple):
    """One system's models of one seed. A command with one option per model would be too long to run."""

    system: str
    seed: int
    folder: str  # of each model, with {source} and {target} in it
    directions: Directions

    def folders(self) -> dict[Direction, Path]:
        return {
            (source, target): Path(self.folder.format(source=source, target=target))
            for source, target in self.directions
        }


class ModelInput(NamedTuple):
    """One language's test set and subwords, with the model that reads them."""

    language: str
    text: Path
    subwords: Path
    weights: Path


class ScoreFolder(NamedTuple):
    """A scoring job's results, and the run that they are of."""

    folder: Path
    system: str
    seed: int | None
    beam: int | None


class OwnCorpus(NamedTuple):
    """A direction that is not scored on the study's corpus."""

    system: str
    source: str
    target: str
    folder: Path
    name: str  # of the test set, in the tables


class ComparedFile(NamedTuple):
    model: str  # "baseline" or "finetuned"
    seed: int
    beam: int | None  # None for the first epoch
    path: Path
