"""What only the study's whole table of scores shows."""

import pandas as pd

from mtdifficulty.config.study import COPY
from mtdifficulty.phrases import count, listed
from mtdifficulty.warnings import warn

_FAR_SHORTER = 0.75


def warn_of_short_outputs(scores: pd.DataFrame) -> None:
    ratios = scores[(scores["metric"] == "length_ratio") & (scores["system"] != COPY)].dropna(subset="value")
    for system, rows in ratios.groupby("system", sort=False):
        lowest = rows.groupby(["source", "target"])["value"].min()
        short = lowest[lowest < _FAR_SHORTER].sort_values().reset_index()
        if short.empty:
            continue
        each = (f"{source} to {target} ({ratio:.2f})" for source, target, ratio in short.to_numpy())
        message = (
            f"The outputs of {system} are far shorter than their references in {len(short)} of "
            f"{count(len(lowest), 'direction')}, with these length ratios: {listed(each, most=6)}. "
            "Their scores also reflect text that was dropped or cut off."
        )
        source, target = short.iloc[0][["source", "target"]] if len(short) == 1 else ("", "")
        warn("short_outputs", message, system=str(system), source=source, target=target)


def warn_of_several_test_sets(scores: pd.DataFrame) -> None:
    test_sets = scores.groupby("system", sort=False)["test_set"].nunique()
    if systems := list(test_sets.index[test_sets > 1]):
        message = (
            f"The directions of {listed(systems)} are scored on different test sets, since some pairs have "
            "corpora of their own. A difference between such directions may come from the text alone."
        )
        warn("several_test_sets", message)
