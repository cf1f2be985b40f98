"""What the two back ends have in common: the task, the search's rules, and batches that fit in memory.

Both search as fairseq does. A step keeps the k best continuations, a sentence is done when k have ended,
and the best log-probability per subword wins. No penalty or sampling from the model's own settings applies.
"""

import logging
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from mtdifficulty import UserError
from mtdifficulty.models.engine.beam_search import Hypothesis

BATCH_TOKENS = {"cpu": 8_000, "cuda": 32_000}  # sentences times the widest beam times input length
_OUT_OF_MEMORY = re.compile("out of memory|can't allocate memory|ALLOC_FAILED|bad_alloc", re.IGNORECASE)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Task:
    """All that decides one direction's outputs, given a model and a beam size."""

    inputs: list[list[int]]  # the sources, or a decoder-only model's prompts
    start: int | None  # the decoder's first input, where there is an encoder
    tag: int | None  # the target language, forced as the first subword and left out of the score
    ends: list[int]
    limit: int  # the maximum output length in subwords, with EOS


Search = Callable[[Task, Sequence[int]], list[list[Hypothesis]]]  # for each input, the best at each beam size


class Batcher:
    """Runs a back end on sentences of similar length. Running out of memory halves the batch size."""

    def __init__(self, search: Search, budget: int) -> None:
        self._search, self._budget = search, budget

    def translate(self, task: Task, beams: Sequence[int]) -> list[list[Hypothesis]]:
        # Longest first, so that a budget that is too large shows at once.
        waiting = sorted(range(len(task.inputs)), key=lambda row: -len(task.inputs[row]))
        found: dict[int, list[Hypothesis]] = {}
        while waiting:
            each = max(beams) * len(task.inputs[waiting[0]])
            rows = waiting[: max(1, self._budget // each)]
            try:
                batch = self._search(replace(task, inputs=[task.inputs[row] for row in rows]), beams)
            except (RuntimeError, MemoryError) as error:
                if isinstance(error, RuntimeError) and not _OUT_OF_MEMORY.search(str(error)):
                    raise
                if len(rows) == 1:
                    raise UserError(
                        f"Out of memory on a single sentence at beam {max(beams)}. "
                        "Use a larger device, or give the system precision: bf16 or int8."
                    ) from error
                self._budget = len(rows) // 2 * each
                log.warning("Out of memory. Continuing with batches of %d tokens.", self._budget)
                continue
            found.update(zip(rows, batch, strict=True))
            del waiting[: len(rows)]
        return [found[row] for row in range(len(task.inputs))]
