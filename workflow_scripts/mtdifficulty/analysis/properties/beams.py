"""The gains from a wider beam: the outcomes of Hirak et al., and each language's best beam."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from mtdifficulty import UserError
from mtdifficulty.analysis.outcomes import DIRECTION, over_seeds
from mtdifficulty.config.properties import PropertyAnalysis
from mtdifficulty.config.study import COPY
from mtdifficulty.metrics import End, easier_end

LOG_PROBABILITY, PROBABILITY = "log_probability", "probability"
SCORE, SCORE_GAIN = "score", "score_gain"
LOG_PROBABILITY_GAIN = "log_probability_gain"  # the mean difference in log-probability
PROBABILITY_GAIN = "probability_gain"  # the difference in mean probability, whose logarithm is regressed
_PAPER_METRIC, _PAPER_BEAM = "chrf++", 5
COLUMNS = ["system", "outcome", "metric", "beam", "from_beam", *DIRECTION, "value", "note"]
BEST_COLUMNS = ["system", "metric", *DIRECTION, "best_beam", "value", "gain"]


def choose_metric(scores: pd.DataFrame, named: str | None, primary: str, easier: Mapping[str, End]) -> str:
    present = list(scores.loc[(scores["system"] != COPY) & scores["value"].notna(), "metric"].unique())
    metric = named.lower() if named else _PAPER_METRIC if _PAPER_METRIC in present else primary
    if metric not in present:
        raise UserError(
            f"properties.metric: there are no scores for '{metric}', only for: {', '.join(present)}."
        )
    # Only the gains and the best beam take higher for better.
    compares_beams = (scores[scores["metric"] == metric].groupby("system")["beam"].nunique() > 1).any()
    if compares_beams and (end := easier_end(metric, easier)) != "higher":
        remedy = "" if end else f" If it is one, say so with analysis.easier: {{{metric}: higher}}."
        raise UserError(
            f"properties.metric: name a metric in which higher is better, and not {metric}.{remedy}"
        )
    return metric


def outcomes(
    scores: pd.DataFrame, metric: str, settings: PropertyAnalysis, usual_beam: int | None
) -> pd.DataFrame:
    """Each system's score at one beam and its three gains, one row per direction, averaged over seeds."""
    parts = []
    for system, rows in scores[scores["system"] != COPY].groupby("system", sort=False):
        scored = rows[(rows["metric"] == metric) & rows["value"].notna()]
        if scored.empty:
            continue
        beams = sorted(scored["beam"].dropna().unique().tolist())
        named = settings.beams.get(str(system))
        if absent := {named, *((settings.gain_beams or ()) if len(beams) > 1 else ())} - {None, *beams}:
            raise UserError(f"properties: {system} has no {metric} at beam {absent.pop()}.")
        beam = next((b for b in (named, usual_beam, _PAPER_BEAM, *beams[-1:]) if b in beams), None)
        values = over_seeds(scored[scored["beam"] == beam] if beam else scored)
        parts.append(values.assign(outcome=SCORE))
        if len(beams) > 1:
            narrow, wide = settings.gain_beams or (beams[0], beams[-1])
            parts += [gains.assign(system=system) for gains in _gains(rows, metric, narrow, wide)]
    return pd.concat(parts).reindex(columns=COLUMNS).astype({"beam": "Int64", "from_beam": "Int64"})


def _gains(scores: pd.DataFrame, metric: str, narrow: int, wide: int) -> Iterator[pd.DataFrame]:
    for outcome, name in (
        (SCORE_GAIN, metric),
        (LOG_PROBABILITY_GAIN, LOG_PROBABILITY),
        (PROBABILITY_GAIN, PROBABILITY),
    ):
        gains = gain(scores[scores["metric"] == name], narrow, wide)
        if len(gains):
            no_logarithm = (gains["value"] <= 0) & (outcome == PROBABILITY_GAIN)
            note = np.where(no_logarithm, "the gain is not positive, so it has no logarithm", "")
            yield gains.assign(outcome=outcome, metric=name, beam=wide, from_beam=narrow, note=note)


def gain(scores: pd.DataFrame, narrow: int, wide: int) -> pd.DataFrame:
    """A metric at the wide beam minus the narrow one (Hirak et al., §5.1.3), over seeds that have both."""
    both = scores[scores["beam"] == wide].merge(scores[scores["beam"] == narrow], on=["seed", *DIRECTION])
    both["value"] = both["value_x"] - both["value_y"]
    return both.groupby(DIRECTION, sort=False)["value"].mean().dropna().reset_index()


def by_beam(values: pd.DataFrame) -> pd.DataFrame:
    """One system's and metric's values, with one column per beam, for the directions that have every beam."""
    table = values.dropna(subset=["beam", "value"]).pivot(index=DIRECTION, columns="beam", values="value")
    return table.sort_index(axis=1).dropna()


def best_beams(scores: pd.DataFrame, metric: str) -> pd.DataFrame:
    """The beam with the highest score, the narrowest in a tie. A row with no source is its target's mean."""
    rows: list[tuple[Any, ...]] = []
    for system, values in over_seeds(scores[scores["metric"] == metric]).groupby("system", sort=False):
        table = by_beam(values)
        if table.shape[1] > 1:
            means = [((None, target), row) for target, row in table.groupby("target").mean().iterrows()]
            for direction, row in list[Any]([*means, *table.iterrows()]):
                rows.append((system, metric, *direction, row.idxmax(), row.max(), row.max() - row.iloc[0]))
    return pd.DataFrame(rows, columns=BEST_COLUMNS)
