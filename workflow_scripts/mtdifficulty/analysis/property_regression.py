"""The regressions of Hirak et al. (Tables 1 to 3, 5 and 6), with the cluster jackknife beside them."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from mtdifficulty.analysis.cluster_jackknife import CLUSTERS, cluster_jackknife
from mtdifficulty.analysis.effects import Floats
from mtdifficulty.config.properties import SOURCE

COLUMNS = [
    *("term", "level", "reference", "n", "coefficient", "se_target", "p_target", "targets"),
    *("se_genus", "p_genus", "genera", "se", "f", "df", "p", "lr", "p_lr", "adjusted_r2", "note"),
]
_LEAST_TARGETS = 3


def usable_terms(data: pd.DataFrame, terms: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    """The terms that can stand together on the rows that have them all, and why each other cannot."""
    kept, left_out = list(terms), {}
    while fault := next(_faults(data.dropna(subset="value"), kept), None):
        kept.remove(fault[0])
        left_out[fault[0]] = fault[1]
    return kept, left_out


def _faults(data: pd.DataFrame, terms: Sequence[str]) -> Iterator[tuple[str, str]]:
    rows = data
    for term in terms:
        rows = rows.dropna(subset=term)
        if data[term].isna().all():
            yield term, "no direction has a value"
        elif rows["target"].nunique() < min(_LEAST_TARGETS, data["target"].nunique()):
            yield term, f"under {_LEAST_TARGETS} targets have it and the terms before it"
    where = "every direction" if len(rows) == len(data) else "every direction that has all terms"
    design = np.ones((len(rows), 1))
    for term in terms:
        if rows[term].nunique() < 2 or (
            term != SOURCE and np.ptp(rows[term]) <= 1e-9 * rows[term].abs().max()
        ):
            yield term, f"it is constant: the same in {where}"
        design = np.hstack([design, columns_of(rows[term], None)])
        if design.shape[1] >= len(rows):
            yield term, f"{len(rows)} directions are too few for it and the terms before it"
        if np.linalg.matrix_rank(design, rtol=1e-5) < design.shape[1]:
            yield term, "it is collinear with the terms before it"


def columns_of(values: pd.Series, reference: str | None) -> pd.DataFrame:
    """Sources as indicators against the reference, a 0/1 property as it is, and any other as z-scores."""
    if values.name == SOURCE:
        levels = pd.get_dummies(values, dtype=float)
        return levels.drop(columns=reference if reference in levels else levels.columns[0])
    return (values if values.isin([0, 1]).all() else (values - values.mean()) / values.std(ddof=0)).to_frame()


def regress(data: pd.DataFrame, terms: Sequence[str], reference: str | None) -> list[dict[str, Any]]:
    """A row a term, and one for each source, from rows with `value`, the terms, `target` and `genus`.

    F is of type II: the term is dropped from the whole model. LR and adjusted R² add the terms in order.
    """
    from statsmodels.regression.linear_model import OLS  # a second, which the report need not pay

    y = data["value"].to_numpy(float)
    parts = {term: columns_of(data[term], reference) for term in terms}
    design: Floats = np.hstack([np.ones((len(y), 1)), *parts.values()])
    whole = OLS(y, design).fit()
    if whole.ssr <= 1e-20 * (y @ y):
        why = "the outcome is the same in every direction" if np.allclose(y, y[0]) else "the fit is perfect"
        return [{"term": term, "n": len(y), "note": f"no test is possible: {why}"} for term in terms]
    jackknives = {name: cluster_jackknife(design, y, data[name]) for name in CLUSTERS}

    def test(columns: list[int]) -> dict[str, Any]:
        """Several columns are tested together, and shown by their mean coefficient, as in Table 2."""
        weights = np.isin(np.arange(design.shape[1]), columns) / len(columns)
        f, p, _ = whole.compare_f_test(OLS(y, np.delete(design, columns, axis=1)).fit())
        se = np.sqrt(weights @ whole.cov_params() @ weights)
        row = {
            "n": len(y),
            "coefficient": weights @ whole.params,
            "se": se,
            "f": f,
            "df": len(columns),
            "p": p,
        }
        for name, found in jackknives.items():
            row |= {
                f"se_{name}": found.error(weights),
                f"p_{name}": found.p(columns),
                CLUSTERS[name]: found.clusters,
            }
        if lacking := [name for name in CLUSTERS if np.isnan(row[f"p_{name}"])]:
            row["note"] = f"no p by {' or '.join(lacking)}: it rests on a single one, or there are too few"
        return row

    rows = []
    before = OLS(y, design[:, :1]).fit()
    for term, part in parts.items():
        columns = [len(before.params) + offset for offset in range(part.shape[1])]
        after = OLS(y, design[:, : columns[-1] + 1]).fit()
        lr, p_lr, _ = after.compare_lr_test(before)
        rows.append({"term": term, "lr": lr, "p_lr": p_lr, "adjusted_r2": after.rsquared_adj} | test(columns))
        if term == SOURCE:
            rows[-1]["reference"] = (set(data[SOURCE]) - set(part.columns)).pop()
            rows += [
                {"term": term, "level": level} | test([c]) for level, c in zip(part, columns, strict=True)
            ]
        before = after
    return rows
