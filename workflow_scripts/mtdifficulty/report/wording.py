"""Names for codes, and numbers and lists as the report writes them."""

import hashlib
import math
import re
from collections.abc import Iterable

from mtdifficulty import languages
from mtdifficulty.measures import MEASURES, based_on
from mtdifficulty.metrics import METRICS, metric_label
from mtdifficulty.phrases import count as count
from mtdifficulty.phrases import listed as listed

ONE_SEED = "There is one seed, so the noise of training is not counted."
_INDICATOR_LABELS = {
    "no_verb": "no verb",
    "no_finite_verb": "no finite verb",
    "nominal_compound": "nominal compound",
    "multiple_coordination": "multiple coordination",
}


def label(name: str) -> str:
    """A metric, measure or indicator in running text. Users' own names stay as they are."""
    return MEASURES[name].label if name in MEASURES else _INDICATOR_LABELS.get(name, metric_label(name))


def measure_name(name: str) -> str:
    """As a noun, for sentences."""
    return f"{name} similarity" if name in based_on("uriel") else label(name)


def title(name: str) -> str:
    text = label(name)
    return text if text.startswith(("chrF", "spBLEU")) else text[:1].upper() + text[1:]


def pair_title(codes: Iterable[str]) -> str:
    return "–".join(map(language_name, codes))


def about_easy_end(metric: str, easier: str | None) -> str:
    if easier:
        return f"{easier.capitalize()} {label(metric)} is taken as easier."
    return (
        f"Whether a higher {label(metric)} is easier or harder is not known here; say it in analysis.easier."
    )


def hirak(item: str) -> str:
    return f"{item} of Hirak et al."


def kim(item: str) -> str:
    return f"{item} of Kim and Komachi"


def file_name(name: str) -> str:
    """Safe in any path and LaTeX label, and different for different names."""
    if re.fullmatch(r"[a-z0-9_+]{1,60}", name):
        return name
    return f"{re.sub('[^a-z0-9]+', '_', name)[:40]}-{hashlib.sha256(name.encode()).hexdigest()[:6]}"


def language_name(code: str) -> str:
    return languages.lookup(code).name.replace(" (individual language)", "")


def with_code(code: str) -> str:
    return f"{language_name(code)} ({code})"


def number(value: float, digits: int = 2, signed: bool = False) -> str:
    if math.isnan(value):
        return "–"
    if math.isinf(value):
        return "never"
    return f"{value:{'+' if signed else ''}z,.{digits}f}".replace("-", "−")


def digits_for(values: Iterable[float]) -> int:
    """Decimals that give the largest value three figures, or none where all are whole."""
    finite = [abs(value) for value in values if math.isfinite(value)]
    if all(value % 1 == 0 for value in finite):
        return 0
    return max(2 - math.floor(math.log10(max(finite))), 1)


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else number(p, 3)


def p_clause(p: float) -> str:
    return f"p {p_value(p)}" if p < 0.001 else f"p = {p_value(p)}"


def percent(share: float, digits: int = 0) -> str:
    return f"{number(100 * share, digits)}%"


def sentence_digits(metric: str) -> int:
    return METRICS[metric].sentence_decimals
