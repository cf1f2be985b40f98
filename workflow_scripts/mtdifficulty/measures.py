"""The table of measures of similarity between languages. For all of them, higher is more similar."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

Basis = Literal["uriel", "grambank", "text", "codes"]  # what a measure is computed from


@dataclass(frozen=True)
class Measure:
    label: str
    basis: Basis
    # Its function in predictors/, from `Evidence` to a `Similarity` per direction. None: it has its own rule.
    computed_by: str | None = None
    # The measure that brings this one into a study. It asks no further question, so it gets no verdict.
    comes_with: str | None = None


MEASURES: Mapping[str, Measure] = {
    "geographic": Measure("geographic", "uriel"),
    "genetic": Measure("genetic", "uriel"),
    "syntactic": Measure("syntactic", "uriel"),
    "featural": Measure("featural", "uriel"),
    "inventory": Measure("inventory", "uriel"),
    "phonological": Measure("phonological", "uriel"),
    "grambank": Measure("Grambank", "grambank"),
    "word_order": Measure("word order", "text"),
    "word_order_directed": Measure("directed word order", "text", comes_with="word_order"),
    "subword_overlap": Measure("subword overlap", "text", computed_by="text.subword_overlap:similarities"),
    "lexical_xmi": Measure("lexical XMI", "text", computed_by="text.lexical_xmi:similarities"),
}


def based_on(basis: Basis) -> tuple[str, ...]:
    return tuple(name for name, measure in MEASURES.items() if measure.basis == basis)


EXPLORATORY = tuple(name for name, measure in MEASURES.items() if measure.comes_with)
# What predictors.measures may list.
SELECTABLE = tuple(name for name in MEASURES if name not in EXPLORATORY)


def reported(selected: Iterable[str]) -> list[str]:
    """The measures that a study selects, and then those that come with them."""
    names = list(selected)
    return names + [name for name in EXPLORATORY if MEASURES[name].comes_with in names]
