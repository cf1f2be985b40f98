"""The paper's model. Training it would take days, so it has random weights, and outputs of 32 subwords."""

import direction
import torch
from decoding import compare
from timing import Timing

from mtdifficulty.models.engine.beam_search import LengthLimit
from mtdifficulty.models.engine.transformer import Transformer


def run(threads: int) -> Timing:
    torch.manual_seed(1)
    model = Transformer(direction.recipe({}, {}).model, 8000, 8000)
    return compare(model, direction.encoded(8000).test.sources[:128], LengthLimit(ratio=0, extra=32), threads)
