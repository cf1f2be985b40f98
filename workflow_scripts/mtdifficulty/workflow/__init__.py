"""What the Snakefile is built from: the typed plan, and the records, lock and patches of a run."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from mtdifficulty import UserError


@contextmanager
def plain_errors() -> Iterator[None]:
    """Around what Snakemake calls. It would wrap any other exception in a traceback."""
    try:
        yield
    except UserError as error:
        sys.exit(f"Error: {error}")
