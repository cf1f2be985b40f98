"""The table of metrics. The modules beside it hold their formulas; this one imports none of them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

End = Literal["higher", "lower"]
Role = Literal[
    "quality",  # of the translations
    "effort",  # of the model: how fast it learns, and what the source tells it
    "failure_rate",  # this role and the next two are shown, but do not measure difficulty
    "confidence",  # of the model in its own output
    "diagnostic",
]


@dataclass(frozen=True)
class Metric:
    label: str
    role: Role
    easier: End | None = None
    has_sentence_scores: bool = False
    # For a cheap metric: its function in this package, from `Outputs` to measurements by name.
    computed_by: str | None = None
    comes_with: str | None = None  # the metric that brings this one into a study
    ranked: bool = False  # a value can be infinite, so it is analysed by rank, and seeds by their median
    sentence_decimals: int = 1


_SURFACE = "surface:surface_scores"
_FAILURES = "diagnostics:failure_rates"
_PROBABILITY = "probability:generation_probability"

METRICS: Mapping[str, Metric] = {
    "chrf": Metric("chrF", "quality", "higher", has_sentence_scores=True, computed_by=_SURFACE),
    "chrf_order2": Metric(
        "chrF (order 2)", "quality", "higher", has_sentence_scores=True, computed_by=_SURFACE
    ),
    "chrf++": Metric("chrF++", "quality", "higher", has_sentence_scores=True, computed_by=_SURFACE),
    "bleu": Metric("BLEU", "quality", "higher", has_sentence_scores=True, computed_by=_SURFACE),
    "bertscore": Metric("BERTScore", "quality", "higher", has_sentence_scores=True, sentence_decimals=3),
    "comet": Metric("COMET", "quality", "higher", has_sentence_scores=True, sentence_decimals=3),
    "xmi": Metric("XMI", "effort", "higher", has_sentence_scores=True),
    "h_lm": Metric(
        "language-model entropy", "diagnostic", "lower", has_sentence_scores=True, comes_with="xmi"
    ),
    "h_mt": Metric("translation entropy", "diagnostic", "lower", has_sentence_scores=True, comes_with="xmi"),
    "delta_loss": Metric("Δ training loss", "effort", "higher"),
    "delta_valid_loss": Metric("Δ validation loss", "effort", "higher", comes_with="delta_loss"),
    "epochs_to_bleu": Metric("epochs to BLEU", "effort", "lower", ranked=True),
    "empty_rate": Metric("empty outputs", "failure_rate", "lower", computed_by=_FAILURES),
    "copied_rate": Metric("copied outputs", "failure_rate", "lower", computed_by=_FAILURES),
    "cut_off_rate": Metric("cut-off outputs", "failure_rate", "lower", computed_by=_FAILURES),
    "several_lines_rate": Metric("outputs of several lines", "failure_rate", "lower", computed_by=_FAILURES),
    "length_ratio": Metric("length ratio", "diagnostic", computed_by="diagnostics:length_ratio"),
    "log_probability": Metric(
        "log-probability", "confidence", has_sentence_scores=True, computed_by=_PROBABILITY
    ),
    "probability": Metric("probability", "confidence", computed_by=_PROBABILITY),
}


def with_role(*roles: Role) -> tuple[str, ...]:
    return tuple(name for name, metric in METRICS.items() if metric.role in roles)


DIAGNOSTICS = with_role("failure_rate", "confidence", "diagnostic")
# What scoring.metrics may list.
SELECTABLE = tuple(name for name in with_role("quality", "effort") if not METRICS[name].comes_with)

# Standard names in imported tables. Whole names only: "1-ter" and "neg_loss" reverse the word in them.
_IMPORTED_LABELS = {"spbleu": "spBLEU", "ter": "TER"}
_IMPORTED_ENDS: Mapping[End, str] = {
    "lower": r"h?ter|wer|cer|(train_|valid_)?loss|perplexity|ppl|metricx(-?\d+)?",
    "higher": r"(sp|sacre)bleu|chrf2(\+\+)?|meteor|bleurt|x?comet(kiwi)?(-?\d+)?",
}


def reported(selected: Iterable[str]) -> list[str]:
    """The metrics in a study's tables: those that it selects, the diagnostics, and what comes with them."""
    names = [*selected, *(name for name in DIAGNOSTICS if not METRICS[name].comes_with)]
    return names + [other for name in names for other in METRICS if METRICS[other].comes_with == name]


def cheap_functions(selected: Iterable[str]) -> list[str]:
    """The functions that compute a study's cheap metrics."""
    return sorted({function for name in reported(selected) if (function := METRICS[name].computed_by)})


def metric_label(name: str) -> str:
    return METRICS[name].label if name in METRICS else _IMPORTED_LABELS.get(name, name)


def is_ranked(name: object) -> bool:
    return name in METRICS and METRICS[str(name)].ranked


def easier_end(name: str, declared: Mapping[str, End]) -> End | None:
    """None where neither `declared`, which is analysis.easier, nor a standard name tells."""
    if name in declared:
        return declared[name]
    if name in METRICS:
        return METRICS[name].easier
    return next((end for end, names in _IMPORTED_ENDS.items() if re.fullmatch(names, name)), None)
