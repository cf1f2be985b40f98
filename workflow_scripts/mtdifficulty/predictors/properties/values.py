"""properties.csv: every property of each target and direction, and where its value came from."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from mtdifficulty.config.properties import (
    COVERED,
    MORPHOLOGY,
    SAME_SCRIPT,
    TABLE_PROPERTIES,
    TEXT_PROPERTIES,
    URIEL_KINDS,
    WORD_ORDER,
)
from mtdifficulty.languages import Direction, lookup, matching
from mtdifficulty.predictors.properties import lexical_richness
from mtdifficulty.predictors.properties.measured import Measured
from mtdifficulty.predictors.similarity import join_notes
from mtdifficulty.predictors.typology import uriel

_NOT_IN_URIEL = "URIEL knows too little of the source or the target, as coverage.csv shows"
_NOT_LISTED = "the table lacks it"
Values = Mapping[str, Measured]  # by property


class Property(NamedTuple):
    system: str | None  # only where the value depends on the system
    source: str | None  # only where it depends on the source
    target: str
    property: str
    value: float
    origin: str | None
    note: str = ""
    in_table: float = math.nan
    computed: float = math.nan
    category: str | None = None  # in place of a value, where the property is nominal


def text_properties(sentences: Sequence[str], window: int) -> dict[str, Measured]:
    words = lexical_richness.words(sentences)
    if not words:
        return dict.fromkeys(TEXT_PROPERTIES, Measured(note="the test set has no words"))
    short = f"the test set has fewer words than the window of {window}" if len(words) < window else ""
    return {
        "text_ttr": Measured(lexical_richness.ttr(words)),
        "rttr": Measured(lexical_richness.rttr(words)),
        "mattr": Measured(lexical_richness.mattr(words, window), short),
    }


def target_properties(
    targets: Sequence[str], table: pd.DataFrame | None, computed: Mapping[str, Values], prefer_table: bool
) -> Iterator[Property]:
    """The preferred value, or else the other.

    Type/token ratios of different texts do not compare, so the table's count only if it has every target's.
    """
    numbers = None if table is None else table.select_dtypes("number")
    given = {target: _from_table(target, numbers) for target in targets}
    for name in dict.fromkeys([*TABLE_PROPERTIES, *(() if numbers is None else numbers.columns)]):
        listed = {target: given[target].get(name, Measured(note=_NOT_LISTED)) for target in targets}
        one_text = name in TEXT_PROPERTIES and any(name in values for values in computed.values())
        table_first = prefer_table and not (one_text and any(math.isnan(m.value) for m in listed.values()))
        origin = "corpus" if name in TEXT_PROPERTIES else "treebank"
        lacking = f"there is no {origin}" if name in (*TEXT_PROPERTIES, *MORPHOLOGY, *WORD_ORDER) else ""
        for target in targets:
            ours = computed.get(target, {}).get(name, Measured(note=lacking))
            choices = [("table", listed[target]), (origin, ours)][:: 1 if table_first else -1]
            choices = choices[:1] if one_text else choices
            nothing = None, Measured(note=join_notes(*(found.note for _, found in choices)))
            chosen, found = next((choice for choice in choices if not math.isnan(choice[1].value)), nothing)
            yield Property(
                None, None, target, name, found.value, chosen, found.note, listed[target].value, ours.value
            )


def target_categories(targets: Sequence[str], table: pd.DataFrame) -> Iterator[Property]:
    rows = {target: _find_row(target, table) for target in targets}
    for name in table.select_dtypes(exclude="number").columns:
        for target, (row, note) in rows.items():
            category = None if row is None else table[name][row]
            if isinstance(category, str):
                yield Property(None, None, target, name, math.nan, "table", note, category=category)
            else:
                yield Property(None, None, target, name, math.nan, None, _NOT_LISTED if row else note)


def _find_row(code: str, table: pd.DataFrame) -> tuple[str | None, str]:
    """The table's code for a language, with a note; or None, and why."""
    rows = matching(code, table.index)
    if len(rows) != 1:
        return (
            None,
            f"the table has it as {' and as '.join(rows)}" if rows else "the table lacks the language",
        )
    return rows[0], "" if lookup(rows[0]).iso3 == lookup(code).iso3 else f"read as {rows[0]}"


def _from_table(code: str, table: pd.DataFrame | None) -> Values:
    if table is None:
        return dict.fromkeys(TABLE_PROPERTIES, Measured(note="properties.source names no table"))
    row, note = _find_row(code, table)
    if row is None:
        return dict.fromkeys([*TABLE_PROPERTIES, *table.columns], Measured(note=note))
    return {name: Measured(value, note) for name, value in table.loc[row].dropna().to_dict().items()}  # type: ignore[misc]


def pair_properties(directions: Sequence[Direction], fill: bool) -> Iterator[Property]:
    for kind in URIEL_KINDS:
        for pair in uriel.similarities(directions, kind, fill):
            origin, note = (None, _NOT_IN_URIEL) if math.isnan(pair.value) else ("URIEL", pair.note)
            yield Property(None, pair.source, pair.target, f"{kind}_distance", 1 - pair.value, origin, note)
    for source, target in directions:
        same = lookup(source).usual_script == lookup(target).usual_script
        yield Property(None, source, target, SAME_SCRIPT, float(same), "language code")


def model_coverage(system: str, covers: Sequence[str], targets: Sequence[str]) -> Iterator[Property]:
    for target in targets:
        yield Property(system, None, target, COVERED, float(bool(matching(target, covers))), "config")
