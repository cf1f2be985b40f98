"""The six similarities of URIEL (Littell et al., 2017), each one minus lang2vec's distance."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache, reduce
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd

from mtdifficulty.languages import Direction, lookup
from mtdifficulty.measures import based_on
from mtdifficulty.predictors.similarity import Coverage, Similarity, join_notes
from mtdifficulty.predictors.typology import glottolog
from mtdifficulty.warnings import warn

# The typological measures, each with the prefix of its features' names.
_PREFIXES = {"syntactic": "S_", "featural": "", "inventory": "INV_", "phonological": "P_"}
MEASURES = based_on("uriel")
# Two languages must share this much of a typological measure's features, and this many.
LEAST_SHARE, LEAST_FEATURES = 0.2, 10
_TOO_FEW = "URIEL knows under"


def geographic(source: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """One minus the great-circle angle over π, between points on the unit sphere. A target is a row."""
    return 1 - _angles(source, targets) / math.pi


def genetic(source: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Shared ancestors over the source's ancestors and itself; so it differs between the two directions."""
    return np.asarray(targets @ source / (source.sum() + 1))


def typological(source: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """1 - (2/π)·arccos(cosine) of feature vectors, in which an unknown feature counts as absent."""
    return 1 - 2 * _angles(np.nan_to_num(source), np.nan_to_num(targets)) / math.pi


def _angles(one: np.ndarray, others: np.ndarray) -> np.ndarray:
    """As arccos(cosine), but exactly 0 for equal vectors."""
    one, others = (vectors / np.linalg.norm(vectors, axis=-1, keepdims=True) for vectors in (one, others))
    return np.asarray(
        2 * np.arctan2(np.linalg.norm(one - others, axis=-1), np.linalg.norm(one + others, axis=-1))
    )


_FORMULAS: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "geographic": geographic,
    "genetic": genetic,
    **dict.fromkeys(_PREFIXES, typological),
}


class _Entry(NamedTuple):
    code: str
    vector: np.ndarray | None
    known: np.ndarray  # one Boolean per feature
    note: str


def least_shared_features(measure: str) -> int:
    """An unknown feature counts as absent, so with fewer the value shows only how little is known."""
    if measure not in _PREFIXES:
        return 0
    return max(LEAST_FEATURES, math.ceil(LEAST_SHARE * _vectors(measure).shape[1]))


def similarities(directions: Sequence[Direction], measure: str, fill: bool) -> Iterator[Similarity]:
    """With `fill`, every pair has lang2vec's value, however little it rests on."""
    least = least_shared_features(measure)
    entries = {code: _entry(code, measure, fill) for code in sorted({*chain(*directions)})}
    vectors = {code: entry.vector for code, entry in entries.items() if entry.vector is not None}
    stacked = np.array(list(vectors.values()))
    values = {
        code: dict(zip(vectors, _FORMULAS[measure](vector, stacked).tolist(), strict=True))
        for code, vector in vectors.items()
    }
    for source, target in directions:
        one, other = entries[source], entries[target]
        shared, note = np.count_nonzero(one.known & other.known), join_notes(one.note, other.note)
        value = values.get(source, {}).get(target, math.nan)
        if shared < least and not math.isnan(value):
            note = join_notes(note, f"{_TOO_FEW} {least} {measure} features for both")
            value = value if fill else math.nan
        yield Similarity(source, target, measure, value, shared / len(one.known), note=note)


def warn_of_filled(similarity: pd.DataFrame) -> None:
    """Names the measures of a table of `Similarity` that have values only through the fill."""
    known = similarity.dropna(subset="value")
    filled = known.loc[known["note"].str.contains(_TOO_FEW, na=False), "measure"].unique()
    if len(filled):
        warn(
            "uriel_filled",
            f"With predictors.uriel_fill, some similarities rest on little or no data: {', '.join(filled)}. "
            "Use them only to compare with published tables.",
            "similarity",
        )


def coverage(code: str, fill: bool) -> Iterator[Coverage]:
    for measure in MEASURES:
        entry = _entry(code, measure, fill)
        yield Coverage(code, f"uriel_{measure}", float(entry.known.mean()), entry.note, entry.code)


def lineage(code: str) -> "pd.Series[float] | None":
    """A language's groups, widest first, with their numbers of languages. An isolate has none."""
    vector = _entry(code, "genetic", False).vector
    return None if vector is None else _group_sizes()[vector > 0].sort_values(ascending=False, kind="stable")


@cache
def _group_sizes() -> "pd.Series[float]":
    return _vectors("genetic").sum().rename(lambda name: name.removeprefix("F_"))


@cache
def _entry(code: str, measure: str, fill: bool) -> _Entry:
    """The language's own row, or else a stand-in's. The fill takes a stand-in's place, as in lang2vec."""
    language, table = lookup(code), _vectors(measure)
    nothing = np.zeros(table.shape[1], dtype=bool)
    missing = f"URIEL has no {measure} data for {code}"
    codes = [iso3 for iso3 in [language.iso3, *language.stand_ins] if iso3 in table.index]
    if not fill:  # a row with too few features gives way to one with enough
        codes.sort(key=lambda iso3: table.loc[iso3].count() < least_shared_features(measure))
    for iso3 in codes:
        vector = table.loc[iso3].to_numpy(dtype=float)
        if np.nan_to_num(vector).any() or (measure == "genetic" and glottolog.is_isolate(iso3)):
            known = ~np.isnan(vector)
            read_as = (
                f"{code} is read as {lookup(iso3).name} ({iso3}) in URIEL" if iso3 != language.iso3 else ""
            )
            sparse = f"URIEL knows {known.mean():.0%} of {code}'s {measure} data (the rest counts as 0)"
            return _Entry(iso3, vector, known, join_notes(read_as, sparse if known.mean() < 0.5 else ""))
        if fill and measure in _PREFIXES:
            return _Entry(iso3, np.ones(len(vector)), nothing, f"{missing}, so it is filled with ones")
    return _Entry("", None, nothing, missing)


@cache
def _vectors(measure: str) -> pd.DataFrame:
    """One row per language, by ISO 639-3 code."""
    if measure == "geographic":
        return _positions(_read("geocoord_features"))
    if measure == "genetic":
        return _read("family_features")
    features = _read("features")
    features = features.loc[:, features.columns.str.startswith(_PREFIXES[measure])]
    return features.where(features >= 0)


@cache
def _read(name: str) -> pd.DataFrame:
    """Each feature's highest value over URIEL's sources; -1 is unknown."""
    with np.load(glottolog.installed(f"original_uriel/{name}.npz"), allow_pickle=False) as arrays:
        highest = reduce(np.maximum, np.moveaxis(arrays["data"], 2, 0))  # max() is slow on a short last axis
        return pd.DataFrame(highest, arrays["langs"], arrays["feats"], copy=False)


def _positions(distances: pd.DataFrame) -> pd.DataFrame:
    """Points on the unit sphere, from URIEL's distances to 299 landmarks named GC_<latitude>_<longitude>."""
    latitude, longitude = np.radians(
        [[float(x) for x in name.split("_")[1:]] for name in distances.columns]
    ).T
    landmarks = np.column_stack(
        [np.cos(latitude) * np.cos(longitude), np.cos(latitude) * np.sin(longitude), np.sin(latitude)]
    )
    points = np.cos(np.pi * distances.to_numpy(dtype=float)) @ np.linalg.pinv(landmarks).T
    located = distances.min(axis=1) < 1  # a language with no location is at distance 1 from everywhere
    return pd.DataFrame(points, distances.index)[located]
