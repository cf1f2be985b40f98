"""One pair of languages whose scores lie far from all others', such as two varieties of one language."""

import numpy as np
from scipy.special import fdtrc

from mtdifficulty.analysis.effects import Floats, Mask, directions_of, remove
from mtdifficulty.analysis.partial import refit
from mtdifficulty.analysis.surface import Surface

Pair = tuple[int, int]

_LEVEL = 0.05  # after Bonferroni's correction for the number of pairs


def outlying_pair(surface: Surface) -> Pair | None:
    """The pair with the largest residuals, if it is an outlier."""
    _, y, basis = surface.on(surface.pairs)
    squares = np.zeros(surface.pairs.shape)
    squares[surface.pairs] = remove(basis, y) ** 2 / np.maximum(1 - np.sum(basis**2, axis=1), 1e-6)
    pair = divmod(int(np.argmax(np.triu(squares + squares.T))), len(squares))
    return pair if is_outlier(pair, surface.pairs, y, basis) else None


def is_outlier(pair: Pair, pairs: Mask, y: Floats, basis: Floats) -> bool:
    """The F test of leaving its directions out of the fit of `y` by `basis`."""
    y, dropped = remove(basis, y), directions_of(pairs, *pair)[pairs]
    if not y.any() or not dropped.any():
        return False
    sums, freedom = refit(basis, y[:, None], dropped)
    if freedom < 2:
        return False
    left, gone = sums.item(), dropped.sum()
    p = fdtrc(gone, freedom, (y @ y / left - 1) * freedom / gone) if left else 0
    return bool(p * np.triu(pairs | pairs.T).sum() <= _LEVEL)
