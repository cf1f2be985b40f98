"""Imported scores of which some are on 0 to 1 and the rest on 0 to 100."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from mtdifficulty import UserError
from mtdifficulty.warnings import warn

# The metrics that are published on both scales.
_TWO_SCALES = re.compile(r"bleu|chrf|comet|bert|meteor|rouge|^(h?ter|wer|cer)$")
_GAP = 3  # truly low scores lead up to the others, so some lie between 1 and this
_CLEAR_GAP = 10
_MOST_DECIMALS = 6  # more means that the scores were not rounded


def require_one_scale(scores: pd.DataFrame, path: Path) -> None:
    for description, _, certain in _suspects(scores):
        if certain:
            raise UserError(
                f"{path}: {description}. Some scores seem to be on a scale of 0 to 1 and the others on 0 to "
                "100. Put all on one scale. If they truly are so low, give the metric a name of your own."
            )


def warn_of_two_scales(scores: pd.DataFrame, path: Path, system: str = "") -> None:
    """Where the table cannot tell another scale from a language that failed."""
    for description, metric, _ in _suspects(scores):
        message = (
            f"In {path.name}, {description}. If the low scores are on a scale of 0 to 1 and the others on 0 "
            "to 100, the results for this metric are wrong."
        )
        warn("doubtful_scale", message, system=system, metric=metric)


def _suspects(scores: pd.DataFrame) -> Iterator[tuple[str, str, bool]]:
    """A description, the metric, and whether it is certain. `scores` is indexed by line.

    A gap above 1 is not enough. On another scale, the low scores also fit among the others once they are
    multiplied by 100, and have more decimals than those.
    """
    for (_, name), rows in scores.groupby(["system", "metric"], dropna=False, sort=False):
        metric, values = str(name), rows["value"]
        low, high = values[(values > 0) & (values < 1)], values[values > 1]
        if not _TWO_SCALES.search(metric) or low.empty or high.empty or high.min() < _GAP:
            continue
        fits = (100 * low).between(high.min() / 2, high.max() * 2).all()
        finer = _decimals(low) > _decimals(high)
        # A failed language often has a BLEU below 1. Its chrF seldom is, so there equal rounding decides.
        may_have_failed = "bleu" in metric or ("chrf" in metric and _decimals(high) < _MOST_DECIMALS)
        far_apart = not may_have_failed and high.min() >= _CLEAR_GAP
        if fits or finer:
            description = (
                f"{metric} is below 1 in {_examples(rows.loc[low.index])}, "
                f"and at least {high.min():g} in {_examples(rows.loc[high.index])}"
            )
            yield description, metric, bool(fits and (finer or far_apart))


def _decimals(values: pd.Series) -> int:
    exact = (n for n in range(_MOST_DECIMALS) if np.allclose(values.round(n), values, rtol=0, atol=1e-9))
    return next(exact, _MOST_DECIMALS)


def _examples(rows: pd.DataFrame) -> str:
    first = rows.iloc[0]
    example = f"line {rows.index[0]} ({first['source']} to {first['target']}: {first['value']:g})"
    return example if len(rows) == 1 else f"{len(rows)} rows, such as {example}"
