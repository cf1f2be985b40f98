"""Which script a text is written in, as a code of ISO 15924. Light enough for the Snakefile to import."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import langcodes
from fontTools import unicodedata

from mtdifficulty.files import read_lines
from mtdifficulty.languages import lookup

_SHARED = {"Zyyy", "Zinh", "Zzzz"}  # digits, punctuation and accents
_LEAST_LETTERS = 5  # a shorter line may be a name or an abbreviation
_MOST_LATIN = 0.8  # text in any script quotes names in Latin letters
_MOST_LINES = 0.8  # the share of lines that makes a script the text's own
_SAMPLE = 100  # lines of a file
# The scripts that are found in a text whose code names a style or a mixture.
_FOUND_AS = {
    "Aran": {"Arab"},
    "Cyrs": {"Cyrl"},
    "Latf": {"Latn"},
    "Latg": {"Latn"},
    "Hani": {"Hans", "Hant"},
    **{kana: {"Jpan"} for kana in ("Hira", "Kana", "Hrkt")},
}


@cache
def _character_script(character: str) -> str:
    """Unicode has one script for Chinese, but each of its two forms had a character set of its own."""
    script = unicodedata.script(character)
    if script == "Hani":
        simplified, traditional = (bool(character.encode(name, "ignore")) for name in ("gb2312", "big5"))
        if simplified != traditional:
            return "Hans" if simplified else "Hant"
    return str(script)


def line_script(line: str) -> str | None:
    """None if the line is too short or too mixed to tell."""
    counts = Counter(map(_character_script, line))
    for script in _SHARED:
        del counts[script]
    if (letters := counts.total()) < _LEAST_LETTERS:
        return None
    if counts["Latn"] > _MOST_LATIN * letters:
        return "Latn" if counts.keys().isdisjoint({"Hani", "Hans", "Hant", "Hira", "Kana", "Hang"}) else None
    del counts["Latn"]
    if counts["Hira"] or counts["Kana"]:
        return "Jpan"
    if counts["Hang"]:
        return "Kore"
    if counts["Hans"] != counts["Hant"]:
        return "Hans" if counts["Hans"] > counts["Hant"] else "Hant"
    script = counts.most_common(1)[0][0]
    return None if script in ("Hani", "Hans", "Hant") else script


def is_foreign(script: str | None, code: str) -> bool:
    """Whether the script differs from the one that the language's code stands for."""
    usual = lookup(code).usual_script or ""
    return script is not None and script not in _FOUND_AS.get(usual, {usual})


def main_script(scripts: Sequence[str | None]) -> str | None:
    """From each line's script. None where they are mixed, or none tells."""
    counts = Counter(filter(None, scripts))
    return next((script for script, lines in counts.items() if lines >= _MOST_LINES * counts.total()), None)


def script_name(script: str) -> str:
    chinese = {"Hans": "Simplified Chinese", "Hant": "Traditional Chinese"}
    return chinese.get(script) or langcodes.Language.make(script=script).script_name()


def unusual_script(code: str, text: Path) -> str | None:
    """The script of a file of sentences, where that is not the one that its language's code stands for."""
    status = text.stat()
    script = _file_script(text, status.st_size, status.st_ctime_ns)
    return script if is_foreign(script, code) else None


@cache
def _file_script(text: Path, *state: int) -> str | None:
    """Cached until the file's `state` changes, since planning asks once per decoding job."""
    lines = read_lines(text)
    return main_script([line_script(line) for line in lines[:: len(lines) // _SAMPLE + 1]])
