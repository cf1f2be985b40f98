"""Lexical similarity: how many subwords two languages share in the test set."""

import math
from collections.abc import Iterator, Sequence, Set

from sentencepiece import SentencePieceProcessor

from mtdifficulty.predictors.evidence import Evidence
from mtdifficulty.predictors.similarity import Similarity


def subword_overlap(source: Set[str], target: Set[str]) -> float:
    """Shared subword types over the sum of both languages' types, so at most 0.5 (Ploeger et al., 2025)."""
    return len(source & target) / (len(source) + len(target))


def subword_types(model: bytes, sentences: Sequence[str]) -> set[str]:
    """As text, so that characters which the two models do not know are not taken for the same subword."""
    pieces = SentencePieceProcessor(model_proto=model).encode(list(sentences), out_type=str, num_threads=1)
    return {piece for sentence in pieces for piece in sentence}


def similarities(evidence: Evidence) -> Iterator[Similarity]:
    codes, note = evidence.languages, ""
    types = {
        code: subword_types(evidence.subword_model(code), evidence.sentences("test", code)) for code in codes
    }
    if evidence.subwords and not evidence.sentences("train", codes[0]):
        note = "with no training text, the subwords come from the test set"
    for source, target in evidence.directions:
        if types[source] and types[target]:
            overlap = subword_overlap(types[source], types[target])
            yield Similarity(source, target, "subword_overlap", overlap, 1, note=note)
        else:
            yield Similarity(source, target, "subword_overlap", math.nan, 0, note="a test file has no text")
