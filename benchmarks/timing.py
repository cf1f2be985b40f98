"""What a case of speed.py measures."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

Result = TypeVar("Result")


@dataclass(frozen=True)
class Timing:
    peer: str
    ours_seconds: float
    peer_seconds: float | None  # None where the peer is not installed
    note: str = ""  # the work that was timed, and how well the results agree
    fp32_seconds: float | None = None  # ours without bf16, which many processors lack

    def __str__(self) -> str:
        def time_of(seconds: float) -> str:
            return f"{seconds:.2f} s" + (
                f" ({self.peer_seconds / seconds:.2f}x)" if self.peer_seconds else ""
            )

        ours = time_of(self.ours_seconds) + (
            f", in fp32 {time_of(self.fp32_seconds)}" if self.fp32_seconds else ""
        )
        peer = "is not installed" if self.peer_seconds is None else f"takes {self.peer_seconds:.2f} s"
        return f"{ours}; {self.peer} {peer}. {self.note}"


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    """By the wall clock, so that it counts other processes too."""
    started = time.perf_counter()
    return work(), time.perf_counter() - started
