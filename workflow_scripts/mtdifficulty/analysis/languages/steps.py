"""The tables of language effects and of predicted scores, for each metric of the primary run."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mtdifficulty.analysis.effects import Floats, as_matrix, known_pairs, languages_in, matrices
from mtdifficulty.analysis.languages.levels import language_effects
from mtdifficulty.analysis.languages.prediction import predict
from mtdifficulty.analysis.outcomes import Primary, over_seeds
from mtdifficulty.analysis.row_scores import RowScores, mean_over_seeds, read_in_parts
from mtdifficulty.files import read_result
from mtdifficulty.files.results import write_tables
from mtdifficulty.measures import EXPLORATORY
from mtdifficulty.metrics import DIAGNOSTICS, is_ranked

_EFFECT_COLUMNS = ["language", "role", "metric", "effect", "low", "high", "clear", "directions", "note"]
_PREDICTED_COLUMNS = ["source", "target", "metric", "value", "low", "high"]
_ERROR_COLUMNS = ["metric", "checked", "rmse", "rmse_additive", "scale", "uses_measures"]


def describe_languages(
    primary: Path, scores: Path, resamples: Path, similarity: Path, alpha: float, tables: Path
) -> None:
    """Writes each language's effect, and the predicted scores of the directions that have none."""
    leading = Primary.from_table(read_result(primary))
    values = leading.run_rows(over_seeds(read_result(scores))).dropna(subset="value")
    draws = mean_over_seeds(read_in_parts(resamples, leading.system), "resample")
    codes = languages_in(values)
    measures = [
        x
        for name, x in matrices(read_result(similarity), "measure", codes).items()
        if name not in EXPLORATORY
    ]
    effects, predicted, errors = [], [], []
    for metric, rows in values.groupby("metric", sort=False):
        if is_ranked(metric) or (metric in DIAGNOSTICS and metric != leading.metric):
            continue
        matrix = as_matrix(rows, codes)
        own_draws = _resamples(draws, rows.sort_values(["source", "target"]))
        effects += [row | {"metric": metric} for row in _effect_rows(matrix, own_draws, codes, alpha)]
        if found := predict(matrix, measures, alpha):
            predicted += [
                (codes[s], codes[t], metric, found.values[s, t], found.low[s, t], found.high[s, t])
                for s, t in np.argwhere(known_pairs(found.values))
            ]
            scale = "logarithm" if found.is_logarithmic else "points"
            errors.append(
                (metric, found.checked, found.rmse, found.rmse_additive, scale, found.uses_measures)
            )
    write_tables(
        tables,
        languages=pd.DataFrame(effects, columns=_EFFECT_COLUMNS),
        predicted=pd.DataFrame(predicted, columns=_PREDICTED_COLUMNS),
        prediction_errors=pd.DataFrame(errors, columns=_ERROR_COLUMNS),
    )


def _resamples(draws: RowScores, rows: pd.DataFrame) -> Floats | None:
    """None unless every direction has them, from one test set."""
    found = [
        draws.get((system, None if pd.isna(beam) else int(beam), source, target), {}).get(metric)
        for system, beam, source, target, metric in rows[
            ["system", "beam", "source", "target", "metric"]
        ].values
    ]
    if rows["test_set"].nunique() > 1 or any(own is None or np.isnan(own).any() for own in found):
        return None
    return np.array(found)


def _effect_rows(
    scores: Floats, resamples: Floats | None, codes: Sequence[str], alpha: float
) -> Iterator[dict[str, Any]]:
    found, pairs = language_effects(scores, alpha, resamples), known_pairs(scores)
    counts = np.concatenate([pairs.sum(axis=1), pairs.sum(axis=0)])
    for index in np.flatnonzero(counts).tolist():
        effect, margin, note = found.values[index], found.margins[index], None
        if np.isnan(effect):
            note = "these directions cannot tell this language's effect from its partners'"
        elif np.isnan(margin):
            note = "too few directions to show the noise"
        role, code = "target" if index >= len(codes) else "source", codes[index % len(codes)]
        bounds = {
            "effect": effect,
            "low": effect - margin,
            "high": effect + margin,
            "clear": found.clear[index],
        }
        yield {"language": code, "role": role, "directions": counts[index], "note": note} | bounds
