"""Word-order similarity: one minus the reordering between aligned words (Ploeger et al., 2025)."""

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from mtdifficulty.predictors.similarity import Similarity, join_notes
from mtdifficulty.predictors.word_alignment import MOST_WORDS, Alignment, Links, can_align


def kendall_distance(links: Links) -> float:
    """The share of a sentence's pairs of links whose order differs between source and target.

    Two links that share a word have no order on that side, and do not count. NaN where no pair counts.
    """
    source, target = np.array(links).reshape(-1, 2).T
    agreement = (source[:, None] - source) * (target[:, None] - target)
    ordered = np.count_nonzero(agreement)
    return float(np.count_nonzero(agreement < 0) / ordered) if ordered else math.nan


def reordering(sentences: Iterable[Links]) -> float:
    """The mean over sentences. Pooling their pairs instead would let the few longest decide."""
    return float(pd.Series(map(kendall_distance, sentences), dtype=float).mean())


def similarities(
    one: str, other: str, words: Iterable[tuple[Sequence[str], Sequence[str]]], runs: Sequence[Alignment]
) -> Iterator[Similarity]:
    """Both directions of a pair, each as it is and as the mean of the two, averaged over the runs."""
    usable = [can_align(*pair) for pair in words]
    left_out = len(usable) - sum(usable)
    note = f"test rows with no words or over {MOST_WORDS}, left out: {left_out}" if left_out else ""
    forward = pd.Series([1 - reordering(run.forward) for run in runs])
    reverse = pd.Series([1 - reordering(run.reverse) for run in runs])
    for source, target, directed in ((one, other, forward), (other, one, reverse)):
        for measure, values in (("word_order", (forward + reverse) / 2), ("word_order_directed", directed)):
            why = "no test row has two aligned words" if values.isna().all() else ""
            coverage = sum(usable) / max(len(usable), 1)
            yield Similarity(
                source, target, measure, values.mean(), coverage, values.std(), join_notes(why, note)
            )
