"""Do directions differ in difficulty? The first question of Ploeger et al."""

import numpy as np
import pandas as pd

from mtdifficulty import languages
from mtdifficulty.metrics import METRICS
from mtdifficulty.report.results import Results
from mtdifficulty.report.wording import (
    ONE_SEED,
    about_easy_end,
    count,
    digits_for,
    label,
    language_name,
    listed,
    number,
)


def answer(results: Results) -> list[str]:
    return [*_differences(results), *_easy_end(results), *_easiest(results), *_copying(results)]


def _differences(results: Results) -> list[str]:
    scores, metric = results.of("intervals"), results.primary.metric
    if never := np.isinf(scores["value"]).sum():
        return [f"Of {count(len(scores), 'direction')}, {never} never reached the BLEU threshold."]
    gaps = _gaps_within_targets(scores)
    if gaps.empty:
        return [
            "This study cannot tell: each target has one source, and scores into different targets do not "
            "compare."
        ]
    digits = digits_for(scores["value"])
    sentence = (
        f"Into the same target, the easiest and the hardest source are {number(gaps.median(), digits)} "
        f"{label(metric)} apart"
    )
    if len(gaps) > 1:
        sentence += (
            f" (the median of {len(gaps)} targets, from {number(gaps.min(), digits)} to "
            f"{number(gaps.max(), digits)})"
        )
    english = [code for code in results.study.languages if languages.lookup(code).iso3 == "eng"]
    beyond = scores[~scores["source"].isin(english) & ~scores["target"].isin(english)]
    if len(beyond) < len(scores) and not (other_gaps := _gaps_within_targets(beyond)).empty:
        sentence += f"; without English on either side, {number(other_gaps.median(), digits)}"
    return [f"{sentence}."]


def _gaps_within_targets(scores: pd.DataFrame) -> pd.Series:
    values = scores.groupby("target")["value"]
    return (values.max() - values.min())[values.size() > 1]


def _easy_end(results: Results) -> list[str]:
    metric = results.primary.metric
    return [] if metric in METRICS else [about_easy_end(metric, results.easier(metric))]


def _easiest(results: Results) -> list[str]:
    (end, easiest), _ = results.extremes(results.primary.metric).items()
    best = results.of("extreme_sources").loc[lambda t: t["end"] == end]
    if best.empty:
        return []
    if best["over"].isna().all():
        return [f"These scores have no intervals, so no source is marked as the {easiest}."]
    noise = f"the noise of {max(best['over'].dropna(), key=len)}"
    clear = best[best["clear"]]
    clear = clear.sort_values("target", key=lambda codes: codes.map(results.study.languages.index))
    winners = sorted(clear.groupby("source", sort=False)["target"], key=lambda group: -len(group[1]))
    pairs = "; ".join(
        f"{language_name(str(s))} into {listed(map(language_name, t), 6) if len(clear) <= 20 else len(t)}"
        for s, t in winners[:8]
    )
    if len(winners) > 8:
        pairs += "; and others"
    said = [f"For no target is one source the {easiest} beyond {noise}."]
    if len(clear):
        said = [
            f"For {len(clear)} of {count(len(best), 'target')}, one source is the {easiest} beyond {noise}: "
            f"{pairs}."
        ]
    if "seeds" not in noise and results.study.systems[results.primary.system].is_trained_here:
        said.append(ONE_SEED)
    return said


def _copying(results: Results) -> list[str]:
    gains, scores = results.of("gains"), results.of("intervals")
    if gains.empty:
        return []
    gain, digits = gains["value"].mean(), digits_for(scores["value"])
    mean = scores.merge(gains[["source", "target"]])["value"].mean()
    sentence = (
        f"Mean {label(results.primary.metric)} is {number(mean, digits)}, which is "
        f"{number(abs(gain), digits)} {'above' if gain > 0 else 'below'} copying the source"
    )
    weak = gain <= 0
    if gains["low"].notna().all():
        weak |= (gains["low"] > 0).mean() < 0.5
        sentence += (
            f"; the system clearly beats copying in {(gains['low'] > 0).sum()} of "
            f"{count(len(gains), 'direction')}"
        )
    warning = "A system that is not clearly better than copying says little about translation difficulty."
    return [f"{sentence}.", *([warning] if weak else [])]
