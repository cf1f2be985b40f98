"""Pairs of languages whose scores lie far from all others', such as two varieties of one language."""

from collections.abc import Sequence

import numpy as np
from scipy.special import fdtrc

from mtdifficulty.analysis.basis import Basis, span
from mtdifficulty.analysis.effects import Floats, Mask, Pair, directions_of, heaviest_pair
from mtdifficulty.analysis.similarity.surface import Surface

_LEVEL = 0.05  # after Bonferroni's correction for the number of pairs
_MOST_SHARE, _MOST_RANGE = 0.05, (3, 20)  # of a study's pairs; more would be a pattern, not exceptions


def outlying_pairs(surface: Surface) -> list[Pair]:
    """The pair with the largest residuals if it is an outlier, then the same without it, and so on."""
    pairs, found = surface.pairs, list[Pair]()
    _, y, basis = surface.on(pairs)
    while len(found) < np.clip(int(_MOST_SHARE * _pair_count(pairs)), *_MOST_RANGE):
        pair = heaviest_pair(pairs, basis.remove(y) ** 2 / np.maximum(1 - basis.leverage, 1e-6))
        if not are_outliers([pair], pairs, y, basis):
            break
        found.append(pair)
        dropped = directions_of(pairs, [pair])
        y, basis, pairs = y[~dropped[pairs]], span(basis.columns[~dropped[pairs]]), pairs & ~dropped
    return found


def are_outliers(suspects: Sequence[Pair], pairs: Mask, y: Floats, basis: Basis) -> bool:
    """The F test of leaving their directions out of the fit of `y` by `basis`."""
    y, dropped = basis.remove(y), directions_of(pairs, suspects)[pairs]
    if not y.any() or not dropped.any():
        return False
    sums, freedom = basis.refit(y[:, None], dropped)
    if freedom < 2:
        return False
    return not sums.item() or bool(passes_f_test(y @ y / sums.item(), dropped.sum(), freedom, pairs))


def passes_f_test(ratio: Floats, gone: int, freedom: int, pairs: Mask) -> Mask:
    """`ratio` is the sum of squares with the `gone` directions over that without them."""
    return np.asarray(fdtrc(gone, freedom, (ratio - 1) * freedom / gone) * _pair_count(pairs) <= _LEVEL)


def _pair_count(pairs: Mask) -> int:
    return int(np.triu(pairs | pairs.T).sum())
