"""Intervals over test sentences and seeds: on scores, on gains over copying, and on the extreme sources."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from mtdifficulty.analysis.effects import Floats
from mtdifficulty.analysis.outcomes import DIRECTION, RUN, over_seeds
from mtdifficulty.analysis.row_scores import RowScores
from mtdifficulty.config.study import COPY
from mtdifficulty.metrics import DIAGNOSTICS, is_ranked, with_role

KEY = [*RUN, *DIRECTION, "metric"]
BOUNDS = ["low", "high", "over", "sentence_low", "sentence_high", "seed_low", "seed_high"]
EXTREME_COLUMNS = [
    *(*RUN, "metric", "target", "end", "source", "value", "runner_up", "margin", "low", "high", "over"),
    *("clear", "note", "test_set"),
]
_NO_SEED = -1


@dataclass(frozen=True)
class Estimate:
    """A score with what is known of its noise. Differences are paired by resample and by seed."""

    value: float
    by_seed: dict[int, float]
    by_resample: Floats | None  # averaged over seeds
    test_set: str | None = None

    def __sub__(self, other: "Estimate") -> "Estimate":
        if _NO_SEED in other.by_seed:
            by_seed = {seed: value - other.value for seed, value in self.by_seed.items()}
        else:
            by_seed = {s: value - other.by_seed[s] for s, value in self.by_seed.items() if s in other.by_seed}
        if self.by_resample is None or other.by_resample is None:
            return Estimate(self.value - other.value, by_seed, None, self.test_set)
        return Estimate(
            self.value - other.value, by_seed, self.by_resample - other.by_resample, self.test_set
        )

    def bounds(self, alpha: float) -> dict[str, Any]:
        """The margins of a bootstrap over sentences and of Student's t over seeds, added in quadrature."""
        margins = {}
        if self.by_resample is not None:
            low, high = percentile_interval(self.by_resample, alpha)
            margins["sentence"] = max(self.value - low, 0), max(high - self.value, 0)
        if len(seeds := list(self.by_seed.values())) > 1:
            margin = stdtrit(len(seeds) - 1, 1 - alpha / 2) * np.std(seeds, ddof=1) / np.sqrt(len(seeds))
            margins["seed"] = margin, margin
        if not margins:
            return {}
        below, above = np.linalg.norm(list(margins.values()), axis=0)
        found = {
            "low": self.value - below,
            "high": self.value + above,
            "over": " and ".join(f"{a}s" for a in margins),
        }
        for name, (below, above) in margins.items():
            found |= {f"{name}_low": self.value - below, f"{name}_high": self.value + above}
        return found


Estimates = dict[tuple[Any, ...], Estimate]


def estimate_scores(scores: pd.DataFrame, resamples: RowScores) -> Estimates:
    """An estimate for each system, beam, source, target and metric."""
    draws = {
        (*key, metric): values
        for key, metrics in resamples.items()
        for metric, values in metrics.items()
        if not np.isnan(values).any()
    }
    seeds: dict[tuple[Any, ...], dict[int, float]] = {}
    known = scores[scores["value"].notna() & ~scores["metric"].map(is_ranked).astype(bool)].fillna(
        {"seed": _NO_SEED}
    )
    for key, seed, value in zip(_keys(known), known["seed"].tolist(), known["value"], strict=True):
        seeds.setdefault(key, {})[seed] = value
    means = over_seeds(scores).dropna(subset="value")
    return {
        key: Estimate(value, seeds.get(key, {}), draws.get(key), None if pd.isna(test_set) else test_set)
        for key, value, test_set in zip(_keys(means), means["value"], means["test_set"], strict=True)
    }


def _keys(table: pd.DataFrame) -> Iterator[tuple[Any, ...]]:
    keys = table[KEY].to_numpy(object, copy=True)
    keys[pd.isna(keys)] = None
    return map(tuple, keys)


def percentile_interval(draws: Floats, alpha: float) -> Floats:
    """As numpy's quantile, whose overhead would be most of a large study's time here."""
    indices = (len(draws) - 1) * np.array([alpha / 2, 1 - alpha / 2])
    return np.interp(indices, np.arange(len(draws)), np.sort(draws))


def score_intervals(estimates: Estimates, alpha: float) -> pd.DataFrame:
    rows = [
        dict(zip(KEY, key, strict=True), value=e.value, test_set=e.test_set) | e.bounds(alpha)
        for key, e in estimates.items()
    ]
    return pd.DataFrame(rows, columns=[*KEY, "value", *BOUNDS, "test_set"]).astype({"beam": "Int64"})


def gains_over_copying(estimates: Estimates, alpha: float) -> pd.DataFrame:
    """Only on the test set that was copied, and so not for imported scores, which have no resamples."""
    gains = {
        (system, beam, *rest): estimate - estimates[COPY, None, *rest]
        for (system, beam, *rest), estimate in estimates.items()
        if system != COPY
        and estimate.by_resample is not None
        and (COPY, None, *rest) in estimates
        and estimate.test_set == estimates[COPY, None, *rest].test_set
        and rest[-1] not in DIAGNOSTICS
    }
    return score_intervals(gains, alpha)


def gains_over_narrowest_beam(estimates: Estimates, alpha: float) -> pd.DataFrame:
    """Each beam minus the narrowest that its direction has, paired by resample and by seed."""
    narrowest: dict[tuple[Any, ...], Estimate] = {}
    gains = {}
    decoded = (key for key in estimates if key[1] and key[-1] not in with_role("failure_rate", "diagnostic"))
    for key in sorted(decoded, key=lambda key: key[1]):
        first = narrowest.setdefault((key[0], *key[2:]), estimates[key])
        if first is not estimates[key]:
            gains[key] = estimates[key] - first
    return score_intervals(gains, alpha)


def extreme_sources(estimates: Estimates, alpha: float) -> pd.DataFrame:
    """Each target's highest and lowest source, among those that share a test set.

    It is clear only if every other differs beyond the noise.
    """
    sources_by_target: dict[tuple[Any, ...], dict[str, Estimate]] = {}
    for (system, beam, source, target, metric), estimate in estimates.items():
        if system != COPY and metric not in DIAGNOSTICS:
            sources_by_target.setdefault((system, beam, metric, target, estimate.test_set), {})[source] = (
                estimate
            )
    rows = []
    for key, sources in sources_by_target.items():
        for end in ("highest", "lowest") if len(sources) > 1 else ():
            names = dict(zip([*RUN, "metric", "target", "test_set"], key, strict=True), end=end)
            rows.append(names | _extreme(sources, end == "highest", alpha))
    return pd.DataFrame(rows, columns=EXTREME_COLUMNS).astype({"beam": "Int64"})


def _extreme(sources: dict[str, Estimate], highest: bool, alpha: float) -> dict[str, Any]:
    first, *others = sorted(sources, key=lambda source: sources[source].value, reverse=highest)
    leads = [sources[first] - sources[o] if highest else sources[o] - sources[first] for o in others]
    bounds = [lead.bounds(alpha) for lead in leads]
    row = {"source": first, "value": sources[first].value, "runner_up": others[0], "margin": leads[0].value}
    if sources[first].value == sources[others[0]].value:
        return row | bounds[0] | {"margin": 0, "clear": False, "note": "a tie"}
    if not all(bounds):
        return row | {"clear": False, "note": "the noise is unknown"}
    clear = all(bound["low"] > 0 for bound in bounds)
    return row | bounds[0] | {"clear": clear, "note": None if clear else "within the noise"}
