"""sentences.csv.gz and resamples.csv.gz, which have millions of rows in a large study, as arrays."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from mtdifficulty.analysis.effects import Floats
from mtdifficulty.analysis.outcomes import DIRECTION, RUN
from mtdifficulty.difficulty.corpora import STUDY_TEST_SET
from mtdifficulty.metrics.measurement import reading_result

# By system, beam, source and target, then by metric: one score per test row or resample, or NaN.
RowScores = dict[tuple[str, int | None, str, str], dict[str, Floats]]

_NO_BEAM = 0


def read_in_parts(path: Path, system: str | None = None) -> Iterator[pd.DataFrame]:
    """The rows of all systems, or of one."""
    names = dict.fromkeys(["system", *DIRECTION, "test_set"], "str")
    with (
        reading_result(path),
        pd.read_csv(path, dtype=names, keep_default_na=False, na_values=[""], chunksize=100_000) as parts,
    ):
        yield from (part if system is None else part[part["system"] == system] for part in parts)


def mean_over_seeds(parts: Iterable[pd.DataFrame], unit: Literal["row", "resample"]) -> RowScores:
    """Only running sums are held, so more seeds take no more memory.

    Rows are those of the study's test set: in another, the same number is another sentence.
    """
    totals: dict[Any, tuple[np.ndarray, np.ndarray]] = {}
    metrics: list[str] = []
    for part in parts:
        if unit == "row" and "test_set" in part:
            part = part[part["test_set"] == STUDY_TEST_SET]
        metrics = [name for name in part.columns if name not in (*RUN, "seed", *DIRECTION, unit, "test_set")]
        indices, values = part[unit].to_numpy(int), part[metrics].to_numpy(float)
        keys = part.fillna({"beam": _NO_BEAM}).groupby([*RUN, *DIRECTION], sort=False)
        for key, rows in keys.indices.items():
            sums, seeds = totals.get(key) or (
                np.zeros((0, len(metrics)), kind) for kind in (float, np.uint16)
            )
            more = (0, max(indices[rows].max() + 1 - len(sums), 0)), (0, 0)
            sums, seeds = totals[key] = np.pad(sums, more), np.pad(seeds, more)
            np.add.at(sums, indices[rows], np.nan_to_num(values[rows]))
            np.add.at(seeds, indices[rows], ~np.isnan(values[rows]))
    scores: RowScores = {}
    for (system, beam, source, target), (sums, seeds) in totals.items():
        with np.errstate(invalid="ignore"):
            sums /= seeds
        scores[system, int(beam) or None, source, target] = dict(zip(metrics, sums.T, strict=True))
    return scores
