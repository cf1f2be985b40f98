"""TMX and Moses files of language pairs, joined through the language that they all share."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from lxml import etree
from xopen import xopen

from mtdifficulty import UserError
from mtdifficulty.corpus.archives import is_archive, naming_damage, unpacked
from mtdifficulty.corpus.codes import is_language, match_languages
from mtdifficulty.corpus.lines import common_length, plain_name
from mtdifficulty.corpus.rows import ParallelText, Steps, describe_rows
from mtdifficulty.files import clean_sentence, read_lines
from mtdifficulty.files.checksums import visible_files
from mtdifficulty.languages import lookup

Unit = dict[str, str]  # one sentence, by language
_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_NATIVE_CODE = ("bpt", "ept", "it", "ph", "ut")  # TMX's elements for the markup of the original document
_MOSES = re.compile(r"(?P<pair>.+)\.(?P<code>[\w-]+?)(\.txt)?")


def read_pairs(source: Path, languages: list[str] | None) -> ParallelText:
    """A row is a distinct sentence of the shared language, which need not be among `languages`."""
    if not (files := dict(_files(source))):
        raise UserError(f"{source} has no TMX file, and no two files named like corpus.de-en.de and .en.")
    shared = _shared_language(source, files)
    # By sentence of the shared language, each language's distinct translations.
    rows: dict[str, dict[str, dict[str, None]]] = defaultdict(lambda: defaultdict(dict))
    units = [unit for units in files.values() for unit in units]
    for unit in filter(lambda unit: unit.get(shared), units):
        for code, sentence in unit.items():
            rows[unit[shared]][code].update(dict.fromkeys(filter(None, [sentence])))
    available = {code for unit in units for code in unit}
    codes = match_languages(languages or sorted(available), available, source)
    steps = Steps()
    steps.start(
        "read", len(rows), f"distinct {shared} sentences in {len(units):,} units of {len(files)} files"
    )
    for step, reason, is_lost in (
        ("in every language", "no translation in some language", lambda found: not found),
        ("unambiguous", "several different translations in one language", lambda found: len(found) > 1),
    ):
        lost = {key: [code for code in codes if is_lost(row[codes[code]])] for key, row in rows.items()}
        counts = Counter(code for own in lost.values() for code in own)
        rows = {key: row for key, row in rows.items() if not lost[key]}
        steps.lose(step, len(lost) - len(rows), reason, ", ".join(f"{c} {n:,}" for c, n in counts.items()))
    ids = [hashlib.sha256(sentence.encode()).hexdigest()[:16] for sentence in rows]
    return ParallelText(
        list(codes),
        lambda language: [next(iter(row[codes[language]])) for row in rows.values()],
        describe_rows(ids, place=[f"“{sentence[:40]}”" for sentence in rows]),
        steps,
        notes=[f"Files: {', '.join(files)}", f"Joined through {shared}", str(steps)],
        by_position=False,
    )


def _shared_language(source: Path, files: dict[str, list[Unit]]) -> str:
    """Of several, the one in most units; then English. The study plays no part, so rows keep their ids."""
    each = {name: {code for unit in units for code in unit} for name, units in files.items()}
    if not (shared := set.intersection(*each.values())):
        listing = "; ".join(f"{name}: {', '.join(sorted(codes)) or 'none'}" for name, codes in each.items())
        raise UserError(
            f"The files of {source} cannot be joined, since no language is in all of them: {listing}"
        )
    counts = Counter(code for units in files.values() for unit in units for code in unit)
    return min(shared, key=lambda code: (-counts[code], lookup(code).iso3 != "eng", code))


def _files(source: Path) -> Iterator[tuple[str, list[Unit]]]:
    """Each TMX file and each two Moses files, also in archives inside a folder, as OPUS offers them."""
    if not source.is_dir() and not is_archive(source):
        yield source.name, list(_tmx_units(source))
        return
    with unpacked(source) as folder:
        sides: dict[Path, dict[str, Path]] = defaultdict(dict)
        for path in visible_files(folder):
            name = path.relative_to(folder)
            if is_archive(path) or plain_name(path).lower().endswith(".tmx"):
                for inner, units in _files(path):
                    yield str(name / inner if is_archive(path) else name), units
            elif (found := _MOSES.fullmatch(plain_name(path))) and _names_side(found["pair"], found["code"]):
                sides[name.with_name(found["pair"])][_spelled(found["code"])] = path
        for name, paths in sides.items():
            if len(paths) < 2:
                raise UserError(f"{next(iter(paths.values()))} lacks the file of its other language.")
            lines = {path: read_lines(path) for path in paths.values()}
            common_length(lines)
            yield str(name), [dict(zip(paths, row, strict=True)) for row in zip(*lines.values(), strict=True)]


def _names_side(pair: str, code: str) -> bool:
    """OPUS adds files such as corpus.de-en.ids and .xml, whose endings are language codes too."""
    return is_language(code) and bool(re.search(rf"(^|[._-]){re.escape(code)}($|[._-])", pair))


def _spelled(code: str) -> str:
    """One spelling of EN-US, en_us and en-US."""
    return code.lower().replace("_", "-")


def _tmx_units(path: Path) -> Iterator[Unit]:
    with naming_damage(path, "TMX"), xopen(path, "rb", threads=0) as stream:
        for _, unit in etree.iterparse(stream, tag="{*}tu", resolve_entities="internal", no_network=True):
            etree.strip_elements(unit, *(f"{{*}}{tag}" for tag in _NATIVE_CODE), with_tail=False)
            sentences: Unit = {}
            for variant in unit.iterfind("{*}tuv"):
                code = _spelled(variant.get(_XML_LANG) or variant.get("lang") or "")
                if code in sentences or not is_language(code):
                    fault = "is there twice" if code in sentences else "is not a language code"
                    raise UserError(f"{path}, line {variant.sourceline}: '{code}' {fault}.")
                text = "".join(part for seg in variant.iterfind("{*}seg") for part in seg.itertext())
                # Editors indent a long segment over several lines.
                sentences[code] = clean_sentence(re.sub(r"\s*\n\s*", " ", text))
            yield sentences
            unit.clear()
