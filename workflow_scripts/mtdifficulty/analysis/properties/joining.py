"""Outcomes joined with properties: the correlations, the regressions, and who drops out of which."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from mtdifficulty.analysis.cluster_jackknife import CLUSTERS
from mtdifficulty.analysis.outcomes import DIRECTION
from mtdifficulty.analysis.properties import correlations as property_correlations
from mtdifficulty.analysis.properties import regression as property_regression
from mtdifficulty.analysis.properties.beams import PROBABILITY_GAIN, SCORE
from mtdifficulty.config.properties import COVERED, LOG, SAME_SCRIPT, SOURCE, PropertyAnalysis
from mtdifficulty.languages import lookup
from mtdifficulty.warnings import warn

KEY = ["system", "outcome"]
COVERAGE_COLUMNS = [*KEY, "analysis", "target", "used", "dropped", "reason"]
REGRESSION = "regression"
TERM = "term:"  # before a term's name, the analysis that is its part of the regression
_COUNTS = dict.fromkeys(["n", "targets", "genera"], "Int64")


def reference_source(sources: Sequence[str], named: str | None) -> str:
    """The one named, or else English, or else the first."""
    english = [code for code in sources if lookup(code).iso3 == "eng"]
    return next(code for code in (named or "", *english, *sources) if code in sources)


def analyse(
    outcomes: pd.DataFrame,
    properties: pd.DataFrame,
    genealogy: pd.DataFrame,
    settings: PropertyAnalysis,
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """property_correlations.csv, property_regressions.csv and property_coverage.csv."""
    directions = properties[DIRECTION].dropna().drop_duplicates()
    correlations, regressions, coverage = [], [], []
    for system, runs in outcomes.groupby("system", sort=False):
        values, notes = spread(properties, str(system), directions, settings.terms)
        known = values.select_dtypes("number").dropna(axis=1, how="all")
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
            wanted = [term for term in settings.terms if term != COVERED or term in data]
            fitted, used = _regression(data, why, wanted, settings)
            regressions += [key | row for row in fitted]
            coverage += [key | row for row in used]
            if outcome == SCORE:
                _warn_of_incomplete_targets(str(system), data, used)
    return (
        pd.DataFrame(correlations, columns=[*KEY, *property_correlations.COLUMNS]).astype(_COUNTS),
        pd.DataFrame(regressions, columns=[*KEY, *property_regression.COLUMNS]).astype(
            _COUNTS | {"df": "Int64", "targets_complete": "Int64"}
        ),
        pd.DataFrame(coverage, columns=COVERAGE_COLUMNS),
    )


def spread(
    properties: pd.DataFrame, system: str, directions: pd.DataFrame, terms: Sequence[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """One system's properties with one row per direction and one column per property; and their notes."""
    values, notes = (directions.reset_index(drop=True) for _ in range(2))
    own = properties[properties["system"].isna() | (properties["system"] == system)]
    for name, rows in own.groupby("property", sort=False):
        keys = DIRECTION if rows[SOURCE].notna().all() else ["target"]
        found = directions.merge(rows[[*keys, "value", "category", "note"]], how="left")
        nominal = found["category"].notna().any()
        values[name] = found["category"].map(str, na_action="ignore") if nominal else found["value"]
        notes[name] = found["note"].fillna("")
    for term in terms:
        name = term.removeprefix(LOG)
        if name not in values and term != COVERED:
            values[name], notes[name] = np.nan, "this system has none"
        if name != term:
            values[term] = np.log(values[name].where(values[name] > 0))
            notes[term] = notes[name].mask(values[name] <= 0, "it is not positive, so it has no logarithm")
    return values, notes


def _regression(
    data: pd.DataFrame, notes: pd.DataFrame, terms: Sequence[str], settings: PropertyAnalysis
) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """The rows of the regressions' table in the order of `terms`, and those of the coverage."""
    if data["value"].isna().all():
        return [{"term": term, "note": "left out: no direction has this outcome"} for term in terms], []
    data, notes = data.copy(), notes.copy()
    nominal = [term for term in terms if term != SOURCE and property_regression.is_nominal(data[term])]
    _forget_rare_categories(data, notes, nominal)
    required = property_regression.complete_cases(data, terms) if settings.complete_cases else []
    sample = data.dropna(subset=["value", *required])
    kept, left_out = property_regression.usable_terms(sample, terms)
    left_out |= {
        term: f"{why} ({notes[term].mode()[0]})" for term, why in left_out.items() if data[term].isna().all()
    }
    rows: list[dict[str, Any]] = [
        {"term": term, "note": f"left out: {why}"} for term, why in left_out.items()
    ]
    if not kept:
        return rows, []
    reference = reference_source(list(sample[SOURCE].unique()), settings.reference)
    checks = property_regression.on_complete_cases(sample, kept)
    for row in property_regression.regress(sample, kept, reference):
        rows.append(row if "level" in row else row | checks.get(row["term"], {}))
    coverage = list(_coverage(REGRESSION, data, notes, required))
    for term in kept:
        if sample[term].isna().any():
            coverage += _coverage(TERM + term, data, notes, [*required, term])
    return sorted(rows, key=lambda row: terms.index(row["term"])), coverage


def _forget_rare_categories(data: pd.DataFrame, notes: pd.DataFrame, terms: Sequence[str]) -> None:
    why = "its category has under {target} targets or {genus} genera"
    for term in terms:
        rare = property_regression.in_rare_category(data, term)
        data[term] = data[term].mask(rare)
        notes[term] = notes[term].mask(rare, why.format(**property_regression.LEAST_PER_CATEGORY))


def _warn_of_incomplete_targets(system: str, data: pd.DataFrame, coverage: Sequence[dict[str, Any]]) -> None:
    scored = set(data.dropna(subset="value")["target"])
    lost = scored & {row["target"] for row in coverage if row["analysis"] == REGRESSION and not row["used"]}
    if lost:
        warn(
            "targets_without_every_term",
            f"With properties.complete_cases, the regressions of “{system}” leave out {len(lost)} of "
            f"{len(scored)} targets, which lack a term. They describe only the best-documented languages.",
            "properties",
            system=system,
        )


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
