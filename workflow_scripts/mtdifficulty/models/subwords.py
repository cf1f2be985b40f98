"""A Unigram SentencePiece model per language (Kudo, 2018)."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import sentencepiece

from mtdifficulty import UserError

if TYPE_CHECKING:
    from mtdifficulty.config.systems import Subwords

# fairseq's order, so that both engines give a subword the same number.
BOS, PAD, EOS, UNK = range(4)
SPECIALS = 4
# The normaliser's name follows the subwords in a model's file. One that is cut between two subwords loads.
_AFTER_SUBWORDS = b"\n\x08identity\x12"


def _single_spaced(sentences: Sequence[str]) -> list[str]:
    return [" ".join(sentence.split()) for sentence in sentences]


def train_subwords(sentences: Sequence[str], settings: "Subwords", boundary: str | None = None) -> bytes:
    """The model's bytes. Its vocabulary shrinks to what the text can fill, or grows to hold its alphabet.

    No subword reaches across the character `boundary`, which is a subword of its own.
    """
    sentences = _single_spaced(sentences)
    alphabet = set().union(" ", *sentences)
    if len(alphabet) == 1:
        raise UserError("There is no training text to learn subwords from.")
    model = io.BytesIO()
    symbols: dict[str, Any] = {"user_defined_symbols": [boundary]} if boundary else {}
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(sentences),
        model_writer=model,
        model_type="unigram",
        vocab_size=max(settings.vocabulary, len(alphabet) + SPECIALS),
        hard_vocab_limit=False,
        character_coverage=settings.character_coverage,
        # The default, NFKC, would keep a model from ever writing "…" or "？" as the references do.
        normalization_rule_name="identity",
        max_sentence_length=1 << 16,
        bos_id=BOS,
        pad_id=PAD,
        eos_id=EOS,
        unk_id=UNK,
        num_threads=1,  # the result depends on it
        minloglevel=2,
        **symbols,
    )
    return model.getvalue()


class Codec(Protocol):
    """Between one language's text and a model's subword numbers."""

    def __len__(self) -> int: ...

    def encode(self, sentences: Sequence[str]) -> list[list[int]]: ...

    def decode(self, sentences: Sequence[Sequence[int]]) -> list[str]: ...


class Vocabulary:
    def __init__(self, path: Path) -> None:
        stored = path.read_bytes()
        damaged = UserError(f"{path} is not a SentencePiece model of this workflow, or is cut short.")
        if _AFTER_SUBWORDS not in stored:
            raise damaged
        try:
            self._model = sentencepiece.SentencePieceProcessor(model_proto=stored)
        except RuntimeError as error:
            raise damaged from error

    def __len__(self) -> int:
        return int(self._model.get_piece_size())

    @property
    def pieces(self) -> list[str]:
        return list(self._model.id_to_piece(list(range(len(self)))))

    @property
    def characters(self) -> int:
        """How many of the subwords are a single character."""
        return sum(len(piece) == 1 for piece in self.pieces)

    def encode(self, sentences: Sequence[str]) -> list[list[int]]:
        """Each sentence's subwords, then EOS."""
        return [[*ids, EOS] for ids in self._model.encode(_single_spaced(sentences), num_threads=1)]

    def decode(self, sentences: Sequence[Sequence[int]]) -> list[str]:
        return _single_spaced([self._model.decode(list(ids)) for ids in sentences])
