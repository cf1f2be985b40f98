"""What an aligner takes and returns."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtdifficulty import UserError

Document = Sequence[Sequence[str]]  # paragraphs of sentences
LONGEST_DOCUMENT = 50_000  # sentences; a long novel has fewer


class Links(NamedTuple):
    """One entry per link, in order. Sentences are numbered through all documents, from 0."""

    source: np.ndarray  # the first sentence
    target: np.ndarray
    source_size: np.ndarray
    target_size: np.ndarray
    sure: np.ndarray

    @property
    def one_to_one(self) -> np.ndarray:
        return (self.source_size == 1) & (self.target_size == 1)


def sentences_of(documents: Sequence[Document]) -> list[str]:
    return [sentence for document in documents for paragraph in document for sentence in paragraph]


def check_size(document: Document, place: str, advice: str) -> None:
    if (sentences := sum(map(len, document))) > LONGEST_DOCUMENT:
        raise UserError(
            f"{place} has {sentences:,} sentences, and at most {LONGEST_DOCUMENT:,} are aligned as one. "
            + advice
        )
