"""Which languages are hard, as source and as target?"""

import pandas as pd

from mtdifficulty.report.language_effects import ranked_effects
from mtdifficulty.report.results import Results
from mtdifficulty.report.wording import digits_for, label, language_name, listed, number

_NAMED = 3  # at each end


def findings(results: Results) -> dict[str, list[str]]:
    if not (effects := ranked_effects(results)):
        return {}
    said = [_ends(results, role, rows) for role, rows in effects.items()]
    metric = label(results.primary.metric)
    if "target" not in effects:
        said.append(f"Targets are not ranked: {metric} does not compare across targets, and there is no XMI.")
    elif results.primary.metric != "xmi":
        said.append(f"Targets are ranked by XMI, since {metric} does not compare across targets.")
    return {"Which languages are hard?": said}


def _ends(results: Results, role: str, rows: pd.DataFrame) -> str:
    """Only the languages that clearly differ from the average are named."""
    metric, digits = rows["metric"].iloc[0], digits_for(rows["effect"])
    clear = rows[rows["clear"].astype(bool)]
    if clear.empty:
        return f"As a {role}, no language clearly differs from the average in {label(metric)}."
    easier = results.easier(metric)
    is_hard = clear["effect"] > 0 if easier == "lower" else clear["effect"] < 0
    ends = zip(
        ("hardest", "easiest") if easier else ("lowest", "highest"),
        (clear[is_hard], clear[~is_hard][::-1]),
        strict=True,
    )
    parts = [
        f"{end}: "
        + listed(
            f"{language_name(code)} ({number(effect, digits, signed=True)})"
            for code, effect in own[["language", "effect"]].values[:_NAMED]
        )
        for end, own in ends
        if len(own)
    ]
    return (
        f"As a {role}, {len(clear)} of {len(rows)} languages clearly differ from the average in "
        f"{label(metric)}. The {'. The '.join(parts)}."
    )
