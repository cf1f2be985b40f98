"""Lexical similarity: how many subwords two languages share in the test set."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence, Set

from sentencepiece import SentencePieceProcessor

from mtdifficulty.predictors.similarity import Similarity


def subword_overlap(source: Set[str], target: Set[str]) -> float:
    """Shared subword types over the sum of both languages' types, so at most 0.5 (Ploeger et al., 2025)."""
    return len(source & target) / (len(source) + len(target))


def subword_types(model: bytes, sentences: Sequence[str]) -> set[str]:
    """As text, so that characters which the two models do not know are not taken for the same subword."""
    pieces = SentencePieceProcessor(model_proto=model).encode(list(sentences), out_type=str, num_threads=1)
    return {piece for sentence in pieces for piece in sentence}


def similarities(types: Mapping[str, Set[str]]) -> Iterator[Similarity]:
    for source, target in itertools.permutations(types, 2):
        if types[source] and types[target]:
            yield Similarity(
                source, target, "subword_overlap", subword_overlap(types[source], types[target]), 1
            )
        else:
            yield Similarity(source, target, "subword_overlap", math.nan, 0, note="a test file has no text")
