"""A model of the demo's size in small batches, where fixed costs weigh most. Adam, as fairseq lacks Muon."""

import direction
import end_to_end
from timing import Timing

MODEL = direction.QUICK_MODEL | {"encoder_layers": 1, "decoder_layers": 1, "feed_forward": 128, "dropout": 0}


def run(threads: int) -> Timing:
    return end_to_end.compare(direction.recipe(MODEL, direction.QUICK_TRAINING), 1000, threads)
