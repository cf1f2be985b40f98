"""How probable a system finds its own translations (Hirak et al., section 5.1.3)."""

import math

import numpy as np

from mtdifficulty.metrics.bootstrap import mean_measurement
from mtdifficulty.metrics.measurement import Measurement, Outputs

_SIGNATURE = "with the end token, not normalised by length"


def generation_probability(outputs: Outputs) -> dict[str, Measurement]:
    """The mean over sentences of log P(output | source), and the paper's mean of P itself."""
    if (log_probabilities := outputs.details.get("log_probability")) is None:
        return {}
    mean = float(np.exp(log_probabilities).mean())
    return {
        "log_probability": mean_measurement(log_probabilities, f"natural, {_SIGNATURE}", outputs.resamples),
        "probability": Measurement(mean, _SIGNATURE)
        if mean
        else Measurement(math.nan, note="too small for a floating-point number; see log_probability"),
    }
