"""Tests of a regression whose errors are shared within clusters, such as the directions into one target."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import fdtrc

from mtdifficulty.analysis.effects import Floats

CLUSTERS = {"target": "targets", "genus": "genera"}  # each with the column that counts them
LEAST_CLUSTERS = 20  # with fewer, a p-value is shown but gets no star and supports no claim


@dataclass(frozen=True)
class Jackknife:
    coefficients: Floats
    covariance: Floats  # NaN for a coefficient that cannot be estimated without one of the clusters
    clusters: int

    def error(self, weights: Floats) -> float:
        """The standard error of a weighted sum of coefficients."""
        used = np.flatnonzero(weights)
        return float(np.sqrt(np.abs(weights[used] @ self.covariance[np.ix_(used, used)] @ weights[used])))

    def p(self, columns: Sequence[int]) -> float:
        """Tests that these q coefficients are all zero: Hotelling's F(q, G − q), or t(G − 1) if q is 1."""
        q, g = len(columns), self.clusters
        estimate, covariance = self.coefficients[list(columns)], self.covariance[np.ix_(columns, columns)]
        if g <= q or np.isnan(covariance).any() or np.linalg.matrix_rank(covariance) < q:
            return np.nan
        wald = estimate @ np.linalg.solve(covariance, estimate)
        return float(fdtrc(q, g - q, wald * (g - q) / (q * (g - 1))))


def cluster_jackknife(design: Floats, outcome: Floats, clusters: ArrayLike) -> Jackknife:
    """CR3 (MacKinnon, Nielsen and Webb, 2023): (G − 1)/G · Σ (β without cluster g − β)(the same)ᵀ."""
    labels, names = pd.factorize(np.asarray(clusters))
    coefficients = np.asarray(np.linalg.lstsq(design, outcome)[0], float)
    members = [labels == label for label in range(len(names))]
    grams = design.T @ design - np.array([design[rows].T @ design[rows] for rows in members])
    sums = outcome @ design - np.array([outcome[rows] @ design[rows] for rows in members])
    grams[np.abs(grams) < 1e-12 * len(design)] = 0  # what a single cluster leaves is rounding error
    inverses = np.linalg.pinv(grams, rcond=1e-11, hermitian=True)
    shifts = (inverses @ sums[:, :, None])[:, :, 0] - coefficients
    identified = np.abs(np.diagonal(inverses @ grams, axis1=1, axis2=2) - 1) < 1e-6
    shifts[~identified] = np.nan
    return Jackknife(coefficients, shifts.T @ shifts * (len(names) - 1) / len(names), len(names))


def jackknife_freedom(design: Floats, clusters: ArrayLike, column: int) -> float:
    """Satterthwaite's degrees of freedom for one coefficient's jackknife variance (Hansen, 2025).

    They are far below G − 1 where a few clusters carry most of the information.
    """
    labels, names = pd.factorize(np.asarray(clusters))
    without = design * (labels != np.arange(len(names))[:, None])[:, :, None]  # [cluster, row, column]
    # Each cluster's shift of the coefficient, as weights on the outcome.
    shifts = np.linalg.pinv(without)[:, column] - np.linalg.pinv(design)[column]
    products = shifts @ shifts.T
    return float(products.trace() ** 2 / np.sum(products**2))
