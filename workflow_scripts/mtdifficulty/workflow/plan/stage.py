"""What the plans of all stages have in common."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from mtdifficulty.config.study import Study
from mtdifficulty.workflow.paths import Paths
from mtdifficulty.workflow.sources import Source


@dataclass(frozen=True)
class Stage:
    study: Study
    paths: Paths

    @property
    def sources(self) -> Sequence[Source]:
        """Those that may need a download."""
        return ()

    @property
    def warnings(self) -> Sequence[Path]:
        """The files of the stage's jobs that may warn."""
        return ()

    def test_sets(self, languages: Iterable[str]) -> dict[str, Path]:
        return {code: self.paths.split("test", code) for code in languages}
