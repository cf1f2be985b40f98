"""The small model, in batches of the paper's size."""

import direction
import end_to_end
from timing import Timing


def run(threads: int) -> Timing:
    training = direction.QUICK_TRAINING | {"batch_tokens": 4000, "max_epochs": 4}
    return end_to_end.compare(direction.recipe(direction.QUICK_MODEL, training), 2000, threads)
