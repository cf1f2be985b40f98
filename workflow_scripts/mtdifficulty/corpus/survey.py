"""What `mtdifficulty check` prints."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path

from mtdifficulty import UserError
from mtdifficulty.corpus.archives import naming_damage, streamed_tar
from mtdifficulty.corpus.checks import check
from mtdifficulty.corpus.costep.sessions import is_session_file, parse_turns, read_sessions
from mtdifficulty.corpus.prepare import READERS
from mtdifficulty.corpus.rows import SPLITS

_FIRST_MEMBERS = 20


def guess_format(source: Path) -> str:
    if source.is_dir():
        return "costep" if any(source.rglob("????-??-??.xml")) else "lines"
    endings = {ending.lower() for ending in source.suffixes}
    if ".whl" in endings:
        return "homeassistant"
    if endings & {".tar", ".tgz"}:
        with naming_damage(source), streamed_tar(source) as archive:
            first = islice(archive, _FIRST_MEMBERS)
            return "costep" if any(is_session_file(member.name) for member in first) else "lines"
    return "costep" if ".xml" in endings else "lines" if ".zip" in endings else "table"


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
