"""Cross-mutual information (Bugliarello et al., 2020)."""

import numpy as np

from mtdifficulty.metrics.bootstrap import mean_measurement
from mtdifficulty.metrics.measurement import Measurement


def xmi_scores(lm_bits: np.ndarray, mt_bits: np.ndarray, resamples: int) -> dict[str, Measurement]:
    """XMI(S→T) = H_LM(T) − H_MT(T|S): the bits per sentence that the source saves. Higher is easier."""
    bits = {"xmi": lm_bits - mt_bits, "h_lm": lm_bits, "h_mt": mt_bits}
    return {metric: mean_measurement(each, "bits a sentence", resamples) for metric, each in bits.items()}
