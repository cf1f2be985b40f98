from itertools import permutations

import numpy as np
import pytest
from scipy.stats import ortho_group

from mtdifficulty.models.bart.cka import compare, debiased_cka, gram, jackknife_interval, plain_cka


def related(random, sentences, dimensions):
    """Both see the same signal through their own noise."""
    scales = 1 / np.sqrt(np.arange(1, dimensions + 1))
    signal = random.normal(size=(sentences, dimensions))
    return [(signal + random.normal(size=signal.shape)) * scales for _ in range(2)]


def both(x, y):
    return plain_cka(gram(x), gram(y)), debiased_cka(gram(x), gram(y))[0]


def test_a_small_worked_value():
    # Centred, X is [[1, 0], [-1, 0], [0, 2], [0, -2]] and Y is [1, -1, 1, -1].
    # YᵀX = [2, 4], XᵀX = diag(2, 8) and YᵀY = 4, so CKA = 20 / (√68 · 4).
    x, y = np.array([[6.0, 1], [4, 1], [5, 3], [5, -1]]), np.array([[3.0], [1], [3], [1]])
    assert plain_cka(gram(x), gram(y)) == pytest.approx(20 / (68**0.5 * 4))


def test_the_debiased_estimate_is_the_u_statistic_of_its_definition():
    x, y = related(np.random.default_rng(0), 7, 3)

    def hsic(a, b):
        k, m = a @ a.T, b @ b.T
        tuples = permutations(range(len(a)), 4)
        return np.mean([k[i, j] * (m[i, j] + m[q, r] - 2 * m[i, q]) for i, j, q, r in tuples])

    def definition(a, b):
        return hsic(a, b) / np.sqrt(hsic(a, a) * hsic(b, b))

    value, left_out = debiased_cka(gram(x), gram(y))
    assert value == pytest.approx(definition(x, y))
    assert left_out == pytest.approx([definition(np.delete(x, i, 0), np.delete(y, i, 0)) for i in range(7)])


def test_invariances():
    random = np.random.default_rng(1)
    x, y = related(random, 40, 12)
    order, expected = random.permutation(40), pytest.approx(both(x, y))
    assert both(x, x) == pytest.approx((1, 1))
    assert both(y, x) == expected
    assert both(x @ ortho_group.rvs(12, random_state=0), y) == expected
    assert both(-1e3 * x, y + 50 * random.normal(size=12)) == expected
    assert both(x[order], y[order]) == expected
    assert both(x @ random.normal(size=(12, 12)), y) != expected  # unlike CCA


def test_unrelated_states_of_the_papers_size_look_alike_only_to_the_plain_estimate():
    found = compare(*np.random.default_rng(2).normal(size=(2, 100, 768)), 0.05, 1)
    assert (found["cka"], found["floor"]) == pytest.approx([768 / (768 + 100)] * 2, abs=0.01)
    assert (found["debiased"], found["debiased_floor"]) == pytest.approx((0, 0), abs=0.03)
    assert found["low"] < 0 < found["high"]


def test_related_states_stand_above_their_floor():
    found = compare(*related(np.random.default_rng(3), 100, 50), 0.05, 1)
    assert found["cka"] > found["floor"] + 0.1 and found["low"] > 0.1 > abs(found["debiased_floor"])


@pytest.mark.parametrize("dimensions", [20, 768])
def test_the_interval_covers_the_true_value(dimensions):
    """The cross-covariance is half of each covariance, so the true CKA is 1/4."""
    random, covered = np.random.default_rng(4), []
    for _ in range(300):
        low, high = jackknife_interval(*debiased_cka(*map(gram, related(random, 100, dimensions))), 0.05)
        covered.append(low <= 0.25 <= high)
    print(np.mean(covered))
    assert 0.91 <= np.mean(covered) <= 0.995


def test_states_that_never_vary_have_no_value():
    found = compare(np.full((20, 4), 0.1), np.random.default_rng(5).normal(size=(20, 4)), 0.05, 1)
    assert found.pop("note") and set(found.values()) == {None}
