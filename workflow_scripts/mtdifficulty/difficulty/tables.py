"""All scoring jobs' results, gathered into the study's tables."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
from xopen import xopen

from mtdifficulty.arguments import OwnCorpus, ScoreFolder
from mtdifficulty.config.analysis import Scoring
from mtdifficulty.difficulty import score_checks
from mtdifficulty.difficulty.corpora import STUDY_TEST_SET, own_test_sets
from mtdifficulty.difficulty.effort import effort_scores
from mtdifficulty.files import atomic_write, read_result, write_table
from mtdifficulty.metrics import reported
from mtdifficulty.metrics.measurement import read_arrays, reading_result

_KEYS = ["system", "seed", "beam", "source", "target"]
_RunKey = tuple[str, int | None, int | None]  # system, seed and beam


def write_score_tables(
    parts: Sequence[ScoreFolder],
    imported: Sequence[Path],
    own_corpora: Sequence[OwnCorpus],
    epochs: Path,
    settings: Scoring,
    output: tuple[Path, Path, Path],
    corpus: Path | None = None,
) -> None:
    """Gathers the scoring jobs and imported tables into scores, sentences and resamples. Adds the effort."""
    jobs: dict[_RunKey, list[Path]] = {}
    measured = [effort_scores(read_result(epochs), settings)]
    for folder, system, seed, beam in parts:
        measured.append(_read_table(folder).assign(system=system, seed=seed, beam=beam))
        jobs.setdefault((system, seed, beam), []).append(folder)
    others = own_test_sets(corpus, own_corpora)
    kept = reported(settings.metrics)

    def test_set(system: str, source: str, target: str) -> str:
        return others.get((system, source, target), STUDY_TEST_SET)

    ours = _stacked(measured).loc[lambda table: table["metric"].isin(kept)]
    ours["test_set"] = list(map(test_set, ours["system"], ours["source"], ours["target"]))
    scores = _score_table([ours, *map(_read_table, imported)])
    score_checks.warn_of_short_outputs(scores)
    score_checks.warn_of_several_test_sets(scores)
    write_table(output[0], scores)
    _write_wide_table(output[1], jobs, "sentences", "row", kept, test_set)
    _write_wide_table(output[2], jobs, "resamples", "resample", kept, test_set)


def _read_table(part: Path) -> pd.DataFrame:
    with reading_result(part):
        return read_result(part / "scores.csv" if part.is_dir() else part).astype({"value": float})


def _stacked(parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    columns = [*_KEYS, "metric", "value", "signature", "note", "test_set"]
    table = pd.concat([part for part in parts if len(part)] or [pd.DataFrame()], ignore_index=True)
    return table.reindex(columns=columns).astype({"seed": "Int64", "beam": "Int64", "note": object})


def _score_table(parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    table = _stacked(parts)
    table["note"] = table["note"].mask(table["value"] == math.inf, "never")
    return table.sort_values([*_KEYS, "metric"])


def _write_wide_table(
    path: Path,
    jobs: Mapping[_RunKey, Sequence[Path]],
    name: str,
    unit: str,
    metrics: Sequence[str],
    test_set: Callable[[str, str, str], str],
) -> None:
    """One row per sentence or resample, with the columns of every job that scored it.

    Only one run is in memory at a time: a beam sweep over a hundred targets has millions of rows.
    """
    present: set[str] = set()
    for folder in chain.from_iterable(jobs.values()):
        present.update(metric for _, _, metric in read_arrays(folder, name))
    columns = [metric for metric in metrics if metric in present]
    with (
        atomic_write(path) as temporary,
        xopen(temporary, "wt", encoding="utf-8", newline="", threads=0) as stream,
    ):
        stream.write(",".join([*_KEYS, unit, *columns, "test_set"]) + "\n")
        for run in sorted(jobs, key=lambda run: [(value is None, value) for value in run]):
            directions: dict[tuple[str, str], dict[str, np.ndarray]] = {}
            for folder in jobs[run]:
                for (source, target, metric), values in read_arrays(folder, name).items():
                    directions.setdefault((source, target), {})[metric] = values
            for direction, found in sorted(directions.items()):
                stream.write(_csv_rows([*run, *direction], found, columns, test_set(run[0], *direction)))


def _csv_rows(
    keys: Sequence[object], found: Mapping[str, np.ndarray], columns: Sequence[str], test_set: str
) -> str:
    """One format string for a whole direction is several times faster than pandas."""
    rows = max(map(len, found.values()))
    table = np.column_stack([np.arange(rows), *(found.get(name, np.full(rows, np.nan)) for name in columns)])
    template = "@%d" + ",%.5f" * len(columns) + "\n"
    numbers = template * rows % tuple(table.ravel().tolist())
    start = "".join(f"{'' if key is None else key}," for key in keys)
    return numbers.replace("nan", "").replace("@", start).replace("\n", f",{test_set}\n")
