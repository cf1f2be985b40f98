"""Splitting sentences into words, and linking the words of two languages with eflomal."""

import io
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import regex

from mtdifficulty import UserError

MOST_WORDS = 1023  # eflomal's limit for a sentence
Links = list[tuple[int, int]]  # of one sentence: positions of a source word and a target word, from 0
Words = Sequence[Sequence[str]]

# Scripts written without spaces: Han, kana, and those whose words need a dictionary, such as Thai.
_UNSPACED = r"[[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Yi}\p{Line_Break=SA}]&&\w]"
_WORD = regex.compile(rf"(?V1)(?P<unspaced>{_UNSPACED}+)|[\w--{_UNSPACED}]+")


class Alignment(NamedTuple):
    """One run of eflomal. Each direction has its own source first."""

    forward: list[Links]
    reverse: list[Links]

    def first(self, rows: int) -> "Alignment":
        return Alignment(self.forward[:rows], self.reverse[:rows])


def split_words(sentences: Sequence[str]) -> list[list[str]]:
    """Runs of letters and digits, without punctuation.

    Text in an unspaced script is cut into word-like pieces by a Unigram model of these very sentences.
    """
    found = [list(_WORD.finditer(sentence)) for sentence in sentences]
    pieces = _segment([match[0] for matches in found for match in matches if match["unspaced"]])
    return [[word for match in matches for word in pieces.get(match[0], [match[0]])] for matches in found]


def _segment(runs: list[str]) -> dict[str, list[str]]:
    if not runs:
        return {}
    from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

    model, text = io.BytesIO(), "".join(runs)
    SentencePieceTrainer.train(
        sentence_iterator=iter(runs),
        model_writer=model,
        vocab_size=len(set(text)) + 3 + len(text) // 50,  # few enough pieces that each one recurs
        hard_vocab_limit=False,
        character_coverage=1.0,
        normalization_rule_name="identity",
        add_dummy_prefix=False,
        max_sentencepiece_length=8,
        max_sentence_length=1 << 30,
        num_threads=1,
        minloglevel=2,
    )
    pieces = SentencePieceProcessor(model_proto=model.getvalue()).encode(runs, out_type=str, num_threads=1)
    return dict(zip(runs, pieces, strict=True))


def can_align(source: Sequence[str], target: Sequence[str]) -> bool:
    return 0 < len(source) <= MOST_WORDS and 0 < len(target) <= MOST_WORDS


def align(source: Words, target: Words, samplers: int) -> Alignment:
    """Links for every row; none for a row that cannot be aligned. eflomal has no seed, so runs differ."""
    from eflomal import Aligner

    rows = [row for row, pair in enumerate(zip(source, target, strict=True)) if can_align(*pair)]
    alignment = Alignment([[] for _ in source], [[] for _ in source])
    if not rows:
        return alignment
    with tempfile.TemporaryDirectory() as folder:
        forward, reverse = Path(folder, "forward"), Path(folder, "reverse")
        texts = [[" ".join(words[row]) for row in rows] for words in (source, target)]
        with suppress(subprocess.CalledProcessError):  # not every version of eflomal reports a failure
            Aligner(n_samplers=samplers).align(*texts, str(forward), str(reverse))
        found = [_read_links(path, len(rows)) for path in (forward, reverse)]
    # eflomal puts the first language first in both files.
    for row, there, back in zip(rows, *found, strict=True):
        alignment.forward[row] = sorted(there)
        alignment.reverse[row] = sorted((j, i) for i, j in back)
    return alignment


def _read_links(path: Path, rows: int) -> list[Links]:
    lines = path.read_text(encoding="ascii").split("\n")[:-1] if path.exists() else []
    if len(lines) != rows:
        raise UserError(
            f"eflomal stopped after {len(lines)} of {rows} sentences. Check the memory, and the space in "
            f"{tempfile.gettempdir()}. If it was compiled on a newer processor than this machine's, install "
            "it again on the oldest that runs your jobs."
        )
    return [[(int(i), int(j)) for i, j in (link.split("-") for link in line.split())] for line in lines]


def format_links(links: Links) -> str:
    return " ".join(f"{i}-{j}" for i, j in links)
