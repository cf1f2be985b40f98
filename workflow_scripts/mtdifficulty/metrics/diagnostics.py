"""The ways in which an output fails outright."""

import math
from collections.abc import Iterable, Sequence
from statistics import fmean

from mtdifficulty.metrics.measurement import Measurement


def length_ratio(hypotheses: Sequence[str], references: Sequence[str]) -> Measurement:
    """The outputs' characters over the references', without spaces, so that it serves every script."""
    ours, theirs = (sum(len("".join(line.split())) for line in side) for side in (hypotheses, references))
    return Measurement(ours / theirs if theirs else math.nan)


def output_rates(
    hypotheses: Sequence[str], sources: Sequence[str], cut_off: Iterable[float] | None
) -> dict[str, Measurement]:
    """The shares of outputs that are empty, that equal their source, and that hit the length limit."""
    copied = (output.split() == source.split() for output, source in zip(hypotheses, sources, strict=True))
    unknown = Measurement(math.nan, note="these translations were not decoded here")
    return {
        "empty_rate": Measurement(fmean(not output for output in hypotheses)),
        "copied_rate": Measurement(fmean(copied)),
        "cut_off_rate": unknown if cut_off is None else Measurement(fmean(cut_off)),
    }
