"""Names and marks for the analysis by language properties."""

from typing import Any

import pandas as pd

from mtdifficulty.analysis.cluster_jackknife import LEAST_CLUSTERS
from mtdifficulty.analysis.properties.beams import LOG_PROBABILITY_GAIN, PROBABILITY_GAIN, SCORE, SCORE_GAIN
from mtdifficulty.analysis.properties.joining import reference_source
from mtdifficulty.config.properties import LOG, URIEL_KINDS, wals_feature
from mtdifficulty.report.results import Results
from mtdifficulty.report.wording import label

OUTCOMES = (SCORE, SCORE_GAIN, LOG_PROBABILITY_GAIN, PROBABILITY_GAIN)
_NAMES = {
    "covered": "model coverage",
    "same_script": "same script",
    "fertility": "subword fertility",
    "glotcc_size": "GlotCC size",
    "wiki_size": "Wikipedia size",
    "text_ttr": "TTR (text)",
    "treebank_ttr": "TTR (treebank)",
    "negative_ia": "−IA",
    "negative_so": "−SO proportion",
    "head_finality": "head-finality",
    "h_dep": "order entropy of dependents",
    "h_codep": "order entropy of codependents",
    **{name: name.upper() for name in ("rttr", "mattr", "ws", "wh", "lh", "msp", "is", "mfh")},
    **{f"{kind}_distance": f"{kind} distance" for kind in URIEL_KINDS},
}


def property_name(name: str) -> str:
    """In running text. Users' own names stay as they are."""
    if feature := wals_feature(name):
        return f"WALS feature {feature}"
    return f"log {property_name(name.removeprefix(LOG))}" if name.startswith(LOG) else _NAMES.get(name, name)


def outcome_rows(results: Results, system: str, outcome: str, table: str = "outcomes") -> pd.DataFrame:
    return results.where(f"property_{table}", system=system, outcome=outcome)


def outcome_name(results: Results, system: str, outcome: str, beams: bool = True) -> str:
    row: Any = outcome_rows(results, system, outcome).iloc[0]
    if outcome == SCORE:
        return label(row.metric) + (f" at beam {row.beam}" if beams and pd.notna(row.beam) else "")
    return f"{label(row.metric)} gain" + (f" from beam {row.from_beam:.0f} to {row.beam}" if beams else "")


def analysed_systems(results: Results) -> list[str]:
    """In the config's order."""
    present = list(results["property_outcomes"]["system"].unique())
    return [name for name in dict.fromkeys([*results.study.systems, *present]) if name in present]


def outcomes_of(results: Results, system: str) -> list[str]:
    return [outcome for outcome in OUTCOMES if len(outcome_rows(results, system, outcome))]


def reference(results: Results, system: str) -> str:
    assert results.study.properties is not None
    sources = results.in_order(outcome_rows(results, system, SCORE)["source"])
    return reference_source(sources, results.study.properties.reference)


def enough(clusters: Any) -> bool:
    return bool(pd.notna(clusters) and clusters >= LEAST_CLUSTERS)


def stars(p: float, clusters: Any) -> str:
    return "*" * sum(p < level for level in (0.05, 0.01, 0.001)) if enough(clusters) else ""
