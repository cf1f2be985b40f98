"""The ways in which an output fails outright."""

import math
from statistics import fmean

from mtdifficulty.metrics.measurement import Measurement, Outputs


def length_ratio(outputs: Outputs) -> dict[str, Measurement]:
    """The outputs' characters over the references', without spaces, so that it serves every script."""
    ours, theirs = (len("".join(" ".join(side).split())) for side in (outputs.hypotheses, outputs.references))
    return {"length_ratio": Measurement(ours / theirs if theirs else math.nan)}


def failure_rates(outputs: Outputs) -> dict[str, Measurement]:
    """The shares of outputs that are empty, equal their source, hit the length limit or had several lines."""
    pairs = zip(outputs.hypotheses, outputs.sources, strict=True)
    rates = {
        "empty_rate": Measurement(fmean(not line for line in outputs.hypotheses)),
        "copied_rate": Measurement(fmean(line.split() == source.split() for line, source in pairs)),
        "cut_off_rate": Measurement(math.nan, note="these translations were not decoded here"),
    }
    for name in outputs.details.keys() & {"cut_off", "several_lines"}:
        rates[f"{name}_rate"] = Measurement(fmean(outputs.details[name]))
    return rates
