"""Similarity in Grambank's morphosyntactic features, as in Ploeger et al. (2025)."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mtdifficulty.languages import Direction, lookup
from mtdifficulty.predictors.similarity import Coverage, Similarity, join_notes
from mtdifficulty.predictors.typology import glottolog
from mtdifficulty.predictors.typology.grambank_data import Grambank

LEAST_COVERAGE = 0.25  # typdiv's threshold for a language that is described well enough
# With fewer, the error from which features happen to be known exceeds the spread between pairs.
LEAST_SHARED_FEATURES = 40


def distances(vectors: np.ndarray, least_shared: int = LEAST_SHARED_FEATURES) -> np.ndarray:
    """Euclidean distances between rows of 0, 1 and NaN, over the features that both know.

    Each is scaled up for the missing features and divided by the largest possible, which gives
    √(differing / shared features). It is NaN where two rows share too few features.
    """
    present, absent = (vectors == 1).astype(float), (vectors == 0).astype(float)
    known, differing = present + absent, present @ absent.T
    shared = known @ known.T
    return np.sqrt((differing + differing.T) / np.where(shared >= least_shared, shared, np.nan))


class Entry(NamedTuple):
    glottocode: str  # empty where Grambank lacks the language
    coverage: float
    note: str


def find(code: str, grambank: Grambank) -> Entry:
    language = lookup(code)
    for glottocode in glottolog.glottocodes(language):
        if glottocode in grambank.binary.index:
            known = float(grambank.binary.loc[glottocode].notna().to_numpy().mean())
            name = grambank.languages["name"].fillna("")[glottocode]
            own = glottocode == glottolog.own_glottocode(language)
            note = join_notes(
                "" if own else f"{code} is read as {name} ({glottocode}) in Grambank",
                ""
                if known > LEAST_COVERAGE
                else f"Grambank knows only {known:.0%} of the features of {code}",
            )
            return Entry(glottocode, known, note)
    return Entry("", 0.0, f"Grambank has no data for {code}")


def coverage(code: str, grambank: Grambank) -> Coverage:
    entry = find(code, grambank)
    return Coverage(code, "grambank", entry.coverage, entry.note, entry.glottocode)


def similarities(directions: Sequence[Direction], grambank: Grambank) -> Iterator[Similarity]:
    """One minus the distance in the binary features. The paper's Table 6 leaves out the many-valued ones."""
    entries = {code: find(code, grambank) for code in {code for pair in directions for code in pair}}
    row = {code: number for number, code in enumerate(entries)}
    vectors = grambank.binary.reindex([entry.glottocode for entry in entries.values()]).to_numpy(dtype=float)
    distance, known = distances(vectors), ~np.isnan(vectors)
    for source, target in directions:
        one, other = entries[source], entries[target]
        value = 1 - distance[row[source], row[target]]
        shared = known[row[source]] & known[row[target]]
        note = join_notes(one.note, other.note)
        if math.isnan(value) and one.glottocode and other.glottocode:
            note = join_notes(note, f"Grambank knows under {LEAST_SHARED_FEATURES} features for both")
        yield Similarity(source, target, "grambank", value, shared.mean(), note=note)
