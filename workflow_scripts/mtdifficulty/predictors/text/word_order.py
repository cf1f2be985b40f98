"""Word-order similarity: one minus the reordering between aligned words (Ploeger et al., 2025)."""

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from mtdifficulty.predictors.similarity import Similarity, join_notes
from mtdifficulty.predictors.text.word_alignment import MOST_WORDS, Alignment, Links
from mtdifficulty.warnings import warn

# With little text to learn from, eflomal links words in their order, so every pair looks alike.
# These count all rows that it aligns. docs/predictors.md has the measurements.
LEAST_ROWS = 800  # with fewer, there is no value
ENOUGH_ROWS = 4_000  # with fewer, a warning
MOST_ROWS = 10_000  # no more are added to the test rows, since they would change little
ALIGNED_ROWS = "aligned_rows"  # a column of a job's table


def too_little_text(rows: int) -> str:
    """Why this number of parallel rows gives no value; empty if it is enough."""
    if rows < LEAST_ROWS:
        return f"the aligner needs {LEAST_ROWS} rows to learn from, and the corpus has fewer"
    return ""


def rows_to_learn_from(lines: Sequence[str], test_rows: int) -> list[str]:
    """As many as the test rows leave room for, evenly spaced, so that every language takes the same."""
    count = min(len(lines), max(MOST_ROWS - test_rows, 0))
    return [lines[number * len(lines) // count] for number in range(count)]


def warn_of_little_text(similarity: pd.DataFrame) -> None:
    """One warning for all pairs in the jobs' tables."""
    if ALIGNED_ROWS not in similarity:
        return
    fewest = similarity.dropna(subset="value")[ALIGNED_ROWS].min()
    if fewest < ENOUGH_ROWS:
        warn(
            "word_order_little_text",
            f"Word order was learnt from only {fewest:,.0f} rows. With under {ENOUGH_ROWS:,} the aligner "
            "misses reordering, so languages with different orders look more similar than they are.",
            "similarity",
            measure="word_order",
        )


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
    one: str, other: str, usable: Sequence[bool], aligned_rows: int, runs: Sequence[Alignment]
) -> Iterator[Similarity]:
    """Both directions of a pair, each as it is and as the mean of the two, averaged over the runs.

    `usable` tells which test rows could be aligned, and the runs hold the links of the test rows alone.
    """
    left_out = len(usable) - sum(usable)
    note = f"test rows with no words or over {MOST_WORDS}, left out: {left_out}" if left_out else ""
    forward = pd.Series([1 - reordering(run.forward) for run in runs], dtype=float)
    reverse = pd.Series([1 - reordering(run.reverse) for run in runs], dtype=float)
    coverage = sum(usable) / max(len(usable), 1)
    for source, target, directed in ((one, other, forward), (other, one, reverse)):
        for measure, values in (("word_order", (forward + reverse) / 2), ("word_order_directed", directed)):
            why = ""
            if values.isna().all():
                why = too_little_text(aligned_rows) or "no test row has two aligned words"
            yield Similarity(
                source, target, measure, values.mean(), coverage, values.std(), join_notes(why, note)
            )
