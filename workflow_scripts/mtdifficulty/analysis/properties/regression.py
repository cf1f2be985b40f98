"""The regressions of Hirak et al. (Tables 1 to 3, 5 and 6), with the cluster jackknife beside them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mtdifficulty.analysis.cluster_jackknife import CLUSTERS, LEAST_CLUSTERS, cluster_jackknife
from mtdifficulty.analysis.effects import Floats
from mtdifficulty.config.properties import SOURCE

COLUMNS = [
    *("term", "level", "reference", "n", "coefficient", "se_target", "p_target", "targets"),
    *("se_genus", "p_genus", "genera", "se", "f", "df", "p", "lr", "p_lr", "adjusted_r2"),
    *("coefficient_complete", "p_complete", "targets_complete", "note"),
]
_LEAST_TARGETS = 3
LEAST_PER_CATEGORY = {"target": 5, "genus": 3}  # the jackknife is too lenient with rarer ones


def is_nominal(values: pd.Series) -> bool:
    return not pd.api.types.is_numeric_dtype(values)


def in_rare_category(data: pd.DataFrame, term: str) -> pd.Series:
    """The rows whose category has too few targets or genera with an outcome."""
    counts = data.dropna(subset="value").groupby(term)[list(LEAST_PER_CATEGORY)].nunique()
    return data[term].isin(counts.index[counts.lt(pd.Series(LEAST_PER_CATEGORY)).any(axis=1)])


def leading_p(row: Mapping[str, Any]) -> float:
    """The p that a claim rests on: by target, and also by genus where there are enough genera."""
    if row["genera"] < LEAST_CLUSTERS:
        return float(row["p_target"])
    return float(np.maximum(row["p_target"], row["p_genus"]))


def complete_cases(data: pd.DataFrame, terms: Sequence[str]) -> list[str]:
    """The terms that define a complete case: all but those that would leave almost no target."""
    rows, required = data.dropna(subset="value"), []
    for term in terms:
        if _enough_targets(rows.dropna(subset=term), rows):
            rows = rows.dropna(subset=term)
            required.append(term)
    return required


def usable_terms(data: pd.DataFrame, terms: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    """The terms that can be fitted, each on the rows that have it, and why the others cannot."""
    kept: list[str] = []
    left_out = {}
    for term in terms:
        if reason := _why_unusable(data.dropna(subset="value"), term, kept):
            left_out[term] = reason
        else:
            kept.append(term)
    return kept, left_out


def _enough_targets(rows: pd.DataFrame, data: pd.DataFrame) -> bool:
    return rows["target"].nunique() >= min(_LEAST_TARGETS, data["target"].nunique())


def _why_unusable(data: pd.DataFrame, term: str, earlier: Sequence[str]) -> str:
    rows = data.dropna(subset=term)
    if rows.empty:
        return "no direction has a value"
    if not _enough_targets(rows, data):
        return f"under {_LEAST_TARGETS} targets have it"
    own = columns_of(rows[term], None)
    if own.empty:
        where = "every direction" if len(rows) == len(data) else "every direction that has it"
        return f"it is constant: the same in {where}"
    design = _controls(rows, earlier)
    if design.shape[1] + own.shape[1] >= len(rows):
        return f"{len(rows)} directions are too few for it and the terms before it"
    if not _independent(design, own):
        return "it is collinear with the terms before it"
    return ""


def columns_of(values: pd.Series, reference: str | None) -> pd.DataFrame:
    """Categories as indicators, a 0/1 property as it is, and any other as z-scores. None for a constant.

    The category with no column is `reference`, or else the commonest. A missing value is 0.
    """
    known = values.dropna()
    if known.nunique() < 2 or (not is_nominal(values) and np.ptp(known) <= 1e-9 * known.abs().max()):
        return pd.DataFrame(index=values.index)
    if is_nominal(values):
        levels = pd.get_dummies(values, dtype=float)
        return levels.drop(columns=reference if reference in levels else levels.sum().idxmax())
    if not known.isin([0, 1]).all():
        values = (values - known.mean()) / known.std(ddof=0)
    return values.fillna(0).to_frame()


def _controls(rows: pd.DataFrame, terms: Sequence[str]) -> Floats:
    """The intercept and the columns that control for these terms, without redundant ones.

    The rows that lack a term share an intercept of their own, and so stay in the sample.
    """
    design: Floats = np.ones((len(rows), 1))
    for term in terms:
        for column in [rows[term].isna().to_numpy(float), *columns_of(rows[term], None).to_numpy(float).T]:
            if column.any() and _independent(design, column):
                design = np.column_stack([design, column])
    return design


def _independent(design: Floats, columns: ArrayLike) -> bool:
    joined = np.column_stack([design, columns])
    return bool(np.linalg.matrix_rank(joined, rtol=1e-5) == joined.shape[1])


def regress(data: pd.DataFrame, terms: Sequence[str], reference: str | None) -> list[dict[str, Any]]:
    """A row per term, source and category, from rows with `value`, the terms, `target` and `genus`.

    Each term is fitted on all rows that have it, controlling for the others where they are known.
    """
    return [row for term in terms for row in _fit_term(data.dropna(subset=term), term, terms, reference)]


def on_complete_cases(data: pd.DataFrame, terms: Sequence[str]) -> dict[str, dict[str, Any]]:
    """Each term again on the rows that have every term, since only there are all others controlled for."""
    complete = data.dropna(subset=complete_cases(data, terms))
    if len(complete) == len(data):
        return {}
    return {
        row["term"]: {
            "coefficient_complete": row.get("coefficient"),
            "p_complete": leading_p(row),
            "targets_complete": row["targets"],
        }
        for row in regress(complete, usable_terms(complete, terms)[0], None)
        if "f" in row and "level" not in row and row["term"] != SOURCE
    }


def _fit_term(
    data: pd.DataFrame, term: str, terms: Sequence[str], reference: str | None
) -> list[dict[str, Any]]:
    """F is of type II: the term is dropped from the whole model. LR and adjusted R² add terms in order."""
    from statsmodels.regression.linear_model import OLS  # takes a second, and the report does not need it

    y = data["value"].to_numpy(float)
    own = columns_of(data[term], reference if term == SOURCE else None)
    others = _controls(data, [other for other in terms if other != term])
    design: Floats = np.hstack([own, others])

    def untested(why: str) -> list[dict[str, Any]]:
        return [{"term": term, "n": len(y), "note": f"no test is possible: {why}"}]

    if design.shape[1] >= len(y):
        return untested("too few directions have it")
    if not _independent(others, own):
        return untested("where it is known, it is collinear with the other terms")
    whole = OLS(y, design).fit()
    if whole.ssr <= 1e-20 * (y @ y):
        constant = np.allclose(y, y[0])
        return untested("the outcome is the same in every direction" if constant else "the fit is perfect")
    jackknives = {name: cluster_jackknife(design, y, data[name]) for name in CLUSTERS}

    def test(columns: list[int], estimate: bool = True) -> dict[str, Any]:
        """Several columns are tested together, and estimated by their mean coefficient, as in Table 2."""
        weights = np.isin(np.arange(design.shape[1]), columns) / len(columns)
        f, p, _ = whole.compare_f_test(OLS(y, np.delete(design, columns, axis=1)).fit())
        row = {"term": term, "n": len(y), "f": f, "df": len(columns), "p": p}
        for name, found in jackknives.items():
            row |= {f"p_{name}": found.p(columns), CLUSTERS[name]: found.clusters}
        if estimate:
            row["coefficient"] = weights @ whole.params
            row["se"] = np.sqrt(weights @ whole.cov_params() @ weights)
            row |= {f"se_{name}": found.error(weights) for name, found in jackknives.items()}
        if lacking := [name for name in CLUSTERS if np.isnan(row[f"p_{name}"])]:
            row["note"] = f"no p by {' or '.join(lacking)}: it rests on a single one, or there are too few"
        return row

    earlier = _controls(data, terms[: terms.index(term)])
    after = OLS(y, np.hstack([own, earlier])).fit()
    lr, p_lr, _ = after.compare_lr_test(OLS(y, earlier).fit())
    nominal = is_nominal(data[term])
    row = test(list(range(own.shape[1])), estimate=term == SOURCE or not nominal)
    row |= {"lr": lr, "p_lr": p_lr, "adjusted_r2": after.rsquared_adj}
    if not nominal:
        return [row]
    row["reference"] = (set(data[term]) - set(own.columns)).pop()
    return [row, *({"level": level} | test([column]) for column, level in enumerate(own))]
