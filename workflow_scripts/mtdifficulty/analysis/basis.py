"""Least squares over directions: what fixed effects and a few further columns can fit, and what they leave.

A direction has only two fixed effects, so a large design is sparse. It is solved by its Gram matrix.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import lapack, solve_triangular

from mtdifficulty.analysis.effects import Floats, Mask

Columns = Any  # [direction, column]: a NumPy array, or SciPy's `csr_array`

_ROUNDING = 1e-9
_DEPENDENT = 1e-11  # a column of unit length adds nothing if less of its square is new
_MOST_DENSE_CELLS = 100_000  # below, a sparse matrix costs more than it saves
_ROWS_AT_ONCE = 500


def level_columns(positions: np.ndarray, values: Floats | float, width: int) -> Columns:
    """A row per row of `positions`, with `values` in those columns and zero in the others."""
    count, per_row = positions.shape
    if count * width <= _MOST_DENSE_CELLS:
        columns = np.zeros((count, width))
        np.put_along_axis(columns, positions, values, axis=1)
        return columns
    entries = np.broadcast_to(values, positions.shape).ravel()
    return sparse.csr_array((entries, positions.ravel(), per_row * np.arange(count + 1)), (count, width))


def effect_columns(pairs: Mask) -> Columns:
    """One row per pair: an indicator for each language as source, then for each as target."""
    return level_columns(np.argwhere(pairs) + np.array([0, len(pairs)]), 1.0, 2 * len(pairs))


def row_columns(rows: Mask) -> Floats:
    """An indicator for each of these rows. In a basis, it takes that row out of the fit."""
    return (np.arange(len(rows))[:, None] == np.flatnonzero(rows)).astype(float)


def dense(columns: Columns) -> Floats:
    return np.asarray(columns.toarray() if sparse.issparse(columns) else columns)


def joined(columns: Columns, more: Floats) -> Columns:
    if sparse.issparse(columns):
        return sparse.hstack([columns, sparse.csr_array(more)], format="csr")
    return np.hstack([columns, more])


def weighted(columns: Columns, weights: Floats) -> Columns:
    """Each row times its weight."""
    return sparse.diags_array(weights) @ columns if sparse.issparse(columns) else columns * weights[:, None]


def _independent(gram: Floats, lengths: Floats) -> tuple[np.ndarray, Floats]:
    """Columns that span all, by pivoted Cholesky; and their Gram matrix's factor, in the upper triangle."""
    scaled = gram / lengths / lengths[:, None]
    if not scaled.diagonal().max(initial=0) > _DEPENDENT:
        return np.empty(0, int), np.empty((0, 0))
    factor, order, rank, _ = lapack.dpstrf(scaled.T, _DEPENDENT, overwrite_a=True)
    chosen = order[:rank] - 1
    return chosen, factor[:rank, :rank] * lengths[chosen]


@dataclass(frozen=True)
class Basis:
    """Independent columns. `columns @ mixing` is orthonormal, and is never formed whole."""

    columns: Columns
    gram: Floats
    mixing: Floats

    @property
    def rank(self) -> int:
        return len(self.gram)

    @property
    def freedom(self) -> int:
        return int(self.columns.shape[0]) - self.rank

    def coordinates(self, values: Floats) -> Floats:
        """In the orthonormal basis. `values` has a row per direction."""
        return np.asarray(self.mixing.T @ (self.columns.T @ values))

    def remove(self, values: Floats) -> Floats:
        """The least-squares residual; exactly zero where only rounding error is left."""
        residual = values - self.columns @ (self.mixing @ self.coordinates(values))
        return np.asarray(residual * (np.linalg.norm(residual) > _ROUNDING * np.linalg.norm(values)))

    @cached_property
    def leverage(self) -> Floats:
        starts = range(0, self.columns.shape[0], _ROWS_AT_ONCE)
        parts = (self.columns[start : start + _ROWS_AT_ONCE] @ self.mixing for start in starts)
        return np.concatenate([np.einsum("ij,ij->i", part, part) for part in parts])

    def extended(self, more: Floats) -> "Basis":
        return span(joined(self.columns, more))

    def refit(self, residuals: Floats, dropped: Mask) -> tuple[Floats, int]:
        """Without some rows: the sums of products of the residuals' columns, and their degrees of freedom."""
        rows, gone = self.columns[np.flatnonzero(dropped)], residuals[dropped]
        chosen, factor = _independent(self.gram - dense(rows.T @ rows), np.sqrt(self.gram.diagonal()))
        shift = solve_triangular(factor, (rows.T @ gone)[chosen], trans="T", check_finite=False)
        whole = residuals.T @ residuals
        sums = whole - gone.T @ gone - shift.T @ shift
        left = sums.diagonal() > 1e-7 * whole.diagonal()
        return sums * np.outer(left, left), len(dropped) - len(gone) - len(chosen)


def span(columns: Columns) -> Basis:
    """The columns may repeat each other."""
    gram = dense(columns.T @ columns)
    lengths = np.sqrt(gram.diagonal())
    chosen, factor = _independent(
        gram, np.where(lengths > _ROUNDING * lengths.max(initial=0), lengths, np.inf)
    )
    return Basis(
        columns[:, chosen],
        gram[chosen][:, chosen],
        np.triu(lapack.dtrtri(factor)[0]) if len(chosen) else factor,
    )


def mean_basis(pairs: Mask) -> Basis:
    return span(np.ones((int(pairs.sum()), 1)))


def effects_basis(pairs: Mask) -> Basis:
    """What additive source and target effects can fit on these pairs."""
    return span(effect_columns(pairs))


def standardise(values: Floats) -> Floats:
    centred = span(np.ones((len(values), 1))).remove(values)
    return centred / centred.std() if centred.any() else centred


def partial_correlation(basis: Basis, predictor: Floats, outcome: Floats) -> float:
    """Pearson's r of the two residuals. NaN where either is zero, or where r could only be ±1."""
    x, y = basis.remove(predictor), basis.remove(outcome)
    if basis.freedom < 2 or not x.any() or not y.any():
        return np.nan
    return float(np.clip(x @ y / (np.linalg.norm(x) * np.linalg.norm(y)), -1, 1))
