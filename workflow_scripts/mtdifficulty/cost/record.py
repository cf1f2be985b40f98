"""One line of an estimate."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mtdifficulty.files import read_text
from mtdifficulty.files.results import print_rows

COLUMNS = ["system", "rule", "jobs", "least_hours", "most_hours", "gigabytes", "device", "note"]


@dataclass(frozen=True)
class Cost:
    """A system's jobs of one rule, summed. What cannot be estimated is None, and the note says why."""

    system: str
    rule: str
    jobs: int  # that ask for a device
    seconds: float | None
    most_seconds: float | None  # more than `seconds` where early stopping decides
    disk_bytes: float | None
    device: str = ""
    note: str = ""

    def row(self) -> list[object]:
        amounts = (self.seconds, 3600), (self.most_seconds, 3600), (self.disk_bytes, 1e9)
        shown = (None if amount is None else float(f"{amount / unit:.3g}") for amount, unit in amounts)
        return [self.system, self.rule, self.jobs or None, *shown, self.device, self.note]


def total(costs: Sequence[Cost]) -> Cost:
    """Missing where any part is, so that it is never too low unnoticed."""

    def summed(field: str) -> float | None:
        amounts = [getattr(cost, field) for cost in costs]
        return None if None in amounts else sum(amounts)

    jobs = sum(cost.jobs for cost in costs)
    amounts = summed("seconds"), summed("most_seconds"), summed("disk_bytes")
    return Cost("", "total", jobs, *amounts, note="without downloads, and steps that need no device")


def print_costs(parts: Sequence[Path], /, splits: Sequence[Path]) -> None:
    """Prints the systems' costs and their total. `splits` are the files of the corpus."""
    costs = [Cost("", "split_corpus", 0, 0, 0, sum(path.stat().st_size for path in splits))]
    costs += [Cost(**fields) for part in parts for fields in json.loads(read_text(part))]
    print_rows(COLUMNS, [cost.row() for cost in (*costs, total(costs))])
