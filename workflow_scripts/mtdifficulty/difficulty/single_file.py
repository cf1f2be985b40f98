"""Scoring one file of a user's, outside any study."""

import math
import sys
from pathlib import Path

from mtdifficulty import UserError
from mtdifficulty.difficulty.reordering import misplaced_lines
from mtdifficulty.difficulty.row_check import require_plain_text
from mtdifficulty.files import read_lines
from mtdifficulty.metrics.measurement import Measurement
from mtdifficulty.metrics.surface import SurfaceScorer
from mtdifficulty.warnings import warn


def score_file(
    path: Path, reference: Path, language: str | None, with_bertscore: bool
) -> list[tuple[str, float | None, str | None]]:
    """Each metric with its value and signature."""
    lines, references = read_with_reference(path, reference)
    if misplaced := misplaced_lines(lines, references):
        message = f"{path} is out of order: at least {misplaced} lines translate another row of {reference}."
        warn("reordered_output", message)
    scores = SurfaceScorer(references, language).measure(lines)
    if with_bertscore:
        scores["bertscore"] = _bertscore(lines, references)
    return [(metric, None if math.isnan(m.value) else m.value, m.signature) for metric, m in scores.items()]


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


def _bertscore(lines: list[str], references: list[str]) -> Measurement:
    import torch  # it takes seconds to import, which the other metrics need not pay

    from mtdifficulty.config import load_study
    from mtdifficulty.difficulty.bertscore import BertScorer
    from mtdifficulty.downloads import cache_folder, cached_model
    from mtdifficulty.models.hardware import set_up

    settings, hardware = load_study().scoring.bertscore, set_up("auto", "auto", torch.get_num_threads())
    model = cached_model(settings.model, cache_folder(None))
    scorer = BertScorer(model, settings.model, settings.layer, hardware.device, hardware.bf16)
    (found,) = scorer.measure({"": lines}, references, None, 0).values()
    if found.note:
        print(f"BERTScore: {found.note}.", file=sys.stderr)
    return found
