"""Scores on one group of test sentences against another: by indicator, and by original language."""

from typing import Any

import numpy as np
import pandas as pd

from mtdifficulty.analysis.effects import Floats
from mtdifficulty.analysis.intervals import percentile_interval
from mtdifficulty.analysis.outcomes import DIRECTION, Primary
from mtdifficulty.analysis.row_scores import RowScores
from mtdifficulty.analysis.similarity.permutation import holm
from mtdifficulty.config.analysis import Analysis
from mtdifficulty.metrics import METRICS, with_role

DRAWS = 2000
_DRAWS_AT_ONCE = 50
_DIFFERENCE = ["difference", "low", "high", "too_few", "note"]
INDICATOR_COLUMNS = ["source", "indicator", "target", "metric", "sentences", "others", *_DIFFERENCE]
SUMMARY_COLUMNS = [
    *(c for c in INDICATOR_COLUMNS if c != "target"),
    "p",
    "p_holm",
    "p_varies",
    "p_varies_holm",
]
ORIGINAL_COLUMNS = [
    *(*DIRECTION, "metric", "source_rows", "target_rows", "source_original", "target_original", *_DIFFERENCE)
]
SENTENCE_METRICS = [name for name in with_role("quality") if METRICS[name].has_sentence_scores]


def sentence_scores(sentences: RowScores, primary: Primary) -> dict[str, pd.DataFrame]:
    """For each metric of the primary run, one row per test sentence and one column per direction."""
    runs = {key[:2] for key in sentences}
    run = (primary.system, primary.beam if (primary.system, primary.beam) in runs else None)
    own = {key[2:]: metrics for key, metrics in sentences.items() if key[:2] == run}
    tables = {}
    for metric in SENTENCE_METRICS:
        columns = {pair: pd.Series(own[pair][metric]) for pair in sorted(own) if metric in own[pair]}
        if known := {pair: column for pair, column in columns.items() if column.notna().any()}:
            tables[metric] = pd.DataFrame(known).dropna()
    return tables


def resampled_means(scores: Floats, random: np.random.Generator) -> Floats:
    """Column means of DRAWS bootstrap samples of the rows, which all columns share.

    The spread is widened by √(n/(n − 1)), as the plain bootstrap is too narrow on few rows.
    """
    n, means = len(scores), scores.mean(axis=0)
    centred, sums = scores - means, []
    for _ in range(DRAWS // _DRAWS_AT_ONCE):
        drawn = random.integers(n, size=(_DRAWS_AT_ONCE, n)) + n * np.arange(_DRAWS_AT_ONCE)[:, None]
        sums.append(np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape) @ centred)
    return means + np.vstack(sums) / np.sqrt(n * max(n - 1, 1))


