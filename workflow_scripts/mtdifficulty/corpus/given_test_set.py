"""Translations that were made of a ready-made test set, before the study left some of its rows out."""

import json
from pathlib import Path

from mtdifficulty.files import read_lines, read_text, read_translation

LEFT_OUT = "test_rows_left_out"  # in provenance.json, counting from 1


def read_given_translation(path: Path, reference: Path) -> list[str]:
    """A line per line of `reference`, a test file of the corpus, whichever of the two sets `path` has."""
    provenance = reference.with_name("provenance.json")
    left_out = set(json.loads(read_text(provenance)).get(LEFT_OUT, [])) if provenance.exists() else set()
    lines, kept = read_lines(path), len(read_lines(reference))
    whole = kept + len(left_out)
    # Blank lines past the kept rows only pad a file, as they may any.
    if len(lines) >= whole and any(lines[kept:whole]) and not any(lines[whole:]):
        return [line for row, line in enumerate(lines[:whole], 1) if row not in left_out]
    return read_translation(path, reference)
