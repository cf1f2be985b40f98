"""Each language's family and genus, from URIEL's tree."""

from collections.abc import Sequence
from functools import cache

import pandas as pd

from mtdifficulty.languages import lookup
from mtdifficulty.predictors.typology import uriel

# Halving a family as small as Turkic would count near-identical languages as independent.
_SMALL_FAMILY = 50


@cache
def family_and_genus(code: str) -> tuple[str, str, str]:
    """With a note. URIEL has no genera: ours is the widest group with at most half its family's languages."""
    groups, name = uriel.lineage(code), lookup(lookup(code).iso3).name
    if groups is None:
        return "", name, "URIEL does not classify it, so it counts as a genus of its own"
    if groups.empty:
        return name, name, "an isolate"
    narrow = groups if groups.iloc[0] < _SMALL_FAMILY else groups[groups <= groups.iloc[0] / 2]
    return groups.index[0], narrow.index[0] if len(narrow) else name, ""


def genealogy_table(codes: Sequence[str]) -> pd.DataFrame:
    rows = [(code, lookup(code).usual_script, *family_and_genus(code)) for code in codes]
    return pd.DataFrame(rows, columns=["language", "script", "family", "genus", "note"])
