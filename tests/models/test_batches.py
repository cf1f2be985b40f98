import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from mtdifficulty.models.engine.batches import group_by_size, make_batches


def test_a_batch_shifts_the_target_and_skips_padding():
    (batch,) = make_batches([[7, 8, 2], [9, 2]], [[4, 2], [5, 6, 4, 2]], 100, torch.device("cpu"))
    assert batch.rows == [1, 0]
    assert batch.source.tolist() == [[9, 2, 1], [7, 8, 2]]
    assert batch.previous.tolist() == [[2, 5, 6, 4], [2, 4, 1, 1]]
    assert batch.label_indices.tolist() == [0, 1, 2, 3, 4, 5]
    assert batch.labels.tolist() == [5, 6, 4, 2, 4, 2]


def test_full_groups_are_multiples_of_eight():
    assert [len(group) for group in group_by_size(range(30), [5] * 30, 55)] == [8, 8, 8, 6]


@settings(derandomize=True, max_examples=100)
@given(st.lists(st.integers(1, 60), max_size=80), st.integers(1, 400))
def test_groups_keep_every_row_in_order_within_the_budget(sizes, budget):
    groups = group_by_size(range(len(sizes)), sizes, budget)
    assert [row for group in groups for row in group] == list(range(len(sizes)))
    assert all(len(group) == 1 or len(group) * max(sizes[row] for row in group) <= budget for group in groups)
