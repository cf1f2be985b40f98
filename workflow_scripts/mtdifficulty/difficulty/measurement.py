"""One metric's results for one direction, and the files of a scoring job."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mtdifficulty.files import folder_aside, write_rows


@dataclass(frozen=True)
class Measurement:
    value: float
    signature: str | None = None
    sentences: np.ndarray | None = None  # a score a test row
    resamples: np.ndarray | None = None  # a score a bootstrap sample
    note: str | None = None


def write_measurements(
    folder: Path, by_direction: Mapping[tuple[str, str], Mapping[str, Measurement]]
) -> None:
    """scores.csv, sentences.npz and resamples.npz. None needs pandas, whose import would double a job."""
    named = {
        (*direction, metric): found
        for direction, metrics in by_direction.items()
        for metric, found in metrics.items()
    }
    with folder_aside(folder) as aside:
        write_rows(
            aside / "scores.csv",
            ["source", "target", "metric", "value", "signature", "note"],
            (
                (*key, None if math.isnan(found.value) else float(found.value), found.signature, found.note)
                for key, found in named.items()
            ),
        )
        for part in ("sentences", "resamples"):
            arrays = {" ".join(key): getattr(found, part) for key, found in named.items()}
            np.savez(
                aside / f"{part}.npz", **{k: values for k, values in arrays.items() if values is not None}
            )
