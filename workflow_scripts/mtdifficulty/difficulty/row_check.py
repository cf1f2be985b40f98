"""Do imported translations belong to the test set's rows? An equal count of lines does not show it."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mtdifficulty import UserError
from mtdifficulty.difficulty.reordering import misplaced_lines

_LEAST_ROWS = 30
# In standard errors. Both lean towards letting a file through, since a refusal stops the study.
_RELATED, _SHIFTED = 3, 6
_MARKS = {
    "▁": "SentencePiece's marks (▁). Decode the subwords first",
    "@@ ": "BPE's marks (@@). Join the subwords first",
    r" ##\w": "WordPiece's marks (##). Decode the subwords first",
    r"\wĠ| Ġ[a-z]+ Ġ[a-z]": "byte-level BPE's marks (Ġ). Decode the subwords first",
    r"\t| \|\|\| ": "tabs or |||, as a table's rows do. Keep only the column of translations",
    r"</s>|<s>|<(pad|bos|eos|\w+_of_turn|extra_id_\d+)>|<[|｜][^<>]+[|｜]>|\[(CLS|SEP|PAD|/?INST)\]": (
        "a model's special tokens, such as <pad> or </s>. Decode with skip_special_tokens=True"
    ),
    r"^([a-z]{3}_[A-Z][a-z]{3}|[a-z]{2}_[A-Z]{2}|__[a-z]{2,3}\w*__|>>\w+<<|<2\w+>)": (
        "a language tag at their start. Take it off"
    ),
    r"""^(\[\s*)?\{\s*["']|^\[\s*["'].*["']\s*\]$|\\u[0-9a-fA-F]{4}""": (
        "JSON. Keep only the text of each translation"
    ),
    r"^b['\"].*['\"]$": "Python's bytes. Decode them first",
    r"&(apos|quot);|@-@": "the Moses tokenizer's marks (&apos;, @-@). Detokenize first",
    r"^<seg\b": "XML tags. Keep only the text of each segment",
}


class RowCheck(NamedTuple):
    misplaced: dict[Path, int]  # files that are out of order, and how many of their lines show it
    unrelated: list[Path]  # other files that are no more like their references than like other rows'


def require_plain_text(path: Path, lines: Sequence[str], references: Sequence[str]) -> None:
    """A toolkit's raw output has the right rows, and would only score lower than it should."""
    for mark, what in _MARKS.items():
        ours, theirs = (sum(map(bool, map(re.compile(mark).search, side))) for side in (lines, references))
        if ours - theirs > len(lines) / 4:
            raise UserError(f"{path}: unlike their references, {ours} of {len(lines)} lines hold {what}.")


def check_rows(files: Mapping[Path, tuple[Sequence[str], Sequence[str]]]) -> RowCheck:
    """Each file has its lines and their references. A line should be most like its own reference.

    One file with no such likeness may be out of order, or a very poor system's.
    Where none has it, the test set is another.
    """
    for path, pair in files.items():
        require_plain_text(path, *pair)
    judged = {path: _leads(*pair) for path, pair in files.items() if len(pair[0]) >= _LEAST_ROWS}
    for path, leads in judged.items():
        # After a dropped or added line all later ones are off, so the end shows it best.
        for rows in (slice(None), slice(-max(len(leads[0]) // 4, _LEAST_ROWS), None)):
            if any(_is_positive(-lead[rows], _SHIFTED) for lead in leads):
                raise UserError(
                    f"{path}: its lines are more like the references one row away than like their own. "
                    "Look for a dropped or added line."
                )
    misplaced = {path: found for path, pair in files.items() if (found := misplaced_lines(*pair))}
    if len(misplaced) == len(files):
        raise UserError(
            f"The lines in {next(iter(files)).parent} translate the test set, but in another order. "
            "Put them in the order of its rows."
        )
    unrelated = [path for path, leads in judged.items() if not _is_positive(leads.mean(0), _RELATED)]
    if unrelated and len(unrelated) == len(judged):
        raise UserError(
            f"The lines in {unrelated[0].parent} are no more like their own references than like others. "
            "They seem to translate another test set: a change of corpus, languages or preparation.seed "
            "draws a new one."
        )
    return RowCheck(misplaced, [path for path in unrelated if path not in misplaced])


def _leads(lines: Sequence[str], references: Sequence[str]) -> np.ndarray:
    """[2, rows]: each line's likeness to its own reference, less that to the one above and the one below."""
    ours, theirs = ([_letter_pairs(line) for line in side] for side in (lines, references))
    above, own, below = (
        np.array([_jaccard(pairs, theirs[(row + shift) % len(theirs)]) for row, pairs in enumerate(ours)])
        for shift in (-1, 0, 1)
    )
    return np.stack([own - above, own - below])


def _letter_pairs(line: str) -> set[str]:
    return {line[place : place + 2].casefold() for place in range(len(line) - 1)}


def _jaccard(one: set[str], other: set[str]) -> float:
    return len(one & other) / max(len(one | other), 1)


def _is_positive(values: np.ndarray, errors: float) -> bool:
    return bool(values.mean() > errors * values.std(ddof=1) / np.sqrt(len(values)))
