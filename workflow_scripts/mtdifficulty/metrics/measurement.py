"""One metric's results for one direction, and the files of a scoring job."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mtdifficulty import UserError
from mtdifficulty.files import atomic_folder, read_result, write_rows


@dataclass(frozen=True)
class Measurement:
    value: float
    signature: str | None = None
    sentences: np.ndarray | None = None  # one score per test row
    resamples: np.ndarray | None = None  # one score per bootstrap sample
    note: str | None = None


@dataclass(frozen=True)
class Outputs:
    """One direction's translations of the test set: what a cheap metric is computed from."""

    sources: Sequence[str]
    hypotheses: Sequence[str]
    references: Sequence[str]
    language: str  # of the references
    resamples: int
    details: Mapping[str, np.ndarray]  # the decoder's numbers per sentence; empty for imported translations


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
    with atomic_folder(folder) as temporary:
        write_rows(
            temporary / "scores.csv",
            ["source", "target", "metric", "value", "signature", "note"],
            (
                (*key, None if math.isnan(found.value) else float(found.value), found.signature, found.note)
                for key, found in named.items()
            ),
        )
        for part in ("sentences", "resamples"):
            arrays = {" ".join(key): getattr(found, part) for key, found in named.items()}
            np.savez(
                temporary / f"{part}.npz", **{k: values for k, values in arrays.items() if values is not None}
            )


def read_arrays(folder: Path, part: str) -> dict[tuple[str, ...], np.ndarray]:
    """A job's "sentences" or "resamples", by source, target and metric."""
    with reading_result(folder), (folder / f"{part}.npz").open("rb") as stream:
        return {tuple(key.split()): values for key, values in np.load(stream).items()}


def read_measurements(folder: Path, source: str, target: str) -> dict[str, Measurement]:
    """One direction's, without the sentences' scores."""
    resamples, table = read_arrays(folder, "resamples"), read_result(folder / "scores.csv")
    own = table.loc[
        (table["source"] == source) & (table["target"] == target), ["metric", "value", "signature"]
    ]
    return {
        metric: Measurement(value, signature, resamples=resamples.get((source, target, metric)))
        for metric, value, signature in own.itertuples(index=False)
    }
