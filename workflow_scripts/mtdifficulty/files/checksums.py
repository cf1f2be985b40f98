"""Checksums of files and folders."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from mtdifficulty import UserError


def visible_files(source: Path) -> list[Path]:
    """A folder's files, through links and without hidden ones; or else the path."""
    return sorted(_walk(source, frozenset())) if source.is_dir() else [source]


def _walk(folder: Path, above: frozenset[Path]) -> Iterator[Path]:
    if (real := folder.resolve()) not in above:
        for path in folder.glob("[!.]*"):
            yield from _walk(path, above | {real}) if path.is_dir() else [path]


def verified_checksum(source: Path, expected: str | None = None) -> str:
    """A file's SHA-256, or for a folder that of the listing `checksum  relative/path` of its files."""
    if source.is_dir():
        names = sorted(p.relative_to(source).as_posix() for p in visible_files(source) if p.is_file())
        listing = "".join(f"{checksum(source / name)}  {name}\n" for name in names)
        found = hashlib.sha256(listing.encode(errors="surrogateescape")).hexdigest()
    else:
        found = checksum(source)
    verify(found, expected, source)
    return found


def checksum(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def verify(found: str, expected: str | None, source: object) -> None:
    if expected and found != expected:
        raise UserError(f"{source} has the SHA-256 checksum {found}, but the config expects {expected}.")
