"""Settings of the analysis by language properties (Hirak et al.)."""

import re
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from mtdifficulty.config.section import Count, LanguageCode, Section, Sha256, Text, nearest

RELEASED = "released"
RELEASED_URL = (
    "https://raw.githubusercontent.com/v-hirak/explaining-MT-difficulty/"
    "cd0b51141a98e61f3483897790c1814178736e05/lang_data.csv"
)
RELEASED_SHA256 = "5cbc6a3d58c6331a911289a1e12016adfaab6576653f829934b6ac69a19a29d3"

SOURCE, COVERED, FERTILITY, SAME_SCRIPT = "source", "covered", "fertility", "same_script"
LOG = "log_"  # before a property's name, its logarithm
SIZES = ("glotcc_size", "wiki_size")
URIEL_KINDS = ("genetic", "geographic", "syntactic", "inventory", "phonological", "featural")
DISTANCES = tuple(f"{kind}_distance" for kind in URIEL_KINDS)
TEXT_PROPERTIES = ("text_ttr", "rttr", "mattr")
MORPHOLOGY = ("treebank_ttr", "ws", "wh", "lh", "msp", "is", "mfh")
WORD_ORDER = ("h_dep", "h_codep", "negative_so", "head_finality")
TABLE_PROPERTIES = (*SIZES, *TEXT_PROPERTIES, *MORPHOLOGY, "negative_ia", *WORD_ORDER)
KNOWN_TERMS = (SOURCE, COVERED, SAME_SCRIPT, *DISTANCES, FERTILITY, *TABLE_PROPERTIES)
PAPER_TERMS = (SOURCE, COVERED, "log_glotcc_size", SAME_SCRIPT, "genetic_distance", "mattr", "head_finality")
RELEASED_FEATURES = (*(f"{number}a" for number in range(20, 30)), "21b", "25b", "81a")  # of WALS


def wals_feature(name: str) -> str | None:
    """`81A` for a column such as `81a` or `wals_81a`. Its numbers stand for categories."""
    found = re.fullmatch(r"(?:wals[ _-]?)?(\d{1,3}[a-y])", name)
    return found[1].upper() if found else None


class PropertyAnalysis(Section):
    """The settings that change the statistics, and no property's value."""

    metric: str | None = None  # None means chrF++, or else the primary metric
    beams: dict[str, Count] = Field(default_factory=dict)  # by system: the beam whose scores are analysed
    gain_beams: tuple[Count, Count] | None = None  # None means each system's narrowest and widest
    reference: LanguageCode | None = None  # None means English, or else the first source
    terms: Annotated[list[str], Field(min_length=1)] = Field(default_factory=lambda: list(PAPER_TERMS))
    complete_cases: bool = False  # fit only the directions that have every term, as the paper does

    @field_validator("terms")
    @classmethod
    def _each_term_once(cls, terms: list[str]) -> list[str]:
        terms = [term.lower() for term in terms]
        if twice := [term for term in terms if terms.count(term) > 1]:
            raise ValueError(f"{twice[0]} is given twice")
        reserved = {"value", "target", "genus", "lang", LOG + SOURCE, LOG + COVERED, LOG + SAME_SCRIPT}
        if unusable := [term for term in terms if {term, term.removeprefix(LOG)} & reserved]:
            raise ValueError(f"'{unusable[0]}' cannot be a term")
        return terms

    @field_validator("gain_beams")
    @classmethod
    def _narrow_before_wide(cls, beams: tuple[int, int] | None) -> tuple[int, int] | None:
        if beams and beams[0] >= beams[1]:
            raise ValueError("should be a narrow beam and then a wider one, as in [1, 7]")
        return beams


class Properties(PropertyAnalysis):
    source: Text | None = None  # "released", a path or a URL
    sha256: Sha256 | None = None
    treebanks: dict[LanguageCode, Text] = Field(default_factory=dict)
    prefer: Literal["table", "computed"] = "table"
    window: Annotated[Count, Field(ge=2)] = 500

    @property
    def table(self) -> tuple[str, str | None] | None:
        """The table's address or path, and its checksum."""
        if self.source == RELEASED:
            return RELEASED_URL, RELEASED_SHA256
        return (self.source, self.sha256) if self.source else None

    @property
    def own_terms(self) -> list[str]:
        """The columns that are read from the table only because a term names them."""
        return [name for term in self.terms if (name := term.removeprefix(LOG)) not in KNOWN_TERMS]

    def analysis_json(self) -> str:
        return self.model_dump_json(include=set(PropertyAnalysis.model_fields))

    @model_validator(mode="after")
    def _terms_have_a_source(self) -> Self:
        known = (*KNOWN_TERMS, *RELEASED_FEATURES) if self.source == RELEASED else KNOWN_TERMS
        if self.source in (None, RELEASED) and (unknown := [t for t in self.own_terms if t not in known]):
            raise ValueError(f"terms: unknown term '{unknown[0]}'. {nearest(unknown[0], known)}")
        if self.sha256 and self.source in (None, RELEASED):
            raise ValueError("sha256 is for a table of your own, which source should name")
        return self
