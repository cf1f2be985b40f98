"""The fine-tuning comparison, from files to tables."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from mtdifficulty.analysis.comparisons.finetuning import (
    MODELS,
    Contest,
    first_epoch,
    gain_and_similarity,
    gains,
    with_similarity,
)
from mtdifficulty.config.analysis import Analysis
from mtdifficulty.config.finetuning import baseline_of
from mtdifficulty.files import read_result, read_translation
from mtdifficulty.models.bart.pretokenizers import read_unmarked


def compare_direction(
    results: Path,
    prepared: Path,
    system: str,
    direction: tuple[str, str],
    seeds: Sequence[int],
    beams: Sequence[int],
    subset: int,
    resamples: int,
    settings: Analysis,
) -> dict[str, pd.DataFrame]:
    """`results` is the study's folder, where both models' translations lie."""
    source, target = direction

    def contest(split: str, folder: str, within: str) -> Contest:
        reference = prepared / f"{split}.{target}"
        outputs = {
            model: {
                seed: read_translation(results / folder / name / f"seed{seed}" / within, reference)
                for seed in seeds
            }
            for model, name in zip(MODELS, (baseline_of(system), system), strict=True)
        }
        return Contest(target, read_unmarked(reference), outputs)

    early = contest("valid", "models", f"{source}-{target}/first_epoch.txt")
    contests: dict[tuple[str, int | None], Contest] = {("first_epoch", None): early}
    for beam in beams:
        for split, folder in ("valid", "valid_translations"), ("test", "translations"):
            contests[split, beam] = contest(split, folder, f"beam{beam}/{target}/{source}.txt")
    scores = [
        {"split": split, "beam": beam} | row
        for (split, beam), found in contests.items()
        for row in gains(found, resamples, settings.alpha)
    ]
    lengths = read_result(prepared / "lengths.csv")[source].to_numpy()
    groups, examples = first_epoch(
        early, read_unmarked(prepared / f"valid.{source}"), lengths, subset, settings.seed
    )
    data = read_result(prepared / "summary.csv").to_dict("records")
    keys: dict[Any, Any] = {"system": system, "source": source, "target": target}
    tables: dict[str, list[Any]] = {"scores": scores, "lengths": groups, "examples": examples, "data": data}
    return {name: pd.DataFrame([keys | row for row in rows], dtype=object) for name, rows in tables.items()}


def gather(parts: Sequence[Path], similarity: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """A table for each file name among the parts, and that of the gains against similarity."""
    tables = {
        name: pd.concat([read_result(path) for path in parts if path.stem == name], ignore_index=True)
        for name in {path.stem for path in parts}
    }
    tables["scores"] = with_similarity(tables["scores"], similarity)
    return tables | {"similarity": gain_and_similarity(tables["scores"])}
