"""The paper's recipe on a model of 2 + 2 layers, 128 wide, with 2,000 subwords."""

from direction import SMALL
from timing import Timing
from training import compare


def run(threads: int) -> Timing:
    return compare(SMALL, vocabulary=2000, updates=24, threads=threads)
