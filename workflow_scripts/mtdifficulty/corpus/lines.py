"""A folder of line-aligned files, one per language, with or without ready-made splits."""

import re
from collections import Counter, defaultdict
from pathlib import Path

import pandas as pd

from mtdifficulty import UserError
from mtdifficulty.corpus.archives import unpacked
from mtdifficulty.corpus.codes import closest, match_languages, names_language
from mtdifficulty.corpus.rows import SPLIT_NAMES, SPLITS, ParallelText, describe_rows
from mtdifficulty.files import read_lines
from mtdifficulty.files.checksums import visible_files

_COMPRESSED = re.compile(r"\.(gz|bz2|xz|zst)$", re.IGNORECASE)
_NOT_TEXT = {"bak", "csv", "json", "jsonl", "log", "md", "old", "pdf", "py", "tsv", "xml", "yaml", "zip"}
_EBIBLE = re.compile(r"([a-z]{3})-(?![a-z]{4}\d{4}$)\1[\w-]*")
_SPLIT = re.compile(rf"(?:^|(?<=[._-]))({'|'.join(SPLIT_NAMES)})(?:$|(?=[._-]))", re.IGNORECASE)


def read_line_files(source: Path, languages: list[str] | None) -> ParallelText:
    """From a folder, or from a tar or zip archive of one."""
    with unpacked(source) as folder:
        return read_folder(folder, visible_files(folder), languages)


def read_folder(folder: Path, paths_in_it: list[Path], languages: list[str] | None) -> ParallelText:
    files, ignored = _find_files(folder, paths_in_it, languages)
    codes = match_languages(languages or sorted(files), files, folder)
    present = {split for code in codes.values() for split in files[code]}
    if "" in present and len(present) > 1:
        examples = [
            next(files[c][s][0] for c in codes.values() if s in files[c]) for s in sorted(present)[:2]
        ]
        raise UserError(
            f"{examples[1]} belongs to a split and {examples[0]} to none. Keep one kind in {folder}."
        )
    for other in files:
        if (unread := sorted(files[other].keys() - present - {""})) and closest(other, codes):
            raise UserError(
                f"{files[other][unread[0]][0]} would not be read, since its language's other files have "
                "another code. Give all of a language's files one code, or move this one away."
            )

    texts: dict[str, list[str]] = {language: [] for language in codes}
    parts, notes = [], []
    for split in sorted(present, key=("", *SPLITS).index):
        paths = {
            language: _only(files[code][split], language, split, folder) for language, code in codes.items()
        }
        lines = {path: read_lines(path) for path in paths.values()}
        numbers = range(1, common_length(lines) + 1)
        for language, path in paths.items():
            texts[language] += lines[path]
        notes.append(
            f"Files{split and f' for {split}'}: {', '.join(str(p.relative_to(folder)) for p in lines)}"
        )
        ids = [f"{split}-{number}".lstrip("-") for number in numbers]
        parts.append(describe_rows(ids, place=[f"{split} line {n}".strip() for n in numbers], split=split))
    if ignored:
        notes.append(f"Not read: {', '.join(ignored[:10])}{' and more' if ignored[10:] else ''}")
    return ParallelText(list(codes), texts.__getitem__, pd.concat(parts, ignore_index=True), notes=notes)


def plain_name(path: Path) -> str:
    """Without the ending of its compression."""
    return _COMPRESSED.sub("", path.name)


def split_in_name(path: Path) -> str:
    words = [word for part in path.parts for word in _SPLIT.findall(part)]
    return SPLIT_NAMES[words[-1].lower()] if words else ""


def parse_name(path: Path, wanted: list[str] | None = None) -> tuple[str, str] | None:
    """The language and split of `da.txt`, `train.da.gz`, `da/test.txt` or `dev/dan_Latn.dev`."""
    name = plain_name(path)
    if name.rpartition(".")[2].lower() in _NOT_TEXT:
        return None
    parts = [*path.parent.parts, name]
    words = [word.strip("_-") for part in parts for word in _SPLIT.sub("", part).split(".")]
    words = [word if word in (wanted or []) else _without_edition(word) for word in words]
    codes = [word for word in words if names_language(word, wanted)]
    return (codes[-1], split_in_name(path)) if codes else None


def _without_edition(word: str) -> str:
    """`dan` for eBible's `dan-dan1931`, but not for a code that ends in a Glottocode."""
    found = _EBIBLE.fullmatch(word)
    return found[1] if found else word


def _find_files(
    folder: Path, paths: list[Path], wanted: list[str] | None
) -> tuple[dict[str, dict[str, list[Path]]], list[str]]:
    """The files by language code and split, and the names of the others."""
    files: dict[str, dict[str, list[Path]]] = defaultdict(lambda: defaultdict(list))
    ignored = []
    for path in paths:
        relative = path.relative_to(folder)
        if parsed := parse_name(relative, wanted):
            files[parsed[0]][parsed[1]].append(path)
        else:
            ignored.append(str(relative))
    if not files:
        raise UserError(f"{folder} has no file that is named by a language code, such as da.txt or train.da.")
    return files, ignored


def _only(paths: list[Path], language: str, split: str, folder: Path) -> Path:
    if not paths:
        raise UserError(f"{folder} has no {split} file for {language}, though other languages have one.")
    if len(paths) > 1:
        raise UserError(f"Both {paths[0]} and {paths[1]} hold {f'{language} {split}'.strip()}. Keep one.")
    return paths[0]


def common_length(lines: dict[Path, list[str]]) -> int:
    """Blank lines past the last sentence of every file belong to no row."""
    length = max(map(len, lines.values()))
    while length and not any(any(sentences[length - 1 : length]) for sentences in lines.values()):
        length -= 1
    if length <= min(map(len, lines.values())):
        for sentences in lines.values():
            del sentences[length:]
        return length
    usual = Counter(map(len, lines.values())).most_common(1)[0][0]
    example = next(path for path, sentences in lines.items() if len(sentences) == usual)
    odd = [f"{path} has {len(found)} lines" for path, found in lines.items() if len(found) != usual]
    raise UserError(f"Unequal line counts: {', '.join(odd)}, but {example} has {usual}.")
