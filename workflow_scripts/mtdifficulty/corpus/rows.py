"""A multi-parallel corpus as every reader returns it, and the record of the rows that are dropped."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from mtdifficulty.corpus.placeholders import placeholder_rows

SPLITS = ("train", "valid", "test")
SPLIT_NAMES = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["valid", "validation", "val", "dev"], "valid"),
    **dict.fromkeys(["test", "devtest"], "test"),
}
COPY_CHARACTERS = 15  # a shorter sentence may well be the same in two languages
EMPTY = 0  # the key of an empty sentence, and of a placeholder


def describe_rows(ids: Sequence[str], **columns: object) -> pd.DataFrame:
    """What is known of each row besides its text. An empty string means unknown.

    `id` never depends on which languages are read: the choice of held-out rows rests on it.
    `place` tells the user where to look, `split` is a ready-made one, and only rows that `may_hold_out`
    are drawn for valid and test.
    """
    defaults = {"place": ids, "original_language": "", "document": "", "split": "", "may_hold_out": True}
    return pd.DataFrame({"id": pd.Series(ids, dtype=str), **defaults, **columns})


@dataclass
class Steps:
    """The rows left after each step of preparation, and why the rest were dropped."""

    records: list[tuple[str, int, int, str]] = field(default_factory=list)

    def start(self, step: str, rows: int, reason: str = "") -> None:
        self._add(step, rows, 0, reason)

    def lose(self, step: str, lost: int, reason: str, detail: str = "") -> None:
        self._add(step, self.records[-1][1] - lost, lost, f"{reason}: {detail}" if detail else reason)

    def _add(self, step: str, rows: int, lost: int, reason: str) -> None:
        self.records.append((step, int(rows), int(lost), reason))

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.records, columns=["step", "rows", "lost", "reason"])

    def __str__(self) -> str:
        return "\n".join(
            f"{step}: {rows:,}" + (f", {lost:,} lost: {reason}" if lost else "")
            for step, rows, lost, reason in self.records
        )


@dataclass
class ParallelText:
    languages: list[str]
    # A function, so that a large corpus is in memory one language at a time.
    sentences: Callable[[str], list[str]]
    rows: pd.DataFrame
    steps: Steps = field(default_factory=Steps)
    credit: str | None = None
    notes: list[str] = field(default_factory=list)  # how the source was understood
    by_position: bool = True  # whether the source pairs sentences by line number, so that blocks can shift

    def __post_init__(self) -> None:
        if not self.steps.records:
            self.steps.start("read", len(self.rows), "rows in the source")

    @property
    def keys(self) -> pd.DataFrame:
        """Rows by languages: equal where two sentences are the same but for case and spacing."""
        return self._measured[0]

    @property
    def lengths(self) -> pd.DataFrame:
        """Rows by languages, in characters."""
        return self._measured[1]

    @property
    def placeholders(self) -> pd.DataFrame:
        """Rows by languages: where a mark stands for missing text. Keys and lengths count it as empty."""
        return self._measured[2]

    @cached_property
    def _measured(self) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
        keys, lengths, marked = {}, {}, {}
        for language in self.languages:
            sentences = self.sentences(language)
            keys[language] = np.fromiter(map(_key, sentences), np.int64, len(sentences))
            lengths[language] = np.fromiter(map(len, sentences), np.int32, len(sentences))
            marked[language] = np.zeros(len(sentences), bool)
            rows = placeholder_rows(sentences)
            keys[language][rows], lengths[language][rows], marked[language][rows] = EMPTY, 0, True
        return pd.DataFrame(keys), pd.DataFrame(lengths), pd.DataFrame(marked)


def _key(sentence: str) -> int:
    """Only ever compared for equality, so it may differ from one process to the next."""
    letters = "".join(sentence.casefold().split())
    return hash(letters) if letters else EMPTY


def by_language(flags: pd.DataFrame) -> str:
    """How many rows each language flags, as in "fi 12 (9 in fi alone), sv 3"."""
    alone = flags[flags.sum(axis=1) == 1].sum()
    return ", ".join(
        f"{language} {count:,}"
        + (f" ({alone[str(language)]:,} in {language} alone)" if alone[str(language)] else "")
        for language, count in flags.sum().items()
        if count
    )
