"""One metric's results for one direction, and the files of a scoring job."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mtdifficulty import UserError
from mtdifficulty.files import atomic_folder, write_rows


@dataclass(frozen=True)
class Measurement:
    value: float
    signature: str | None = None
    sentences: np.ndarray | None = None  # a score a test row
    resamples: np.ndarray | None = None  # a score a bootstrap sample
    note: str | None = None


@contextmanager
def reading_result(path: Path) -> Iterator[None]:
    """Around the reading of a file or folder that a rule makes again once it is deleted."""
    try:
        yield
    except (PermissionError, MemoryError):
        raise
    except Exception as error:  # zip, gzip, NumPy and pandas each have error classes of their own
        raise UserError(
            f"{path} is damaged ({error}). Delete it, and the next run makes it again."
        ) from error


def write_measurements(
    folder: Path, by_direction: Mapping[tuple[str, str], Mapping[str, Measurement]]
) -> None:
    """scores.csv, sentences.npz and resamples.npz. None needs pandas, whose import would double a job."""
    named = {
        (*direction, metric): found
        for direction, metrics in by_direction.items()
        for metric, found in metrics.items()
    }
    with atomic_folder(folder) as aside:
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
