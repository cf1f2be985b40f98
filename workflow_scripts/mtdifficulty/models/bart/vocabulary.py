"""One vocabulary for a pair: BART's subwords, and those of the other language that BART lacks."""

import json
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from tokenizers import Tokenizer, pre_tokenizers

from mtdifficulty import UserError
from mtdifficulty.files import read_text, write_json
from mtdifficulty.models.bart.pretokenizers import BOUNDARY
from mtdifficulty.models.subwords import EOS, SPECIALS, UNK, Codec, Vocabulary

TOKENIZER, SUBWORDS, JOINT = "tokenizer.json", "subwords.model", "vocabulary.json"
_SPACE = "▁"
_SEGMENTERS_SPACE = re.compile(r"(?<![!-~]) | (?![!-~])")


def read_tokenizer(folder: Path) -> tuple[Tokenizer, list[int]]:
    """A pretrained model's tokenizer, and its ids for BOS, PAD, EOS and UNK."""
    from mtdifficulty.models.hub.loading import load_tokenizer  # training does without transformers

    loaded = load_tokenizer(folder)
    if (tokenizer := getattr(loaded, "backend_tokenizer", None)) is None:
        raise UserError(f"The tokenizer in {folder} has no form for the tokenizers library (tokenizer.json).")
    specials = [loaded.bos_token_id, loaded.pad_token_id, loaded.eos_token_id, loaded.unk_token_id]
    if len(set(specials) - {None}) < SPECIALS:
        raise UserError(f"The tokenizer in {folder} lacks one of BART's <s>, <pad>, </s> and <unk>.")
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer, specials


@dataclass(frozen=True)
class JointVocabulary:
    language: str  # the pre-training language
    segmented: bool  # BART expects that language with spaces between words, which it normally lacks
    subwords: list[str]  # as BART's tokenizer spells them; empty for special tokens
    rows: list[int]  # the row in the pretrained embeddings of each of BART's subwords, which come first
    pieces: list[int | None]  # the joint id of each SentencePiece subword; None for the boundary mark

    @classmethod
    def join(
        cls,
        tokenizer: Tokenizer,
        specials: list[int],
        embeddings: int,
        pieces: Sequence[str],
        language: str,
        segmented: bool,
    ) -> Self:
        """A piece shares a subword of BART's where both stand for the same text, leading space included."""
        theirs = {row: token for token, row in tokenizer.get_vocab().items() if row < embeddings}
        rows = [*specials, *sorted(theirs.keys() - set(specials))]
        special = {row for row, token in tokenizer.get_added_tokens_decoder().items() if token.special}
        subwords = ["" if row in special or row in specials else theirs[row] for row in rows]
        spelled = _spell(tokenizer, [*pieces[SPECIALS:], f"{_SPACE}⁇{_SPACE}"])
        numbers = {subword: number for number, subword in enumerate(subwords)}
        subwords[UNK] = spelled.pop()  # as SentencePiece shows it
        found: list[int | None] = list(range(SPECIALS))
        for piece, subword in zip(pieces[SPECIALS:], spelled, strict=True):
            if piece != BOUNDARY and subword not in numbers:
                numbers[subword] = len(subwords)
                subwords.append(subword)
            found.append(None if piece == BOUNDARY else numbers[subword])
        return cls(language, segmented, subwords, rows, found)

    @property
    def new(self) -> int:
        return len(self.subwords) - len(self.rows)

    @property
    def shared(self) -> int:
        return sum(number is not None and SPECIALS <= number < len(self.rows) for number in self.pieces)

    def write(self, folder: Path) -> None:
        write_json(folder / JOINT, asdict(self))

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls(**json.loads(read_text(folder / JOINT)))

    def codec(self, folder: Path, language: str) -> Codec:
        return (_BartCodec if language == self.language else _OtherCodec)(self, folder)


def _spell(tokenizer: Tokenizer, pieces: Sequence[str]) -> list[str]:
    """English BART writes a subword as bytes, " é" as "ĠÃ©". mBART's spelling is SentencePiece's own."""
    if "ByteLevel" in repr(tokenizer.decoder):
        as_bytes = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False).pre_tokenize_str
        return [as_bytes(piece.replace(_SPACE, " "))[0][0] for piece in pieces]
    if _SPACE in repr(tokenizer.decoder):
        return list(pieces)
    raise UserError("The pretrained model's tokenizer is neither byte-level BPE nor SentencePiece.")


class _JointCodec:
    """Either language may come out with subwords of the other, so both are decoded alike."""

    def __init__(self, joint: JointVocabulary, folder: Path) -> None:
        self._joint, self._tokenizer = joint, Tokenizer.from_file(str(folder / TOKENIZER))

    def __len__(self) -> int:
        return len(self._joint.subwords)

    def decode(self, sentences: Sequence[Sequence[int]]) -> list[str]:
        spelled = ([self._joint.subwords[number] for number in sentence] for sentence in sentences)
        return [" ".join(self._tokenizer.decoder.decode(subwords).split()) for subwords in spelled]


class _BartCodec(_JointCodec):
    def __init__(self, joint: JointVocabulary, folder: Path) -> None:
        super().__init__(joint, folder)
        self._tokenizer.encode_special_tokens = True  # a "</s>" in a sentence is text
        self._numbers = {row: number for number, row in enumerate(joint.rows) if joint.subwords[number]}

    def encode(self, sentences: Sequence[str]) -> list[list[int]]:
        spaced = (" ".join(sentence.replace(BOUNDARY, " ").split()) for sentence in sentences)
        encoded = (self._tokenizer.encode(sentence, add_special_tokens=False).ids for sentence in spaced)
        return [[*(self._numbers.get(row, UNK) for row in rows), EOS] for rows in encoded]

    def decode(self, sentences: Sequence[Sequence[int]]) -> list[str]:
        """Of a segmented language's spaces, only those between ASCII characters stay."""
        decoded = super().decode(sentences)
        return [_SEGMENTERS_SPACE.sub("", text) for text in decoded] if self._joint.segmented else decoded


class _OtherCodec(_JointCodec):
    def __init__(self, joint: JointVocabulary, folder: Path) -> None:
        super().__init__(joint, folder)
        self._own = Vocabulary(folder / SUBWORDS)

    def encode(self, sentences: Sequence[str]) -> list[list[int]]:
        pieces = self._joint.pieces
        return [[n for own in ids if (n := pieces[own]) is not None] for ids in self._own.encode(sentences)]
