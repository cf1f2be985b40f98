"""Scoring a run's translations of the test set, from files to measurements."""

from __future__ import annotations

import json
import math
from collections.abc import Sequence
from concurrent import futures
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from mtdifficulty import UserError
from mtdifficulty.difficulty.legibility import where_readable
from mtdifficulty.difficulty.row_check import require_plain_text
from mtdifficulty.files import read_lines, read_text, read_translation
from mtdifficulty.metrics.bootstrap import mean_measurement
from mtdifficulty.metrics.diagnostics import length_ratio, output_rates
from mtdifficulty.metrics.measurement import Measurement, reading_result
from mtdifficulty.metrics.probability import generation_probability
from mtdifficulty.metrics.surface import SURFACE_METRICS, SurfaceScorer

if TYPE_CHECKING:
    from mtdifficulty.difficulty.bertscore import BertScorer

LEFT_OUT = ".left_out"  # ends the name of a file that stands for a translation, and says why it is not used


def _missing(folder: Path, source: str) -> Measurement:
    if (reason := folder / f"{source}{LEFT_OUT}").exists():
        return Measurement(math.nan, note=read_text(reason).strip())
    return Measurement(math.nan, note="the system has no translation for this direction")


def read_with_reference(path: Path, reference: Path) -> tuple[list[str], list[str]]:
    """Two files of a user's, without the lines at their ends in which neither has text."""
    lines, references = read_lines(path), read_lines(reference)
    if not any(references):
        raise UserError(f"{reference} is empty.")
    rows = max(row for side in (lines, references) for row, line in enumerate(side, 1) if line)
    if min(len(lines), len(references)) < rows:
        raise UserError(f"{path} has {len(lines)} lines, but {reference} has {len(references)}.")
    require_plain_text(path, lines[:rows], references[:rows])
    return lines[:rows], references[:rows]


def _read_outputs(folder: Path, sources: Sequence[str], reference: Path) -> dict[str, list[str]]:
    """The translations into one target, by source. An imported system may lack some."""
    paths = {source: folder / f"{source}.txt" for source in sources}
    return {source: read_translation(path, reference) for source, path in paths.items() if path.exists()}


def _read_details(path: Path) -> dict[str, np.ndarray]:
    """The columns of numbers beside translations that were decoded here."""
    if not path.exists():
        return {}
    with reading_result(path.parent):
        header, *rows = (line.split(",") for line in read_lines(path))
        return dict(zip(header, np.array(rows, float).T, strict=True))


def score_target(
    folder: Path, corpus: Path, sources: Sequence[str], target: str, resamples: int
) -> dict[tuple[str, str], dict[str, Measurement]]:
    reference = corpus / f"test.{target}"
    scorer = SurfaceScorer(references := read_lines(reference), target)
    scores = {
        (source, target): dict.fromkeys(SURFACE_METRICS, _missing(folder, source)) for source in sources
    }
    for source, lines in _read_outputs(folder, sources, reference).items():
        details = _read_details(folder / f"{source}.csv")
        found = scorer.measure(lines, resamples)
        found |= output_rates(lines, read_lines(corpus / f"test.{source}"), details.get("cut_off"))
        found["length_ratio"] = length_ratio(lines, references)
        if "several_lines" in details:
            found["several_lines_rate"] = Measurement(details["several_lines"].mean())
        if details:
            found |= generation_probability(details["log_probability"], resamples)
        scores[source, target] = found
    return scores


def _by_target(directions: Sequence[tuple[str, str]]) -> dict[str, list[str]]:
    sources: dict[str, list[str]] = {}
    for source, target in directions:
        sources.setdefault(target, []).append(source)
    return sources


def score_run(
    folder: Path, corpus: Path, directions: Sequence[tuple[str, str]], resamples: int, processes: int
) -> dict[tuple[str, str], dict[str, Measurement]]:
    """`score_target` for all targets of a run."""
    with futures.ProcessPoolExecutor(processes) as pool:
        jobs = [
            pool.submit(score_target, folder / target, corpus, sources, target, resamples)
            for target, sources in _by_target(directions).items()
        ]
        return {direction: found for job in jobs for direction, found in job.result().items()}


def comet_run(
    scored: Path,
    tokenizer: Any,
    folder: Path,
    corpus: Path,
    directions: Sequence[tuple[str, str]],
    resamples: int,
) -> dict[tuple[str, str], dict[str, Measurement]]:
    """From the sentences' scores that envs/scripts/comet_score.py wrote."""
    by_target: dict[str, dict[str, Measurement]] = {target: {} for _, target in directions}
    with reading_result(scored):
        record = json.loads(scored.read_bytes())
        for pair, values in record["scores"].items():
            source, target = pair.split(":")
            by_target[target][source] = mean_measurement(np.array(values), record["signature"], resamples)
    for target, found in by_target.items():
        by_target[target] = where_readable(
            tokenizer, read_lines(corpus / f"test.{target}"), found, found.copy
        )
    return {
        (source, target): {"comet": by_target[target].get(source) or _missing(folder / target, source)}
        for source, target in directions
    }


def bertscore_run(
    scorer: BertScorer,
    folder: Path,
    corpus: Path,
    directions: Sequence[tuple[str, str]],
    sample: int | None,
    resamples: int,
) -> dict[tuple[str, str], dict[str, Measurement]]:
    scores: dict[tuple[str, str], dict[str, Measurement]] = {}
    for target, sources in _by_target(directions).items():
        reference = corpus / f"test.{target}"
        found = scorer.measure(
            _read_outputs(folder / target, sources, reference), read_lines(reference), sample, resamples
        )
        scores |= {
            (source, target): {"bertscore": found.get(source) or _missing(folder / target, source)}
            for source in sources
        }
    return scores
