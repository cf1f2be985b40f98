"""What every scorer of translations is given: one run's files."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from mtdifficulty.arguments import Directions
from mtdifficulty.files import read_lines, read_text, read_translation
from mtdifficulty.languages import Direction
from mtdifficulty.metrics.measurement import Measurement

LEFT_OUT = ".left_out"  # ends the name of a file that stands for a translation, and says why it is not used
Scores = dict[Direction, dict[str, Measurement]]


@dataclass(frozen=True)
class ScoringJob:
    directions: Directions
    translations: Path  # the run's folder
    corpus: Path
    resamples: int
    output: Path

    @property
    def targets(self) -> list[str]:
        return sorted({target for _, target in self.directions})

    def sources_into(self, target: str) -> list[str]:
        return [source for source, into in self.directions if into == target]

    def test_set(self, language: str) -> list[str]:
        return read_lines(self.corpus / f"test.{language}")

    def file(self, source: str, target: str, ending: str = ".txt") -> Path:
        return self.translations / target / f"{source}{ending}"

    def hypotheses(self, target: str) -> dict[str, list[str]]:
        """By source. An imported system may lack some."""
        return {
            source: read_translation(path, self.corpus / f"test.{target}")
            for source in self.sources_into(target)
            if (path := self.file(source, target)).exists()
        }

    def completed(
        self, target: str, by_source: Mapping[str, dict[str, Measurement]], metrics: Iterable[str]
    ) -> Scores:
        """A source with no translation gets these metrics with no value, and the reason."""
        return {
            (source, target): by_source.get(source) or dict.fromkeys(metrics, self._missing(source, target))
            for source in self.sources_into(target)
        }

    def _missing(self, source: str, target: str) -> Measurement:
        if (reason := self.file(source, target, LEFT_OUT)).exists():
            return Measurement(math.nan, note=read_text(reason).strip())
        return Measurement(math.nan, note="the system has no translation for this direction")
