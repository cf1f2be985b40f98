"""Outcomes joined with properties: the correlations, the regressions, and who drops out of which."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from mtdifficulty.analysis import property_correlations, property_regression
from mtdifficulty.analysis.beams import PROBABILITY_GAIN
from mtdifficulty.analysis.cluster_jackknife import CLUSTERS
from mtdifficulty.analysis.outcomes import DIRECTION
from mtdifficulty.config.properties import COVERED, LOG, SAME_SCRIPT, SOURCE
from mtdifficulty.languages import lookup

KEY = ["system", "outcome"]
COVERAGE_COLUMNS = [*KEY, "analysis", "target", "used", "dropped", "reason"]
REGRESSION = "regression"
_COUNTS = dict.fromkeys(["n", "targets", "genera"], "Int64")


def reference_source(sources: Sequence[str], named: str | None) -> str:
    """The one named, or else English, or else the first."""
    english = [code for code in sources if lookup(code).iso3 == "eng"]
    return next(code for code in (named or "", *english, *sources) if code in sources)


def analyse(
    outcomes: pd.DataFrame,
    properties: pd.DataFrame,
    genealogy: pd.DataFrame,
    terms: Sequence[str],
    named: str | None,
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """property_correlations.csv, property_regressions.csv and property_coverage.csv."""
    directions = properties[DIRECTION].dropna().drop_duplicates()
    correlations, regressions, coverage = [], [], []
    for system, runs in outcomes.groupby("system", sort=False):
        values, notes = spread(properties, str(system), directions, terms)
        known = values.dropna(axis=1, how="all")
        names = [n for n in properties["property"].unique() if n in known and n not in (SAME_SCRIPT, COVERED)]
        values["genus"] = values["target"].map(genealogy.set_index("language")["genus"])
        for outcome, rows in runs.groupby("outcome", sort=False):
            key = {"system": system, "outcome": outcome}
            data = values.merge(rows[[*DIRECTION, "value"]], how="left")
            why = notes.assign(value=np.where(data["value"].isna(), "the system has no such score", ""))
            for source, part in data.dropna(subset="value").groupby(SOURCE, sort=False):
                arrays = {name: part[name].to_numpy() for name in ("value", *names, *CLUSTERS)}
                correlations += [
                    key | {SOURCE: source, "property": name} | property_correlations.spearman(arrays, name)
                    for name in names
                ]
            coverage += [key | row for name in names for row in _coverage(name, data, why, [name])]
            if outcome == PROBABILITY_GAIN:
                why.loc[data["value"] <= 0, "value"] = "the gain is not positive"
                data["value"] = np.log(data["value"].where(data["value"] > 0))
            wanted = [term for term in terms if term != COVERED or term in data]
            fitted, kept = _regression(data, notes, wanted, named)
            regressions += [key | row for row in fitted]
            if kept:
                coverage += [key | row for row in _coverage(REGRESSION, data, why, kept)]
    return (
        pd.DataFrame(correlations, columns=[*KEY, *property_correlations.COLUMNS]).astype(_COUNTS),
        pd.DataFrame(regressions, columns=[*KEY, *property_regression.COLUMNS]).astype(
            _COUNTS | {"df": "Int64"}
        ),
        pd.DataFrame(coverage, columns=COVERAGE_COLUMNS),
    )


def spread(
    properties: pd.DataFrame, system: str, directions: pd.DataFrame, terms: Sequence[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """One system's properties with a row a direction and a column a property or term; and their notes."""
    values, notes = (directions.reset_index(drop=True) for _ in range(2))
    own = properties[properties["system"].isna() | (properties["system"] == system)]
    for name, rows in own.groupby("property", sort=False):
        keys = DIRECTION if rows[SOURCE].notna().all() else ["target"]
        found = directions.merge(rows[[*keys, "value", "note"]], how="left")
        values[name], notes[name] = found["value"], found["note"].fillna("")
    for term in terms:
        name = term.removeprefix(LOG)
        if name not in values and term != COVERED:
            values[name], notes[name] = np.nan, "this system has none"
        if name != term:
            values[term] = np.log(values[name].where(values[name] > 0))
            notes[term] = notes[name].mask(values[name] <= 0, "it is not positive, so it has no logarithm")
    return values, notes


def _regression(
    data: pd.DataFrame, notes: pd.DataFrame, terms: Sequence[str], named: str | None
) -> tuple[list[dict[str, Any]], list[str]]:
    """The table's rows in the order of `terms`, and the terms that were fitted."""
    if data["value"].isna().all():
        return [{"term": term, "note": "left out: no direction has this outcome"} for term in terms], []
    kept, left_out = property_regression.usable_terms(data, terms)
    left_out |= {
        term: f"{why} ({notes[term][0]})" for term, why in left_out.items() if data[term].isna().all()
    }
    rows: list[dict[str, Any]] = [
        {"term": term, "note": f"left out: {why}"} for term, why in left_out.items()
    ]
    if kept:
        complete = data.dropna(subset=["value", *kept])
        rows += property_regression.regress(
            complete, kept, reference_source(list(complete[SOURCE].unique()), named)
        )
    return sorted(rows, key=lambda row: terms.index(row["term"])), kept


def _coverage(
    analysis: str, data: pd.DataFrame, notes: pd.DataFrame, needed: Sequence[str]
) -> Iterator[dict[str, Any]]:
    """For each target, its directions in and out of an analysis, and why the latter are out."""
    reasons = pd.Series("", index=data.index)
    for name in reversed(needed):
        reasons = reasons.mask(data[name].isna(), f"no {name} (" + notes[name] + ")")
    reasons = reasons.mask(data["value"].isna(), notes["value"])
    by_target: dict[str, list[str]] = {}
    for target, reason in zip(data["target"].tolist(), reasons.tolist(), strict=True):
        by_target.setdefault(target, []).append(reason)
    for target, found in by_target.items():
        dropped = list(filter(None, found))
        counts = {"used": len(found) - len(dropped), "dropped": len(dropped)}
        yield {"analysis": analysis, "target": target, "reason": "; ".join(dict.fromkeys(dropped))} | counts
