"""The scorer of all cheap metrics: those whose row in the table of metrics names a function."""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from pkgutil import resolve_name

import numpy as np

from mtdifficulty.arguments import Words
from mtdifficulty.difficulty.job import Scores, ScoringJob
from mtdifficulty.files import read_lines
from mtdifficulty.metrics import METRICS, with_role
from mtdifficulty.metrics.measurement import Measurement, Outputs, reading_result, write_measurements


def score_surface(job: ScoringJob, functions: Words, threads: int = 1) -> None:
    """Measures chrF, BLEU and the other cheap metrics for all directions of a run."""
    with ProcessPoolExecutor(min(threads, len(job.targets))) as pool:
        by_target = list(pool.map(partial(score_target, job, functions), job.targets))
    write_measurements(job.output, {pair: found for scores in by_target for pair, found in scores.items()})


def score_target(job: ScoringJob, functions: Words, target: str) -> Scores:
    references = job.test_set(target)
    found: dict[str, dict[str, Measurement]] = {}
    for source, lines in job.hypotheses(target).items():
        details = _read_details(job.file(source, target, ".csv"))
        outputs = Outputs(job.test_set(source), lines, references, target, job.resamples, details)
        for function in functions:
            found.setdefault(source, {}).update(resolve_name(f"mtdifficulty.metrics.{function}")(outputs))
    expected = [name for name in with_role("quality") if METRICS[name].computed_by in functions]
    return job.completed(target, found, expected)


def _read_details(path: Path) -> dict[str, np.ndarray]:
    """The columns of numbers beside translations that were decoded here."""
    if not path.exists():
        return {}
    with reading_result(path.parent):
        header, *rows = (line.split(",") for line in read_lines(path))
        return dict(zip(header, np.array(rows, float).T, strict=True))
