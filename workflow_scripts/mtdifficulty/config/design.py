"""A study's languages, directions and corpus: what its systems' settings are checked against."""

from typing import Annotated

from pydantic import Field

from mtdifficulty.config.corpus import Corpus
from mtdifficulty.config.section import LanguageCode, Name, Section
from mtdifficulty.languages import Direction, directions_between


class Design(Section):
    name: Name
    languages: Annotated[list[LanguageCode], Field(min_length=2)]
    sources: list[LanguageCode] | None
    targets: list[LanguageCode] | None
    corpus: Corpus | None

    @property
    def _sources(self) -> list[str]:
        return self.languages if self.sources is None else self.sources

    @property
    def _targets(self) -> list[str]:
        return self.languages if self.targets is None else self.targets

    @property
    def directions(self) -> list[Direction]:
        return directions_between(self._sources, self._targets)

    @property
    def source_languages(self) -> list[str]:
        return [code for code in self.languages if code in self._sources and set(self._targets) - {code}]

    @property
    def target_languages(self) -> list[str]:
        return [code for code in self.languages if self.sources_into(code)]

    def sources_into(self, target: str) -> list[str]:
        """Sorted, so that the order of `languages` reruns nothing."""
        return sorted(set(self._sources) - {target}) if target in self._targets else []
