"""Reading CoStEP's session files, from an archive or a folder."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from lxml import etree

from mtdifficulty import UserError
from mtdifficulty.corpus.archives import check_end, naming_damage, streamed_tar
from mtdifficulty.corpus.codes import as_in_study, is_language
from mtdifficulty.files import LONGEST_LINE, clean_sentence
from mtdifficulty.files.checksums import visible_files

LARGEST_SESSION = 500_000_000  # bytes; CoStEP's average 1.5 MB
LONGEST_TURN = 1_000_000  # characters in one language; an hour's speech has about 60,000

_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_CODE = re.compile("[A-Za-z]{2}|[a-z]{3}")  # not the political groups PPE and PSE, which ISO 639-3 has too
_BLANKS = re.compile(r"\s\s+|\t")  # a lone no-break space belongs to the text


class Session(NamedTuple):
    name: str  # the file's, without folder or ending
    place: str  # for messages
    xml: bytes


class Turn(NamedTuple):
    id: str
    original: str | None
    speech: dict[str, list[str]]  # paragraphs by language; never empty ones


def is_session_file(name: str) -> bool:
    path = PurePosixPath(name)
    return path.suffix.lower() == ".xml" and not path.name.startswith(".")


def read_sessions(source: Path) -> Iterator[Session]:
    places: dict[str, str] = {}
    for session in (
        _from_files(source) if source.is_dir() or is_session_file(source.name) else _from_tar(source)
    ):
        if session.name in places:
            raise UserError(
                f"The session {session.name} is there twice: {places[session.name]}; {session.place}"
            )
        places[session.name] = session.place
        yield session
    if not places:
        raise UserError(f"{source} holds no CoStEP session, such as sessions/2001-01-15.xml.")


def _check_file_size(size: int, place: str) -> None:
    if size > LARGEST_SESSION:
        raise UserError(f"{place} has {size:,} bytes, and a session may have {LARGEST_SESSION:,}.")


def _from_files(source: Path) -> Iterator[Session]:
    for path in visible_files(source):
        if is_session_file(path.name):
            _check_file_size(path.stat().st_size, str(path))
            yield Session(path.stem, str(path), path.read_bytes())


def _from_tar(archive: Path) -> Iterator[Session]:
    """Streamed, and never unpacked: no member's name is ever used as a path."""
    with naming_damage(archive), streamed_tar(archive) as tar:
        for member in tar:
            if is_session_file(member.name):
                place = f"{archive}: {member.name}"
                if not member.isfile() or not (content := tar.extractfile(member)):
                    raise UserError(f"{place} is a link or a device, not a file.")
                _check_file_size(member.size, place)
                yield Session(PurePosixPath(member.name).stem, place, content.read())
        check_end(tar)


def parse_turns(session: Session, languages: tuple[str, ...] | None) -> Iterator[Turn]:
    """Text is read for `languages` alone, and given under their codes. None reads all."""
    parser = etree.XMLParser(
        resolve_entities="internal", no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(session.xml, parser)
    except etree.XMLSyntaxError as error:
        raise UserError(f"{session.place} is cut short or not well-formed XML: {error.msg}") from error
    if root.tag != "session" and _DATE.fullmatch(session.name):
        raise UserError(f"{session.place} is not a CoStEP session: it starts with <{root.tag}>.")
    language_of = _language_names(languages or ())
    seen: Counter[str] = Counter()
    for speaker in root.iterfind("chapter/turn/speaker"):
        turn = speaker.getparent()
        name = f"{session.name}/{turn.getparent().get('id', '')}/{turn.get('id', '')}"
        seen[name] += 1
        speech: dict[str, list[str]] = {}
        # The attribute `empty` is unreliable, so the content decides.
        for text in speaker.iterchildren("text"):
            language = language_of(text.get("language", ""))
            if language and (languages is None or language in languages):
                for p in text.iterchildren("p"):
                    if p.get("type") == "speech" and (paragraph := _plain_text(p)):
                        speech.setdefault(language, []).append(paragraph)
        for paragraphs in speech.values():
            _check_length(list(map(len, paragraphs)), session, name)
        suffix = f"-{seen[name]}" if seen[name] > 1 else ""
        yield Turn(name + suffix, language_of(speaker.get("language", "")), speech)


def _check_length(paragraphs: list[int], session: Session, turn: str) -> None:
    for what, length, limit in (
        ("a paragraph of the turn", max(paragraphs), LONGEST_LINE),
        ("the turn", sum(paragraphs), LONGEST_TURN),
    ):
        if length > limit:
            raise UserError(
                f"{session.place}: {what} {turn} is longer than {limit:,} characters. Take it out."
            )


@cache
def _language_names(languages: tuple[str, ...]) -> Callable[[str], str | None]:
    @cache
    def name(value: str) -> str | None:
        code = value.strip().lower()
        return as_in_study(code, languages) if _CODE.fullmatch(value.strip()) and is_language(code) else None

    return name


def _plain_text(paragraph: etree._Element) -> str:
    text = paragraph.text or ""
    if len(paragraph):
        for element in paragraph.iter("quote", "ellipsis"):
            opening = "…" if element.tag == "ellipsis" and not element.text else element.get("start", "")
            element.text = opening + (element.text or "")
            element.tail = element.get("end", "") + (element.tail or "")
        text = "".join(paragraph.itertext())
    text = clean_sentence(text)
    return _BLANKS.sub(" ", text) if any(blank in text for blank in ("  ", "\t", "\xa0", "\u202f")) else text
