import numpy as np
import pytest
from scipy import sparse

from mtdifficulty.analysis.basis import dense, effect_columns, joined, span
from mtdifficulty.analysis.effects import without_languages


@pytest.mark.parametrize(("size", "is_sparse"), [(7, False), (45, True)])
def test_residuals_leverage_and_refits_are_those_of_plain_least_squares(size, is_sparse):
    random = np.random.default_rng(1)
    pairs = (random.random((size, size)) < 0.9) & ~np.eye(size, dtype=bool)
    y, more = random.normal(size=(2, pairs.sum()))
    columns = joined(effect_columns(pairs), np.column_stack([more, 2 * more]))
    assert sparse.issparse(columns) == is_sparse
    basis, x = span(columns), dense(columns)
    assert basis.rank == 2 * size
    assert basis.remove(y) == pytest.approx(y - x @ np.linalg.lstsq(x, y)[0])
    assert basis.leverage == pytest.approx(np.sum(x * np.linalg.pinv(x).T, axis=1))
    kept = without_languages(pairs, 3)[pairs]
    sums, freedom = basis.refit(basis.remove(y)[:, None], ~kept)
    left = y[kept] - x[kept] @ np.linalg.lstsq(x[kept], y[kept])[0]
    assert (sums.item(), freedom) == pytest.approx((left @ left, kept.sum() - 2 * (size - 1)))