def indicator_differences(
    scores: dict[str, pd.DataFrame],
    flags: pd.DataFrame,
    primary: Primary,
    min_sentences: int,
    settings: Analysis,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Mean sentence chrF with an indicator minus without (Ploeger's Table 5): by target, and overall."""
    metric = next((m for m in (primary.metric, *scores) if m in scores and m.startswith("chrf")), None)
    metric = metric or next(iter(scores), "")
    cells, summaries = [], []
    for source, marks in flags.groupby("language", sort=False):
        if not scores or source not in scores[metric]:
            continue
        marks = marks.set_index("row").drop(columns=["language", "note"], errors="ignore")
        for indicator, flag in marks.items():
            table = scores[metric].loc[:, source]
            marked, others = (table[flag.reindex(table.index) == mark].to_numpy() for mark in (1, 0))
            smaller = min(len(marked), len(others))
            names = {
                "source": source,
                "indicator": indicator,
                "metric": metric,
                "too_few": smaller < min_sentences,
            }
            names |= {"sentences": len(marked), "others": len(others)}
            by_target, overall = _compare_groups(marked, others, settings)
            cells += [names | cell | {"target": t} for t, cell in zip(table.columns, by_target, strict=True)]
            summaries.append(names | overall)
    summary = pd.DataFrame(summaries, columns=SUMMARY_COLUMNS)
    for p in "p", "p_varies":
        summary[p] = summary[p].astype(float).mask(summary["too_few"].astype(bool))
        summary[f"{p}_holm"] = summary.groupby("source")[p].transform(lambda values: holm(values.to_numpy()))
    return pd.DataFrame(cells, columns=INDICATOR_COLUMNS), summary


def _compare_groups(
    marked: Floats, others: Floats, settings: Analysis
) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    if not len(marked) or not len(others):
        why = "no sentence has it" if len(others) else "the tags cannot tell"
        gap = {"note": "every sentence has it" if len(marked) else why}
        return [gap] * marked.shape[1], gap
    random = np.random.default_rng(settings.seed)
    difference = marked.mean(axis=0) - others.mean(axis=0)
    draws = resampled_means(marked, random) - resampled_means(others, random)
    smaller = min(len(marked), len(others))
    by_target = [_interval(*pair, smaller, settings.alpha) for pair in zip(difference, draws.T, strict=True)]
    overall = _interval(difference.mean(), draws.mean(axis=1), smaller, settings.alpha)
    noise = draws - difference
    if smaller > 1:
        overall["p"] = _share_at_least(np.abs(noise.mean(axis=1)), abs(difference.mean()))
    if smaller > 1 and len(difference) > 1:
        overall["p_varies"] = _share_at_least(noise.var(axis=1), difference.var())
    return by_target, overall


def _interval(difference: float, draws: Floats, smaller_group: int, alpha: float) -> dict[str, Any]:
    if smaller_group < 2:
        return {"difference": difference, "note": "one sentence gives no interval"}
    low, high = percentile_interval(draws, alpha)
    return {"difference": difference, "low": low, "high": high}


def _share_at_least(noise: Floats, observed: float) -> float:
    return (1 + np.count_nonzero(noise >= observed - 1e-12)) / (1 + len(noise))


def original_language_differences(
    scores: dict[str, pd.DataFrame], originals: pd.Series, min_sentences: int, settings: Analysis
) -> pd.DataFrame:
    """Mean sentence score on target-original minus source-original rows (Ploeger et al., Appendix A).

    One row per direction that has both kinds, then their mean in a row with no source and target.
    """
    rows = []
    for metric, table in scores.items():
        random = np.random.default_rng(settings.seed)
        groups = dict(list[Any](table.groupby(originals.reindex(table.index))))
        usable = [pair for pair in list[Any](table.columns) if set(pair) <= groups.keys()]
        # A row's original language matters only to the directions from and into it.
        means, draws = dict[Any, float](), dict[Any, Floats]()
        for code, part in groups.items():
            if pairs := [pair for pair in usable if code in pair]:
                values, keys = part[pairs].to_numpy(), [(pair, code) for pair in pairs]
                means |= dict(zip(keys, values.mean(axis=0), strict=True))
                draws |= dict(zip(keys, resampled_means(values, random).T, strict=True))
        selections = [(pair, [pair]) for pair in usable]
        if usable:
            selections.append(((None, None), usable))
        for names, chosen in selections:
            counts = [sum(len(groups[code]) for code in set(side)) for side in zip(*chosen, strict=True)]
            before, after = np.mean([[means[pair, code] for code in pair] for pair in chosen], axis=0)
            resampled = np.mean([draws[pair, pair[1]] - draws[pair, pair[0]] for pair in chosen], axis=0)
            row = dict(zip(ORIGINAL_COLUMNS, (*names, metric, *counts, before, after), strict=False))
            row["too_few"] = min(counts) < min_sentences
            rows.append(row | _interval(after - before, resampled, min(counts), settings.alpha))
    return pd.DataFrame(rows, columns=ORIGINAL_COLUMNS)
