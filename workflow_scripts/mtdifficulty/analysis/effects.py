"""Directions as a source × target matrix, and their source and target fixed effects."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Pair = tuple[int, int]  # two languages, in either order

_ROUNDING = 1e-9


def languages_in(*tables: pd.DataFrame) -> list[str]:
    """Sorted, so that the order of rows changes no sampled p-value."""
    return sorted(
        {code for table in tables for side in ("source", "target") for code in table[side].unique()}
    )


def as_matrix(rows: pd.DataFrame, languages: Sequence[str]) -> Floats:
    """`value` by source (rows) and target (columns), NaN where there is none."""
    index = pd.Index(languages)
    sources, targets = (
        index.get_indexer(pd.Index(rows["source"])),
        index.get_indexer(pd.Index(rows["target"])),
    )
    known = (sources >= 0) & (targets >= 0) & (sources != targets)
    matrix = np.full((len(index), len(index)), np.nan)
    matrix[sources[known], targets[known]] = rows["value"].to_numpy(float)[known]
    return matrix


def matrices(table: pd.DataFrame, key: str, languages: Sequence[str]) -> dict[str, Floats]:
    return {str(name): as_matrix(rows, languages) for name, rows in table.groupby(key, sort=False)}


def known_pairs(*values: Floats) -> Mask:
    return np.asarray(~np.isnan(values).any(axis=0))


def involved(pairs: Mask) -> list[int]:
    """The languages that occur in `pairs`, on either side."""
    return np.unique(np.nonzero(pairs)).tolist()


def without_languages(pairs: Mask, languages: int | Sequence[int]) -> Mask:
    others = ~np.isin(np.arange(len(pairs)), languages)
    return pairs & np.outer(others, others)


def fit_effects(matrix: Floats, pairs: Mask) -> list[Floats]:
    """Each language's least-squares effect on these pairs, as source and as target."""
    values, counts = np.where(pairs, matrix, 0), pairs.astype(float)
    gram = np.block([[np.diag(counts.sum(axis=1)), counts], [counts.T, np.diag(counts.sum(axis=0))]])
    sums = np.concatenate([values.sum(axis=1), values.sum(axis=0)])
    return np.split(np.linalg.lstsq(gram, sums, rcond=1e-12)[0], 2)


def fill_additively(matrix: Floats) -> Floats:
    """Gaps take the value that their source's and target's effects predict."""
    known = known_pairs(matrix)
    as_source, as_target = fit_effects(matrix, known)
    return np.where(known, matrix, as_source[:, None] + as_target)


def pair_part(matrix: Floats) -> Floats:
    """The residual after source and target effects; exactly zero where only rounding error is left."""
    centred = matrix - np.nanmean(matrix)
    as_source, as_target = fit_effects(centred, known_pairs(matrix))
    left = centred - as_source[:, None] - as_target
    return left if np.nanmax(np.abs(left)) > _ROUNDING * np.nanmax(np.abs(matrix)) else left * 0


def directions_of(pairs: Mask, chosen: Sequence[Pair]) -> Mask:
    """Those of `pairs` between the two languages of any chosen pair, either way."""
    between = np.zeros_like(pairs)
    for one, other in chosen:
        between[one, other] = between[other, one] = True
    return pairs & between


def heaviest_pair(pairs: Mask, weights: Floats) -> Pair:
    """The pair whose directions have the largest sum. `weights` has a value for each of `pairs`."""
    matrix = np.zeros(pairs.shape)
    matrix[pairs] = weights
    return divmod(int(np.argmax(np.triu(matrix + matrix.T))), len(matrix))


def ranked(matrix: Floats, pairs: Mask) -> Floats:
    """Average ranks among `pairs`, infinity last. Any other known cell ranks as the next above it."""
    result = np.full_like(matrix, np.nan)
    if pairs.any():
        values, counts = np.unique(matrix[pairs], return_counts=True)
        ranks = np.append(np.cumsum(counts) - (counts - 1) / 2, counts.sum() + 1)
        known = known_pairs(matrix)
        result[known] = ranks[np.searchsorted(values, matrix[known])]
    return result
