"""A language pair's text and vocabulary, made ready for fine-tuning, and checked before any training."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mtdifficulty import UserError
from mtdifficulty.config.finetuning import PairPreparation
from mtdifficulty.files import atomic_folder, read_lines, write_lines, write_rows
from mtdifficulty.models.bart.pretokenizers import BOUNDARY, pretokenizer
from mtdifficulty.models.bart.vocabulary import SUBWORDS, TOKENIZER, JointVocabulary, read_tokenizer
from mtdifficulty.models.bart.weights import PretrainedBart
from mtdifficulty.models.subwords import UNK, Codec, Vocabulary, train_subwords

_MOST_UNKNOWN = 0.2  # of the dev set's subwords in the pre-training language
log = logging.getLogger(__name__)


def sample_rows(rows: int, wanted: int | None, seed: int) -> list[int]:
    """In their order; all of them where there are no more than are wanted."""
    return sorted(np.random.default_rng(seed).permutation(rows)[:wanted].tolist())


def prepare_pair(corpus: Path, pretrained: Path, settings: PairPreparation, output: Path) -> None:
    """Checks the pretrained model, samples and pre-tokenises a pair's text, and joins the vocabularies."""
    bart = PretrainedBart(pretrained)
    tokenizer, specials = read_tokenizer(pretrained)
    own, other = settings.language, settings.other
    segmenters = {code: pretokenizer(settings.pretokenizers.get(code), code) for code in (own, other)}
    with atomic_folder(output) as temporary:
        for code, segment in segmenters.items():
            for split in ("valid", "test", "train"):
                lines = read_lines(corpus / f"{split}.{code}")
                if not lines:
                    raise UserError(f"Fine-tuning needs train, valid and test rows, but {split} has none.")
                rows = sample_rows(
                    len(lines), settings.train_rows if split == "train" else None, settings.seed
                )
                write_lines(temporary / f"{split}.{code}", (segment(lines[row]) for row in rows))
        text = read_lines(temporary / f"train.{other}")
        boundary = BOUNDARY if other in settings.pretokenizers else None
        (temporary / SUBWORDS).write_bytes(train_subwords(text, settings.subwords, boundary))
        tokenizer.save(str(temporary / TOKENIZER))
        pieces = Vocabulary(temporary / SUBWORDS).pieces
        segmented = own in settings.pretokenizers
        joint = JointVocabulary.join(tokenizer, specials, len(bart.embeddings), pieces, own, segmented)
        joint.write(temporary)
        bart.model(joint.rows)  # so that weights that do not fit stop the baseline too

        summary = {
            "train_rows": len(text),
            "pretrained": len(joint.rows),
            "shared": joint.shared,
            "new": joint.new,
        }
        lengths, intact = {}, {}
        for code in segmenters:
            codec = joint.codec(temporary, code)
            _held_out(codec, temporary / f"test.{code}", bart.layout.positions)
            valid = _held_out(codec, temporary / f"valid.{code}", bart.layout.positions)
            if code == own:
                _require_known(valid, pretrained, own)
            lengths[code] = [len(sentence) - 1 for sentence in valid]
            intact[code] = _intact(codec, valid, read_lines(corpus / f"valid.{code}"))
        write_rows(temporary / "lengths.csv", list(lengths), zip(*lengths.values(), strict=True))
        header = [*summary, "intact", "other_intact"]
        write_rows(temporary / "summary.csv", header, [[*summary.values(), intact[own], intact[other]]])
    log.info(
        "%d subwords of %s share an embedding of BART's, and %d are new.", joint.shared, other, joint.new
    )


def _held_out(codec: Codec, path: Path, positions: int) -> list[list[int]]:
    """Such sentences are never dropped or cut, so each must fit the model."""
    sentences = codec.encode(read_lines(path))
    for line, sentence in enumerate(sentences, start=1):
        if len(sentence) > positions:
            raise UserError(
                f"Line {line} of {path.name} has {len(sentence)} subwords, and the pretrained model has "
                f"positions for {positions}. Split that row, or take it out of the corpus."
            )
    return sentences


def _require_known(sentences: Sequence[list[int]], pretrained: Path, language: str) -> None:
    subwords = [number for sentence in sentences for number in sentence[:-1]]
    if len(subwords) < len(sentences) or subwords.count(UNK) > _MOST_UNKNOWN * len(subwords):
        raise UserError(
            f"The tokenizer in {pretrained} cannot read the {language} text. "
            f"Check that {language} is the model's language."
        )


def _intact(codec: Codec, encoded: Sequence[list[int]], sentences: Sequence[str]) -> float:
    """The share of sentences that the vocabulary can write exactly, apart from spaces."""
    written = zip(codec.decode(encoded), sentences, strict=True)
    return sum("".join(ours.split()) == "".join(given.split()) for ours, given in written) / len(sentences)
