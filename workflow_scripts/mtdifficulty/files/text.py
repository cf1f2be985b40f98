"""Reading text as people save it, within limits on the length of a line."""

import math
import re
import unicodedata
from pathlib import Path
from typing import IO

from xopen import xopen

from mtdifficulty import UserError

LONGEST_LINE = 100_000  # characters, in a file of one sentence per line
_LONGEST_ROW = 1_000_000  # bytes, in any file; a table's row holds every language
# What other programs take for the end of a line. Inside a sentence each is a space.
_OTHER_BREAKS = "\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"
_LINE_BREAKS = re.compile(f"[\n{_OTHER_BREAKS}]")


def clean_sentence(text: str) -> str:
    """The one form in which a sentence is stored and scored: NFC, on one line, with no outer space."""
    return unicodedata.normalize("NFC", _LINE_BREAKS.sub(" ", text.replace("\ufeff", ""))).strip()


def _read_bounded(stream: IO[bytes], path: Path, most_bytes: float) -> bytearray:
    """Stops at the first over-long line, which a small compressed file can make larger than memory."""
    data, line_start = bytearray(), 0
    while block := stream.read(_LONGEST_ROW):
        data += block
        if len(data) > most_bytes:
            raise UserError(f"{path} is larger than {most_bytes:,} bytes, the limit for such a file.")
        limit = line_start + _LONGEST_ROW + 1
        if len(data) >= limit and all(data.find(end, line_start, limit) < 0 for end in b"\n\r"):
            raise _too_long(path, data.count(b"\n", 0, line_start) + 1, f"{_LONGEST_ROW:,} bytes")
        line_start = max(line_start - 1, *(data.rfind(end, line_start) for end in b"\n\r")) + 1
    return data


def _too_long(path: Path, line: int, limit: str) -> UserError:
    return UserError(f"{path}, line {line}: longer than {limit}. Split that line, or take it out.")


def read_text(path: Path, most_bytes: float = math.inf) -> str:
    """A UTF-8 file, plain or compressed, without its byte-order mark and with its line ends untouched."""
    try:
        with xopen(path, "rb", threads=0) as stream:
            data = _read_bounded(stream, path, most_bytes)
    except UserError:
        raise
    except Exception as error:  # each decompressor has an error class of its own
        raise UserError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}") from error
    try:
        text = data.decode("utf-8")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UserError(f"{path}, line {line}: not valid UTF-8. Save the file as UTF-8.") from error
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise UserError(f"{path}, line {line}: a NUL byte, as in UTF-16. Save the file as UTF-8 text.")
    return text.removeprefix("\ufeff")


def _raw_lines(path: Path) -> list[str]:
    text = read_text(path)
    if "\n" not in text and "\r" in text.strip():
        raise UserError(f"{path}: its lines end in CR alone. Save it with LF or CRLF line ends.")
    if not text:
        return []
    for mark in _OTHER_BREAKS:  # as clean_sentence, but on the whole text, which is many times faster
        text = text.replace(mark, " ")
    lines = text.removesuffix("\n").replace("\ufeff", "").split("\n")
    if max(map(len, lines)) > LONGEST_LINE:
        number = next(number for number, line in enumerate(lines, 1) if len(line) > LONGEST_LINE)
        raise _too_long(path, number, f"{LONGEST_LINE:,} characters")
    return lines


def read_lines(path: Path) -> list[str]:
    """A file of one sentence per line. Only a line feed ends a line."""
    return [unicodedata.normalize("NFC", line).strip() for line in _raw_lines(path)]


def read_translation(path: Path, reference: Path) -> list[str]:
    """The lines of a file that must have as many as its reference, but for blank ones at its end."""
    lines, expected = read_lines(path), len(_raw_lines(reference))
    if len(lines) < expected or any(lines[expected:]):
        raise UserError(f"{path} has {len(lines)} lines, but {reference} has {expected}.")
    return lines[:expected]
