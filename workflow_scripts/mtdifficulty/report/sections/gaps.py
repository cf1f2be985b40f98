"""What is missing, reduced or substituted, and why."""

from collections.abc import Iterator

import pandas as pd

from mtdifficulty.analysis.outcomes import DIRECTION
from mtdifficulty.config.study import COPY
from mtdifficulty.metrics import DIAGNOSTICS
from mtdifficulty.report.blocks import Block, Gap, Section
from mtdifficulty.report.results import Results
from mtdifficulty.report.wording import count, label, language_name, listed, title


def section(results: Results) -> Section:
    gaps = [*_scores(results), *_training(results), *_predictors(results)]
    blocks: list[Block] = [Gap(f"{text.rstrip('.')}.") for text in gaps]
    return Section("What is missing, and why", blocks or ["No score or predictor is missing."])


def _directions(rows: pd.DataFrame) -> str:
    pairs = rows[DIRECTION].drop_duplicates()
    names = [f"{source} to {target}" for source, target in pairs.itertuples(index=False)]
    return listed(names) if len(names) <= 3 else count(len(names), "direction")


def _scores(results: Results) -> Iterator[str]:
    scores = results["scores"].loc[lambda t: (t["system"] != COPY) | ~t["metric"].isin(DIAGNOSTICS)]
    expected = results.study.systems[results.primary.system].directions_in(results.study)
    absent = set(expected) - set(results.of("scores")[DIRECTION].itertuples(index=False, name=None))
    if absent:
        which = listed((f"{source} to {target}" for source, target in sorted(absent)), most=6)
        yield (
            f"{results.primary.system} has no {label(results.primary.metric)} for {which}, so the analysis "
            "goes without"
        )
    empty = scores[scores["value"].isna()].fillna({"note": "no value was given"})
    for (system, metric, note), rows in empty.groupby(["system", "metric", "note"], sort=False):
        yield f"{title(str(metric))} of {system}, missing for {_directions(rows)}: {note}"
    noted = scores[scores["value"].notna() & (scores["note"] != "never")].dropna(subset="note")
    for (system, metric), rows in noted.groupby(["system", "metric"], sort=False):
        yield (
            f"{title(str(metric))} of {system}, in {_directions(rows)}: "
            f"{listed(rows['note'].unique(), most=2)}"
        )


def _training(results: Results) -> Iterator[str]:
    for query, why in (
        ("size < requested", "The text could not fill"),
        ("size > requested", "The alphabet alone exceeds"),
    ):
        reduced = results["subwords"].query(query)
        if reduced.empty:
            continue
        sizes = (
            f"{language_name(code)} has {size:,}"
            for code, size in zip(reduced["language"], reduced["size"], strict=True)
        )
        yield (f"{why} a vocabulary of {reduced['requested'].iloc[0]:,} subwords: {listed(sizes)}")
    for system, models in results["training"].groupby("system", sort=False):
        if len(dropped := models[models["dropped_pairs"] > 0]):
            most = count(int(dropped["dropped_pairs"].max()), "pair")
            yield (
                f"Over-long training pairs of {system} were dropped in {_directions(dropped)}, at most "
                f"{most} in each"
            )


def _predictors(results: Results) -> Iterator[str]:
    similarity = results["similarity"]
    if absent := [name for name in results.study.predictors.measures if name not in results.measures]:
        yield f"There are no values for {listed(map(label, absent))}"
    noted = similarity[similarity["value"].isna() | similarity["note"].notna()].fillna(
        {"note": "no value was given"}
    )
    for (measure, missing), rows in noted.groupby(["measure", noted["value"].isna()], sort=False):
        # A note on a pair joins those on its two languages.
        notes = list(rows["note"].str.split("; ").explode().unique())
        why = "; ".join(
            [*notes[:8], *([f"and {len(notes) - 8} more in similarity.csv"] if notes[8:] else [])]
        )
        yield f"{title(str(measure))}{' is missing for' if missing else ', in'} {_directions(rows)}: {why}"
    for (untagged, note), rows in (taggers := results["taggers"]).groupby(
        [taggers["tagger"].isna(), "note"], sort=False
    ):
        names = listed(map(language_name, rows["language"]))
        yield f"{'There are no indicators' if untagged else 'Indicators'} for {names}: {note}"
