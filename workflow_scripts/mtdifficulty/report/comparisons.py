"""The rows of the fine-tuning tables, as their findings and their section both take them."""

import pandas as pd

from mtdifficulty.config.finetuning import FinetunedSystem
from mtdifficulty.report.results import Results

OTHER_MODELS = ("untuned", "baseline")
_VALUES = ["sentences", "cka", "floor", "debiased", "low", "high", "debiased_floor"]


def labelled(results: Results, rows: pd.DataFrame) -> pd.DataFrame:
    """With `direction`, and `comparison`, which also names the system where there are several."""
    direction = rows["source"] + "→" + rows["target"]
    several = len(results.study.systems_of(FinetunedSystem)) > 1
    return rows.assign(
        direction=direction, comparison=rows["system"] + " " + direction if several else direction
    )


def cka_over_seeds(results: Results) -> pd.DataFrame:
    """One row per part and layer of the fine-tuned model, with the other models' debiased estimates."""
    keys = ["system", "comparison", "direction", "part", "layer"]
    rows = labelled(results, results["finetuning_cka"])
    means = {model: own.groupby(keys, sort=False)[_VALUES].mean() for model, own in rows.groupby("model")}
    return (
        means["finetuned"].assign(**{model: means[model]["debiased"] for model in OTHER_MODELS}).reset_index()
    )


def at_beam(results: Results, table: str, metric: str) -> pd.DataFrame:
    """The first epoch's translations have no beam of the study's."""
    rows, beam = results[table], results.study.primary_beam
    rows = rows[(rows["metric"] == metric) & (rows["beam"].fillna(beam) == beam)]
    return labelled(results, rows) if "system" in rows else rows
