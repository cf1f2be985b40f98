"""A language property's value, or why there is none."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable
from typing import NamedTuple


class Measured(NamedTuple):
    value: float = math.nan
    note: str = ""


def entropy(events: Iterable[Hashable]) -> float:
    """Shannon's, in bits, of the events' relative frequencies; 0 for no events."""
    counts = Counter(events)
    total = counts.total()
    return sum((count / total * math.log2(total / count) for count in counts.values()), 0.0)
