"""The paper's recipe and model, with as many of its 8,000 subwords as the text can fill."""

from timing import Timing
from training import compare


def run(threads: int) -> Timing:
    return compare({}, vocabulary=8000, updates=3, threads=threads)
