"""Can a scoring model read the target? Unknown tokens all match each other, so its score would be high."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Any

from mtdifficulty.metrics.measurement import Measurement

# Shares of the references' characters.
_MEANINGLESS = 0.2
_WORTH_A_NOTE = 0.05


def unread_share(tokenizer: Any, references: Sequence[str]) -> float:
    """The share of characters that the tokenizer loses. One unknown token may stand for a whole clause."""
    ids = tokenizer(list(references), add_special_tokens=False, verbose=False)["input_ids"]
    read = tokenizer.batch_decode(ids, skip_special_tokens=True)
    written, kept = ([len("".join(line.split())) for line in side] for side in (references, read))
    lost = sum(max(before - after, 0) for before, after in zip(written, kept, strict=True))
    return lost / max(sum(written), 1)


def where_readable(
    tokenizer: Any,
    references: Sequence[str],
    names: Collection[str],
    measure: Callable[[], dict[str, Measurement]],
) -> dict[str, Measurement]:
    """What `measure` gives for the outputs with these names, or else no values and the reason."""
    unread = unread_share(tokenizer, references)
    note = f"the scoring model cannot read {unread:.0%} of the references' characters"
    if unread > _MEANINGLESS:
        return dict.fromkeys(names, Measurement(math.nan, note=note))
    if unread <= _WORTH_A_NOTE:
        return measure()
    return {
        name: replace(found, note="; ".join(filter(None, [found.note, f"{note}, so the score is too high"])))
        for name, found in measure().items()
    }
