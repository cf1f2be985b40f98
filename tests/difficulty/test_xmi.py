import numpy as np

from mtdifficulty.metrics.xmi import xmi_scores


def test_xmi_is_resampled_in_pairs():
    found = xmi_scores(np.array([10.0, 30.0]), np.array([4.0, 24.0]), 100)
    assert {metric: each.value for metric, each in found.items()} == {"xmi": 6, "h_lm": 20, "h_mt": 14}
    assert set(found["xmi"].resamples) == {6} and set(found["h_lm"].resamples) == {10, 20, 30}
