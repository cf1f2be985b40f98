"""The bootstrap over test sentences. Its samples depend on the test set's size alone, so all are paired."""

import warnings
from functools import lru_cache

import numpy as np

from mtdifficulty.metrics.measurement import Measurement

_SEED = 12345
_RESAMPLES_AT_ONCE = 64


@lru_cache(maxsize=1)
def _times_drawn(sentences: int, resamples: int) -> np.ndarray:
    """[resamples, sentences]. A byte is enough: a sentence is drawn once on average."""
    random, times = np.random.default_rng(_SEED), np.empty((resamples, sentences), np.uint8)
    for row in times:
        row[:] = np.bincount(random.integers(sentences, size=sentences), minlength=sentences)
    return times


def resampled_sums(statistics: np.ndarray, resamples: int) -> np.ndarray:
    """[sentences, statistics] to [resamples, statistics]: the sums over each sample of the sentences."""
    times, values = _times_drawn(len(statistics), resamples), statistics.astype(float)
    parts = np.split(times, range(_RESAMPLES_AT_ONCE, resamples, _RESAMPLES_AT_ONCE))
    return np.concatenate([part.astype(float) @ values for part in parts])


def mean_measurement(
    scores: np.ndarray, signature: str, resamples: int, note: str | None = None
) -> Measurement:
    """A metric that is the mean of its sentences' scores. A sentence that was not scored is NaN."""
    means = None
    if resamples:
        sums = resampled_sums(np.column_stack([np.nan_to_num(scores), ~np.isnan(scores)]), resamples)
        with warnings.catch_warnings(action="ignore"):  # a resample may miss a tiny sample altogether
            means = sums[:, 0] / sums[:, 1]
    return Measurement(float(np.nanmean(scores)), signature, scores, means, note)
