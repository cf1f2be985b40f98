"""What `mtdifficulty check` prints."""

import re
import zipfile
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path

from mtdifficulty import UserError
from mtdifficulty.corpus.archives import is_archive, naming_damage, streamed_tar
from mtdifficulty.corpus.checks import check
from mtdifficulty.corpus.costep.sessions import is_session_file, parse_turns, read_sessions
from mtdifficulty.corpus.lines import parse_name
from mtdifficulty.corpus.prepare import READERS
from mtdifficulty.corpus.records import holds_records
from mtdifficulty.corpus.rows import SPLITS
from mtdifficulty.files.checksums import visible_files

_FIRST_MEMBERS = 20
# A TMX file, or one of OPUS's archives. Two Moses files alone can be read as `lines`.
_OF_PAIRS = re.compile(r"\.tmx(\.\w+)?$|\w-\w+\.txt\.zip$", re.IGNORECASE)


def guess_format(source: Path) -> str:
    names = [
        str(path.relative_to(source.parent if source.is_file() else source)) for path in visible_files(source)
    ]
    if source.suffix.lower() == ".whl":
        return "homeassistant"
    if source.is_file() and is_archive(source):
        with naming_damage(source):
            names = _first_members(source)
    if any(map(is_session_file, names)) or ".xml" in map(str.lower, source.suffixes):
        return "costep"
    pairs, records = (
        list(filter(_OF_PAIRS.search, names)),
        [name for name in names if holds_records(Path(name))],
    )
    if not source.is_dir() and not is_archive(source):
        return "pairs" if pairs else "table"
    if any(parse_name(Path(name)) for name in {*names} - {*pairs, *records}):
        return "lines"
    return "pairs" if pairs else "table" if records else "lines"


def _first_members(archive: Path) -> list[str]:
    if zipfile.is_zipfile(archive):
        with zipfile.ZipFile(archive) as zipped:
            return zipped.namelist()
    with streamed_tar(archive) as tar:
        return [member.name for member in islice(tar, _FIRST_MEMBERS)]


def survey(source: Path, corpus_format: str, languages: list[str] | None) -> Iterator[str]:
    if corpus_format == "costep":
        yield from _survey_costep(source, languages)
        return
    text = READERS[corpus_format](source, languages)
    if len(text.languages) < 2:
        raise UserError(f"{source} gives only {text.languages[0]}, and a corpus needs two languages.")
    if text.rows.empty:
        raise UserError(f"{source} has no rows.\n{text.steps}")
    splits = Counter(text.rows["split"])
    given = ", ".join(f"{split} {splits[split]}" for split in SPLITS if splits[split])
    yield f"Languages: {', '.join(text.languages)}"
    yield f"Rows: {len(text.rows)}" + (f" ({given})" if given else "")
    if (originals := text.rows["original_language"]).any():
        yield f"Original languages: {_counts(Counter(originals.replace('', 'unknown')))}"
    if documents := set(text.rows["document"]) - {""}:
        yield f"Documents: {len(documents)}"
    yield from text.notes
    yield from [f"Warning, {finding}" for finding in check(text)] or ["Nothing looks wrong."]


def _survey_costep(source: Path, languages: list[str] | None) -> Iterator[str]:
    """Reads every session but aligns nothing, so it counts turns."""
    sessions = 0
    speech: Counter[str] = Counter()
    originals: Counter[str] = Counter()
    for session in read_sessions(source):
        sessions += 1
        for turn in parse_turns(session, tuple(languages) if languages else None):
            speech.update(turn.speech.keys())
            originals[turn.original or "unknown"] += 1
    if not speech:
        raise UserError(
            f"{source}: no speech found in {sessions:,} sessions and {originals.total():,} turns. It is "
            'expected in chapter/turn/speaker/text/p, with type="speech" and the text\'s language.'
        )
    yield f"Languages: {', '.join(sorted(speech))}"
    yield f"Sessions: {sessions}, all well-formed"
    yield f"Turns: {originals.total()}"
    yield f"Turns with speech in: {_counts(speech)}"
    yield f"Original languages: {_counts(originals)}"


def _counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{name} {count}" for name, count in sorted(counts.items()))
