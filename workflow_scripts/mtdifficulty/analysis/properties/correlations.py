"""Spearman correlations of properties with an outcome over one source's targets (Hirak et al., Figure 1)."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from mtdifficulty.analysis.basis import standardise
from mtdifficulty.analysis.cluster_jackknife import CLUSTERS, cluster_jackknife
from mtdifficulty.analysis.effects import ranked
from mtdifficulty.analysis.similarity.correlations import naive_p

COLUMNS = ["source", "property", "n", "rho", "p_target", "targets", "p_genus", "genera", "p", "note"]
_LEAST = 3


def spearman(data: Mapping[str, np.ndarray], name: str) -> dict[str, Any]:
    """Over the targets that have both. The clustered p-values test the slope of one rank on the other.

    `data` holds arrays, since a frame's overhead would be most of the time of the thousands of calls.
    """
    known = ~np.isnan(data["value"]) & ~np.isnan(data[name])
    if (n := int(known.sum())) < _LEAST:
        return {"n": n, "note": f"under {_LEAST} targets have it"}
    # Rounded, so that distances which differ only in the last bit are ties.
    x, y = (standardise(ranked(values, known)[known]) for values in (data[name].round(12), data["value"]))
    if not x.any() or not y.any():
        return {"n": n, "note": f"the {'outcome' if x.any() else 'property'} is constant"}
    rho = float(np.clip(np.mean(x * y), -1, 1))
    if abs(rho) > 1 - 1e-12:
        return {"n": n, "rho": rho, "note": "the ranks agree perfectly, which these tests cannot judge"}
    found = {"n": n, "rho": rho, "p": naive_p(rho, n)}
    for cluster, count in CLUSTERS.items():
        jackknife = cluster_jackknife(np.column_stack([np.ones(n), x]), y, data[cluster][known])
        found |= {f"p_{cluster}": jackknife.p([1]), count: jackknife.clusters}
    return found
