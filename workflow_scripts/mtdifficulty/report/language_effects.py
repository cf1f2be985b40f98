"""The language effects that can be ranked, as the findings and their section both take them."""

import pandas as pd

from mtdifficulty.report.results import Results


def ranked_effects(results: Results) -> dict[str, pd.DataFrame]:
    """By role, the hardest first. Targets go by XMI, since other scores do not compare across targets."""
    found = {}
    for role, metric in ("source", results.primary.metric), ("target", "xmi"):
        rows = results.where("languages", role=role, metric=metric).dropna(subset="low")
        if len(rows) > 1:
            found[role] = rows.sort_values("effect", ascending=results.easier(metric) != "lower")
    return found
