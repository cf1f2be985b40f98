"""Reading CoNLL-U, and finding the test sentences in it."""

import re
import sys
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from conllu.parser import parse_dict_value

from mtdifficulty import UserError
from mtdifficulty.files import read_lines

_UPOS = {"ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM"}
_UPOS |= {"PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X"}
_FILE_NAME = re.compile(r"[^.].*\.conllu(\.(gz|bz2|xz|zst))?", re.IGNORECASE)
_ID = re.compile(r"(?P<number>\d+)(-(?P<last>\d+)|(?P<empty>\.\d+))?")


class Token(NamedTuple):
    """A syntactic word: French `du` is two."""

    upos: str
    features: Mapping[str, str]
    relation: str
    form: str
    lemma: str
    head: int | None  # its index among the sentence's words, from 0; None for the root, or with no parse

    @property
    def universal_relation(self) -> str:
        """Without its subtype. Some parsers write ROOT."""
        return self.relation.partition(":")[0].lower()


class Sentence(NamedTuple):
    line: int  # where it starts in its file
    tokens: list[Token]
    surface: str  # the tokens as written
    text: str | None  # its `# text` comment


def conllu_files(paths: Sequence[Path]) -> list[Path]:
    """A folder stands for its CoNLL-U files. Text that counted twice would lower the type/token ratios."""
    files: dict[int, Path] = {}
    for path in paths:
        found = sorted(p for p in path.iterdir() if _FILE_NAME.fullmatch(p.name)) if path.is_dir() else [path]
        if not found:
            raise UserError(f"{path} holds no .conllu file.")
        for file in found:
            if (text := hash(tuple(read_lines(file)))) in files:
                raise UserError(f"{files[text]} and {file} hold the same sentences. Leave one of them out.")
            files[text] = file
    return list(files.values())


def read_conllu(path: Path) -> list[Sentence]:
    sentences = [sentence for block in _blocks(read_lines(path)) if (sentence := _parse(block, path)).tokens]
    if not sentences:
        raise UserError(f"{path} has no sentences.")
    return sentences


def _blocks(lines: Sequence[str]) -> Iterator[dict[int, str]]:
    """The lines between blank ones, by their numbers."""
    block: dict[int, str] = {}
    for number, line in enumerate([*lines, ""], 1):
        if line:
            block[number] = line
        elif block:
            yield block
            block = {}


def _parse(block: dict[int, str], path: Path) -> Sentence:
    tokens: list[Token] = []
    forms, text, written_to = [], None, 0
    for number, line in block.items():
        if line.startswith("#"):
            key, _, value = line[1:].partition("=")
            text = value.strip() if key.strip() == "text" else text
            continue
        cells, where = line.split("\t"), f"{path}, line {number}"
        position = _ID.fullmatch(cells[0])
        if len(cells) != 10 or not position:
            raise UserError(f"{where}: not CoNLL-U, which has a number and nine more columns between tabs.")
        if position["empty"]:
            continue
        if int(position["number"]) != len(tokens) + 1:
            raise UserError(
                f"{where}: word {cells[0]} follows word {len(tokens)}. "
                "Words count from 1, and one blank line ends a sentence."
            )
        if int(position["number"]) > written_to:
            forms.append(cells[1])
            written_to = int(position["last"] or position["number"])
        if not position["last"]:
            if cells[3] not in _UPOS:
                raise UserError(f"{where}: '{cells[3]}' is not a part of speech of Universal Dependencies 2.")
            if cells[6] != "_" and not cells[6].isdecimal():
                raise UserError(f"{where}: the head '{cells[6]}' is not the number of a word.")
            head = None if cells[6] in ("_", "0") else int(cells[6]) - 1
            form, lemma, upos, relation = (sys.intern(cells[column]) for column in (1, 2, 3, 7))
            tokens.append(Token(upos, _features(cells[5]), relation, form, lemma, head))
    if any(token.head is not None and token.head >= len(tokens) for token in tokens):
        raise UserError(f"{path}, line {min(block)}: a head in this sentence lies beyond its last word.")
    return Sentence(min(block), tokens, " ".join(forms), text)


@cache
def _features(cell: str) -> Mapping[str, str]:
    """Shared by all words that have them, like the interned strings: a treebank can have millions."""
    return {name: value or "" for name, value in (parse_dict_value(cell) or {}).items()}


def match_lines(sentences: Sequence[Sentence], lines: Sequence[str], path: Path) -> dict[int, list[Token]]:
    """The tokens of each line that has text, by its row. A line that the tagger split is joined again."""
    remaining = iter(sentences)
    rows: dict[int, list[Token]] = {}
    for row, line in enumerate(lines):
        rest = _letters(line)
        while rest:
            sentence = next(remaining, None)
            if sentence is None:
                raise UserError(f"{path} ends before line {row + 1} of the {len(lines)} test sentences does.")
            spellings = [_letters(text) for text in (sentence.surface, sentence.text) if text]
            start = next((text for text in spellings if text and rest.startswith(text)), None)
            if start is None:
                raise UserError(
                    f"{path}, line {sentence.line}: '{sentence.surface[:80]}' is not line {row + 1} of the "
                    f"test sentences, '{line[:80]}'. Tag this study's test file, with a line as a sentence."
                )
            rest = rest.removeprefix(start)
            rows.setdefault(row, []).extend(sentence.tokens)
    if extra := next(remaining, None):
        raise UserError(
            f"{path}, line {extra.line}: a sentence after the last of the {len(lines)} test lines."
        )
    return rows


def _letters(text: str) -> str:
    """The text apart from what tokenizers change: spaces, and the composition of characters."""
    return "".join(unicodedata.normalize("NFKD", text).split())
