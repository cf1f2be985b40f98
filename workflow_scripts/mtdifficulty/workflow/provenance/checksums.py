"""Checksums that are remembered for as long as the files stay the same."""

import hashlib
import json
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from mtdifficulty import UserError
from mtdifficulty.files import write_text
from mtdifficulty.files.checksums import checksum, verified_checksum, visible_files

_REMEMBERED = Path(".snakemake", "checksums")
_SETTLED = 2  # seconds. A file that was changed since could change again and keep its times.
_seen: dict[tuple[str, str], Any] = {}


def content(path: Path) -> str:
    """One checksum for a file or a folder."""
    return str(_remembered(verified_checksum, path))


def checksums(path: Path) -> dict[str, str]:
    """That of each file of a folder, by its path inside. A single file is "."."""
    return dict(_remembered(_checksums, path))


def _checksums(path: Path) -> dict[str, str]:
    return {
        file.relative_to(path).as_posix(): checksum(file) for file in visible_files(path) if file.is_file()
    }


def _remembered(compute: Callable[[Path], Any], path: Path) -> Any:
    """Files are read again only once one has changed, since every plan and cluster job asks for checksums.

    Unlike the time of modification, a file's ctime cannot be set back.
    """
    files = {file: file.stat() for file in visible_files(path) if file.is_file()}
    state = _digest(
        [(str(file), s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for file, s in files.items()]
    )
    name = _digest([compute.__name__, str(path)])
    if (name, state) not in _seen:
        try:
            _seen[name, state] = json.loads((_REMEMBERED / name).read_bytes())[state]
        except (FileNotFoundError, ValueError, KeyError):
            settled = all(time.time() - status.st_ctime > _SETTLED for status in files.values())
            _seen[name, state] = compute(path)
            if settled:
                with suppress(UserError):  # on a full disk
                    write_text(_REMEMBERED / name, json.dumps({state: _seen[name, state]}))
    return _seen[name, state]


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()
