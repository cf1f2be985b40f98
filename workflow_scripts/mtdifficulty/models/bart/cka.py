"""Linear centred kernel alignment (CKA). Representations are [sentences, dimensions], paired by row."""

import math
from typing import Any

import numpy as np
from scipy.special import stdtrit

_SHUFFLES = 200
_ROUNDING = 1e-5  # fp32 states that differ by less than this share of their size count as equal


def gram(states: np.ndarray) -> np.ndarray:
    """The sentences' inner products, after centring each dimension."""
    centred = states - states.mean(0)
    return centred @ centred.T


def plain_cka(k: np.ndarray, m: np.ndarray) -> float:
    """‖YᵀX‖² / (‖XᵀX‖ ‖YᵀY‖) for centred X and Y (Kornblith et al., 2019), from their Gram matrices."""
    return float(np.vdot(k, m) / (np.linalg.norm(k) * np.linalg.norm(m)))


def _unbiased_hsic(k: np.ndarray, m: np.ndarray) -> np.ndarray:
    """The U-statistic of Song et al. (2012): of all sentences, then of all but the first, the second, ...

    With zero diagonals it is (tr KM + ΣK ΣM / ((n−1)(n−2)) − 2 ΣKM / (n−2)) / (n(n−3)).
    """
    k, m = k - np.diag(np.diag(k)), m - np.diag(np.diag(m))
    k_rows, m_rows, products = k.sum(1), m.sum(1), (k * m).sum(1)

    def leave_one_out(total: float, lost: np.ndarray) -> np.ndarray:
        return total - np.append(0, lost)

    n = leave_one_out(len(k), np.ones(len(k)))
    trace = leave_one_out(products.sum(), 2 * products)
    sums = leave_one_out(k_rows.sum(), 2 * k_rows) * leave_one_out(m_rows.sum(), 2 * m_rows)
    cross = leave_one_out(k_rows @ m_rows, k_rows * m_rows + k @ m_rows + m @ k_rows - products)
    return (trace + sums / ((n - 1) * (n - 2)) - 2 * cross / (n - 2)) / (n * (n - 3))


def debiased_cka(k: np.ndarray, m: np.ndarray) -> tuple[float, np.ndarray]:
    """HSIC(K, M) / √(HSIC(K, K) HSIC(M, M)) with unbiased HSIC; and the same without each sentence."""
    with np.errstate(invalid="ignore", divide="ignore"):
        values = _unbiased_hsic(k, m) / np.sqrt(_unbiased_hsic(k, k) * _unbiased_hsic(m, m))
    return float(values[0]), values[1:]


def jackknife_interval(value: float, left_out: np.ndarray, alpha: float) -> tuple[float, float]:
    """value ± t(n−1) √((n−1) var(left-out values)). A bootstrap's repeated rows would undo the debiasing."""
    df = len(left_out) - 1
    margin = stdtrit(df, 1 - alpha / 2) * math.sqrt(df * left_out.var())
    return float(np.maximum(value - margin, -1)), float(np.minimum(value + margin, 1))


def compare(x: np.ndarray, y: np.ndarray, alpha: float, seed: int) -> dict[str, Any]:
    """Both estimates, the debiased one's interval, and each one's floor: its mean under shuffled pairing."""
    names = ("cka", "floor", "debiased", "low", "high", "debiased_floor")
    if any(states.std(0).max() <= _ROUNDING * np.abs(states).max() for states in (x, y)):
        return dict.fromkeys(names) | {"note": "the states are the same for every sentence"}
    k, m = gram(x), gram(y)
    debiased, left_out = debiased_cka(k, m)
    random = np.random.default_rng(seed)
    orders = (random.permutation(len(m)) for _ in range(_SHUFFLES))
    shuffled = (m[np.ix_(order, order)] for order in orders)
    floors = np.mean([(plain_cka(k, other), debiased_cka(k, other)[0]) for other in shuffled], axis=0)
    values = plain_cka(k, m), floors[0], debiased, *jackknife_interval(debiased, left_out, alpha), floors[1]
    note = None if np.isfinite(values).all() else "too few sentences differ for the debiased estimate"
    return {name: v if np.isfinite(v) else None for name, v in zip(names, values, strict=True)} | {
        "note": note
    }
