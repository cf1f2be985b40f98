"""The fine-tuning comparison, from files to tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from mtdifficulty.analysis.comparisons import finetuning
from mtdifficulty.arguments import ComparedFile
from mtdifficulty.config.analysis import Analysis
from mtdifficulty.files import read_result, read_translation
from mtdifficulty.files.results import write_tables
from mtdifficulty.metrics.measurement import read_measurements
from mtdifficulty.models.bart.pretokenizers import read_unmarked


@dataclass(frozen=True)
class ComparisonJob:
    system: str
    source: str
    target: str
    prepared: Path
    valid: Sequence[ComparedFile]  # translations of the dev set
    test: Sequence[ComparedFile]  # the folders in which the test set's translations were scored
    subset: int
    resamples: int
    settings: Analysis

    def on_valid(self, beam: int | None) -> finetuning.PairedOutputs:
        reference = self.prepared / f"valid.{self.target}"
        outputs = {
            model: {seed: read_translation(path, reference) for seed, path in paths.items()}
            for model, paths in _by_model_and_seed(self.valid, beam).items()
        }
        return finetuning.PairedOutputs(self.target, read_unmarked(reference), outputs)

    def on_test(self, beam: int | None) -> finetuning.Measured:
        return {
            model: {seed: read_measurements(path, self.source, self.target) for seed, path in paths.items()}
            for model, paths in _by_model_and_seed(self.test, beam).items()
        }


def _by_model_and_seed(files: Sequence[ComparedFile], beam: int | None) -> dict[str, dict[int, Path]]:
    return {
        model: {file.seed: file.path for file in files if (file.model, file.beam) == (model, beam)}
        for model in finetuning.MODELS
    }


def compare_with_baseline(job: ComparisonJob, output: Path) -> None:
    """Writes one direction's gains, and its first epoch by sentence length."""
    early = job.on_valid(None)
    measured: dict[tuple[str, int | None], finetuning.Measured] = {
        ("first_epoch", None): early.measure(job.resamples)
    }
    for beam in dict.fromkeys(file.beam for file in job.test):
        measured["valid", beam] = job.on_valid(beam).measure(job.resamples)
        measured["test", beam] = job.on_test(beam)
    scores = [
        {"split": split, "beam": beam} | row
        for (split, beam), found in measured.items()
        for row in finetuning.gains(found, job.settings.alpha)
    ]
    sources = read_unmarked(job.prepared / f"valid.{job.source}")
    lengths = read_result(job.prepared / "lengths.csv")[job.source].to_numpy()
    groups, examples = finetuning.first_epoch(early, sources, lengths, job.subset, job.settings.seed)
    data = read_result(job.prepared / "summary.csv").to_dict("records")
    keys = {"system": job.system, "source": job.source, "target": job.target}
    tables: dict[str, list[Any]] = {"scores": scores, "lengths": groups, "examples": examples, "data": data}
    write_tables(
        output,
        **{name: pd.DataFrame([keys | row for row in rows], dtype=object) for name, rows in tables.items()},
    )


def write_finetuning_tables(parts: Sequence[Path], /, similarity: Path, tables: Path) -> None:
    """Stacks the parts that have the same file name, and sets the gains against syntactic similarity."""
    found = {
        name: pd.concat([read_result(path) for path in parts if path.stem == name], ignore_index=True)
        for name in {path.stem for path in parts}
    }
    found["scores"] = finetuning.with_similarity(found["scores"], read_result(similarity))
    found["similarity"] = finetuning.gain_and_similarity(found["scores"])
    write_tables(tables, **{f"finetuning_{name}": table for name, table in found.items()})
