"""hunalign (Varga et al., 2005) from PATH, with an empty dictionary: the aligner of Ploeger et al."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np
import regex

from mtdifficulty import UserError
from mtdifficulty.corpus.alignment.documents import Document, Links

Pair = tuple[list[str], list[str]]  # a document's `input_lines` in both languages

_BREAK = "<p>"
_TOKEN = regex.compile(r"\w+|\S")
_SURE = 0.0  # the minimum confidence; hunalign's is negative where the lengths disagree


def program() -> Path:
    if not (found := shutil.which("hunalign")):
        raise UserError("hunalign is not on PATH. Install it, or choose the aligner 'builtin'.")
    return Path(found).absolute()


def align(sources: Sequence[Document], translations: Iterable[Sequence[Document]]) -> Iterator[Links]:
    """As `builtin.align`. hunalign skips a document whose sizes differ much, which then has no links."""
    source_lines = list(map(input_lines, sources))
    for documents in translations:
        pairs = list(zip(source_lines, map(input_lines, documents), strict=True))
        with tempfile.TemporaryDirectory() as folder:
            command = write_batch(Path(folder), pairs)
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
            if done.returncode:
                raise UserError(
                    f"hunalign failed with status {done.returncode}: {done.stderr[-500:].strip()}"
                )
            yield read_links(Path(folder), pairs)


def input_lines(document: Document) -> list[str]:
    paragraphs = ([_BREAK, *(" ".join(_TOKEN.findall(s.lower())) for s in p)] for p in document)
    return [line for paragraph in paragraphs for line in paragraph][1:]


def write_batch(folder: Path, pairs: Sequence[Pair]) -> list[str]:
    """Returns the command that, run in `folder`, aligns every pair."""
    for number, pair in enumerate(pairs):
        for ending, lines in zip("ab", pair, strict=True):
            (folder / f"{number}.{ending}").write_text("".join(f"{x}\n" for x in lines), "utf-8")
    (folder / "dictionary").touch()
    jobs = (f"{n}.a\t{n}.b\t{n}.ladder\n" for n, pair in enumerate(pairs) if all(pair))
    (folder / "batch").write_text("".join(jobs))
    return [str(program()), "-utf", "-batch", "dictionary", "batch"]


def read_links(folder: Path, pairs: Sequence[Pair]) -> Links:
    """From the ladders that the batch left."""
    links, i0, j0 = [], 0, 0
    for number, pair in enumerate(pairs):
        ladder = folder / f"{number}.ladder"
        rungs = map(str.split, ladder.read_text().splitlines() if ladder.exists() else [])
        # From hunalign's line numbers, which count paragraph marks, to sentence numbers.
        i, j = (
            list(accumulate((line != _BREAK for line in lines), initial=first))
            for lines, first in zip(pair, (i0, j0), strict=True)
        )
        steps = [(i[int(a)], j[int(b)], float(confidence)) for a, b, confidence in rungs]
        for (a, b, confidence), (next_a, next_b, _) in pairwise(steps):
            if (next_a, next_b) != (a, b):
                links.append((a, b, next_a - a, next_b - b, confidence >= _SURE))
        i0, j0 = i[-1], j[-1]
    table = np.array(links, np.int64).reshape(-1, 5)
    return Links(table[:, 0], table[:, 1], table[:, 2], table[:, 3], table[:, 4] > 0)
