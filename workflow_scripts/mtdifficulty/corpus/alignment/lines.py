"""Aligning two files with one sentence per line, where blank lines end paragraphs or documents."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from mtdifficulty import UserError
from mtdifficulty.corpus.alignment import aligner_named
from mtdifficulty.corpus.alignment.documents import Links, check_size

Link = tuple[list[int], list[int]]


def align_lines(
    source: list[str], target: list[str], aligner: str, only_sure: bool = False, documents: bool = False
) -> Iterator[Link]:
    """Links between line numbers. Unless `only_sure`, every line is in exactly one link."""
    blocks = [[list(run) for filled, run in groupby(lines, bool) if filled] for lines in (source, target)]
    if documents and len(blocks[0]) != len(blocks[1]):
        raise UserError(f"The first file has {len(blocks[0])} documents, and the second {len(blocks[1])}.")
    if not documents and min(map(len, blocks)) == 1:  # breaks on one side alone say nothing
        blocks = [[list(filter(None, lines))] for lines in (source, target)]
    sources, targets = ([[block] for block in side] if documents else [side] for side in blocks)
    for side, name in ((sources, "first"), (targets, "second")):
        place = f"A document of the {name} file" if documents else f"The {name} file"
        for document in side:
            check_size(document, place, "Divide both files at the same places, as --documents allows.")
    links = next(aligner_named(aligner)(sources, [targets]))
    if only_sure:
        links = Links(*(column[links.sure] for column in links))
    spans = zip(
        *_line_spans(source, links.source, links.source_size),
        *_line_spans(target, links.target, links.target_size),
        strict=True,
    )
    i = j = 0
    for start, end, other_start, other_end in spans:
        if not only_sure and (start > i or other_start > j):
            yield from _unlinked(range(i, start), range(j, other_start))
        yield [*range(start, end)], [*range(other_start, other_end)]
        i, j = end or i, other_end or j
    if not only_sure:
        yield from _unlinked(range(i, len(source)), range(j, len(target)))


def _line_spans(lines: list[str], first: np.ndarray, size: np.ndarray) -> list[list[int]]:
    """Where each link's lines start and end, with any blank ones between; 0 and 0 where it has none."""
    filled = np.append(np.flatnonzero(list(map(bool, lines))), 0)
    return (np.stack([filled[first], filled[first + size - 1] + 1]) * (size > 0)).tolist()


def _unlinked(source: range, target: range) -> list[Link]:
    return [*(([n], []) for n in source), *(([], [n]) for n in target)]
