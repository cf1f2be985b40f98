"""Each measure against each metric: pooled as in Ploeger et al., and with language effects removed."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import betainc

from mtdifficulty.analysis.effects import (
    Floats,
    Mask,
    as_matrix,
    effects_basis,
    involved,
    known_pairs,
    languages_in,
    matrices,
    mean_basis,
    partial_correlation,
    ranked,
    remove,
)
from mtdifficulty.analysis.outcomes import DIAGNOSTICS, EPOCHS, RUN, Primary, over_seeds
from mtdifficulty.analysis.permutation import holm, permutation_tests
from mtdifficulty.config.measures import Analysis
from mtdifficulty.config.study import COPY

COLUMNS = [
    *("measure", "metric", "n", "r", "p", "p_permutation", "r_adjusted", "p_adjusted", "p_holm", "role"),
    *("verdict", "system", "beam", "method", "languages", "relabellings", "exact", "smallest_p", "note"),
]
EXPLORATORY_MEASURES = ("word_order_directed",)  # the same links as word_order, so not a further question

RELATED = "related"
NOT_SHOWN = "no clear evidence"
TOO_FEW = "too few languages to tell"
TOO_COARSE = "too few permutations to tell"
UNTESTABLE = "cannot be tested"


def correlate(
    scores: pd.DataFrame, similarity: pd.DataFrame, primary: Primary, settings: Analysis
) -> pd.DataFrame:
    """correlations.csv, the primary rows first."""
    wanted = ~scores["metric"].isin(DIAGNOSTICS) | (scores["metric"] == primary.metric)
    table = correlate_values(over_seeds(scores[wanted & (scores["system"] != COPY)]), similarity, settings)
    leading = primary.rows(table)
    family = leading[~leading["measure"].isin(EXPLORATORY_MEASURES)]
    table.loc[family.index, "role"] = "primary"
    table.loc[family.index, "p_holm"] = holm(family["p_adjusted"].to_numpy(float))
    table.loc[family.index, "verdict"] = _verdicts(table.loc[family.index], settings.alpha)
    return table.loc[pd.unique(np.concatenate([leading.index, primary.run_rows(table).index, table.index]))]


def correlate_values(values: pd.DataFrame, similarity: pd.DataFrame, settings: Analysis) -> pd.DataFrame:
    """Exploratory rows for a table with one value a run, direction and metric."""
    languages = languages_in(values)
    runs = list(values.groupby([*RUN, "metric"], dropna=False, sort=False))
    outcomes = [as_matrix(rows, languages) for _, rows in runs]
    found = {}
    for number, (measure, predictor) in enumerate(matrices(similarity, "measure", languages).items()):
        # Outcomes on the same pairs share each relabelled predictor, which is most of the work.
        batches = defaultdict(list)
        for index, (key, _) in enumerate(runs):
            batches[known_pairs(predictor, outcomes[index]).tobytes(), key[-1] == EPOCHS].append(index)
        for (_, by_rank), batch in batches.items():
            rows = correlation_tests(predictor, [outcomes[index] for index in batch], by_rank, settings)
            for index, row in zip(batch, rows, strict=True):
                names = dict(zip([*RUN, "metric"], runs[index][0], strict=True))
                found[index, number] = row | names | {"measure": measure, "role": "exploratory"}
    table = pd.DataFrame([found[key] for key in sorted(found)], columns=COLUMNS)
    return table.astype({"beam": "Int64", "relabellings": "Int64", "p_holm": float, "verdict": object})


def correlation_tests(
    predictor: Floats, outcomes: Sequence[Floats], by_rank: bool, settings: Analysis
) -> list[dict[str, Any]]:
    """The pooled and the adjusted correlation and their tests, for outcomes known on the same pairs."""
    pairs = known_pairs(predictor, outcomes[0])
    if by_rank:
        predictor, outcomes = ranked(predictor, pairs), [ranked(outcome, pairs) for outcome in outcomes]
    x, ys = predictor[pairs], np.array([outcome[pairs] for outcome in outcomes])
    size = {"n": len(x), "languages": len(involved(pairs)), "method": "spearman" if by_rank else "pearson"}
    rows: list[dict[str, Any]] = [dict(size) for _ in ys]
    bases = mean_basis(pairs), effects_basis(pairs)
    pooled_r, adjusted_r = (np.array([partial_correlation(basis, x, y) for y in ys]) for basis in bases)
    if not np.isnan(pooled_r).all():
        pooled, adjusted = permutation_tests(
            predictor, ys, pairs, bases, settings.permutations, settings.seed
        )
        for index in np.flatnonzero(~np.isnan(pooled_r)):
            r = pooled_r[index]
            rows[index].update(r=r, p=naive_p(r, len(x)), p_permutation=pooled.p[index])
            rows[index].update(relabellings=pooled.relabellings, exact=pooled.exact)
        for index in np.flatnonzero(~np.isnan(adjusted_r)):
            rows[index].update(
                r_adjusted=adjusted_r[index], p_adjusted=adjusted.p[index], smallest_p=adjusted.smallest_p
            )
    for row, y in zip(rows, ys, strict=True):
        if "r_adjusted" not in row:
            row["note"] = why_untestable(pairs, x, y)
        elif row["smallest_p"] > settings.alpha:
            row["note"] = (
                f"{TOO_FEW if row['exact'] else TOO_COARSE}: p cannot fall below {row['smallest_p']:.2g}"
            )
    return rows


def naive_p(r: float, n: int) -> float:
    """The two-sided p of Pearson's r if the n directions were independent, as Ploeger et al. take them."""
    return float(betainc((n - 2) / 2, 0.5, 1 - r * r))


def why_untestable(pairs: Mask, predictor: Floats, outcome: Floats) -> str:
    """Why these pairs have no correlation with source and target effects removed."""
    if not pairs.any():
        return "no direction has both a score and this measure"
    for side, other, axis in ("source", "target", 1), ("target", "source", 0):
        if pairs.any(axis=axis).sum() == 1 and pairs.sum() > 1:
            return f"with one {side}, similarity cannot be told from each {other}'s own difficulty"
    effects = effects_basis(pairs)
    if pairs.sum() - effects.shape[1] < 2:
        if len(involved(pairs)) < 4:
            return f"{TOO_FEW}: {len(involved(pairs))} have both a score and this measure"
        return f"too few directions to tell: source and target effects use up these {pairs.sum()}"
    for name, values in ("measure", predictor), ("score", outcome):
        if not remove(mean_basis(pairs), values).any():
            return f"the {name} is the same in every direction"
    name = "score" if remove(effects, predictor).any() else "measure"
    return f"the {name} is constant once source and target effects are removed"


def _verdicts(family: pd.DataFrame, alpha: float) -> list[str]:
    """Lack of evidence is told only where a perfect relation could have passed the correction."""
    tested = family["p_adjusted"].count() - (family["p_holm"] <= alpha).sum()  # Holm's method steps down

    def verdict(row: Any) -> str:
        if pd.isna(row.p_adjusted):
            return TOO_FEW if row.note.startswith(TOO_FEW) else UNTESTABLE
        if row.p_holm <= alpha:
            return RELATED
        if row.smallest_p * tested > alpha:
            return TOO_FEW if row.exact else TOO_COARSE
        return NOT_SHOWN

    return [verdict(row) for row in family.itertuples()]
