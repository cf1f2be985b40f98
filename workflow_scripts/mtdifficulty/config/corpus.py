"""Where the corpus comes from and how it is split."""

from collections.abc import Mapping
from typing import Literal, Self

from pydantic import Field, model_validator

from mtdifficulty import languages
from mtdifficulty.config.known_corpora import KNOWN_CORPORA, KnownCorpus
from mtdifficulty.config.section import Count, LanguageCode, Natural, Section, Sha256, Text


class Corpus(Section):
    # This, `train` and `added` are left out of the JSON where not set, so older corpora stay up to date.
    name: KnownCorpus | None = Field(default=None, exclude_if=lambda name: name is None)
    format: Literal["costep", "lines", "table", "pairs", "homeassistant"]
    source: Text
    sha256: Sha256 | None = None
    valid: Count | None = None
    test: Count | None = None
    train: Count | None = Field(default=None, exclude_if=lambda rows: rows is None)
    # Languages that every row must have besides the study's, so that adding one of them changes no row.
    pool: list[LanguageCode] = Field(default_factory=list)
    # Languages that take the rows which the others chose, and so change none of their training text.
    added: list[LanguageCode] = Field(default_factory=list, exclude_if=lambda codes: not codes)
    # Equally many rows from each original language, in every split. None means yes for CoStEP alone.
    balance: bool | None = None
    # The original languages to balance. Empty means all that a row has.
    originals: list[LanguageCode] = Field(default_factory=list)
    # None means yes for CoStEP alone.
    drop_duplicates: bool | None = None
    # Pool ready-made splits and draw new ones.
    resplit: bool = False
    # The ready-made dev set is the test set, and the other way round.
    test_on_dev: bool = False
    credit: str | None = None

    @property
    def balanced(self) -> bool:
        return self.format == "costep" or bool(self.originals) if self.balance is None else self.balance

    @property
    def deduplicated(self) -> bool:
        return self.format == "costep" if self.drop_duplicates is None else self.drop_duplicates

    def row_languages(self, study_languages: list[str]) -> list[str]:
        """The study's languages and the pool's, each once and sorted, so that their order decides nothing."""
        own = {_variety(code) for code in study_languages}
        pooled = {_variety(code): code for code in self.pool if _variety(code) not in own}
        return sorted([*study_languages, *pooled.values()])

    def original_languages(self, study_languages: list[str]) -> list[str]:
        """Those to balance, under the codes that the rows use."""
        rows = self.row_languages(study_languages)
        codes = {_variety(code): code for code in [*self.originals, *rows]}
        return sorted({codes[_variety(code)] for code in self.originals}) or rows

    @model_validator(mode="before")
    @classmethod
    def _complete_known_corpus(cls, given: object) -> object:
        if not isinstance(given, Mapping) or not (name := given.get("name")):
            return given
        # A name that is not known is reported by itself, without all the keys that it would have given.
        return KNOWN_CORPORA.get(str(name), KNOWN_CORPORA["flores"]) | dict(given)

    @model_validator(mode="after")
    def _settings_agree(self) -> Self:
        unsplit = self.resplit or self.format in ("costep", "pairs", "homeassistant")
        if unsplit and (self.valid is None or self.test is None):
            raise ValueError("valid and test are required: the number of rows to hold out for each")
        if self.name and self.format not in ("lines", "table"):
            raise ValueError(f"{self.name} does not come in the format {self.format}")
        if self.added and self.format == "costep":
            raise ValueError("added is not for CoStEP, whose languages are aligned together. Use pool")
        if self.originals and not self.balanced:
            raise ValueError("originals names the languages to balance, but balance is false")
        return self


def _variety(code: str) -> tuple[str | None, ...]:
    return languages.lookup(code).identity


class Preparation(Section):
    seed: Natural
    aligner: Literal["builtin", "hunalign"]
