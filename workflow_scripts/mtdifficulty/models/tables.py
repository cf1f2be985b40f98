"""All trained models' records, as two tables, and what in them undermines the scores."""

import json
from collections.abc import Sequence
from dataclasses import asdict, fields
from pathlib import Path

import pandas as pd

from mtdifficulty import UserError
from mtdifficulty.arguments import ModelSet
from mtdifficulty.files import read_result, read_text, write_table
from mtdifficulty.models.progress import Epoch, Summary
from mtdifficulty.warnings import warn

_KEYS = ["system", "seed", "source", "target"]


def write_training_tables(models: Sequence[ModelSet], epochs: Path, training: Path) -> None:
    """Gathers the models' epochs and summaries into two tables."""
    tables = gather_runs(models)
    for path, table in zip((epochs, training), tables, strict=True):
        write_table(path, table)
    warn_about_training(*tables)


def gather_runs(trained: Sequence[ModelSet]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """One table with a row per epoch, and one with a row per model."""
    epochs, models = [], []
    for own in trained:
        for direction, folder in own.folders().items():
            keys = dict(zip(_KEYS, (own.system, own.seed, *direction), strict=True))
            summary, records = _read_run(folder / "summary.json")
            epochs += [keys | row for row in records.to_dict("records")]
            models.append(keys | asdict(summary))
    return (
        pd.DataFrame(epochs, columns=_KEYS + [field.name for field in fields(Epoch)]),
        pd.DataFrame(models, columns=_KEYS + [field.name for field in fields(Summary)]),
    )


def warn_about_training(epochs: pd.DataFrame, models: pd.DataFrame) -> None:
    for system, own in models.groupby("system", sort=False):
        if improving := (own["best_epoch"] == own["epochs"]).sum():
            which = f"{improving} of the {len(own)} models" if len(own) > 1 else "the model"
            warn(
                "still_improving",
                f"The last epoch was the best for {which} of {system}, so the scores may show how fast a "
                "direction is learnt rather than how well. Raise training.max_epochs to find out.",
                system=str(system),
            )
    for system, own in epochs.groupby("system", sort=False):
        if own["precision"].nunique() > 1:
            warn(
                "mixed_precision",
                f"The models of {system} were trained partly in bf16 and partly in fp32, which adds to the "
                "differences between directions. Set precision to one of the two, and run again.",
                system=str(system),
            )


def _read_run(path: Path) -> tuple[Summary, pd.DataFrame]:
    """A table that was cut short would pass for a run that never reached the BLEU threshold."""
    damaged = UserError(
        f"The record in {path.parent} is damaged. Delete that folder, and it is trained again."
    )
    try:
        summary, epochs = Summary(**json.loads(read_text(path))), read_result(path.with_name("epochs.csv"))
    except (ValueError, TypeError) as error:
        raise damaged from error
    if len(epochs) != summary.epochs or epochs.iloc[:, -1].isna().any():
        raise damaged
    return summary, epochs
