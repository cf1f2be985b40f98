"""What a measure of similarity is computed from, if its row in the table of measures names a function."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from pkgutil import resolve_name

from mtdifficulty.config.systems import Subwords
from mtdifficulty.files import read_lines
from mtdifficulty.languages import Direction
from mtdifficulty.measures import MEASURES
from mtdifficulty.models.subwords import train_subwords
from mtdifficulty.predictors.similarity import Similarity


@dataclass(frozen=True)
class Evidence:
    """A measure whose basis is "codes" gets only the directions."""

    directions: Sequence[Direction]
    corpus: Path | None = None
    subword_models: Mapping[str, Path] = field(default_factory=dict)  # by language
    subwords: Subwords | None = None  # the settings to learn some with, where the study has no such models

    @property
    def languages(self) -> list[str]:
        return sorted({code for direction in self.directions for code in direction})

    def sentences(self, split: str, language: str) -> list[str]:
        """Of "train", "valid" or "test". The first two may be empty where nothing is trained."""
        assert self.corpus is not None
        return read_lines(self.corpus / f"{split}.{language}")

    def subword_model(self, language: str) -> bytes:
        """The study's own; or else one learnt from the training text, or with none from the test set."""
        if self.subwords is None:
            return self.subword_models[language].read_bytes()
        return train_subwords(
            self.sentences("train", language) or self.sentences("test", language), self.subwords
        )


def similarities(measure: str, evidence: Evidence) -> Iterable[Similarity]:
    return resolve_name(f"mtdifficulty.predictors.{MEASURES[measure].computed_by}")(evidence)
