"""The files and folders that a config names, as rules' inputs and params, and the checksums of any file."""

import hashlib
import json
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from mtdifficulty import UserError
from mtdifficulty.config.study import Study
from mtdifficulty.files import write_text
from mtdifficulty.files.checksums import checksum, verified_checksum, visible_files

_REMEMBERED = Path(".snakemake", "checksums")
_SETTLED = 2  # seconds. A file that was changed since could change again and keep its times.
_seen: dict[tuple[str, str], Any] = {}


def _has_braces(path: object) -> bool:
    """Snakemake takes them for a wildcard, and has no escape."""
    return not set("{}").isdisjoint(str(path))


def _settings(value: object, key: tuple[str, ...] = ()) -> Iterator[tuple[str, object]]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _settings(inner, (*key, name))
    else:
        yield from ((".".join(key), item) for item in (value if isinstance(value, list) else [value]))


def _refusal(study: Study, path: str, fault: str) -> UserError:
    texts = ((key, value) for key, value in _settings(study.model_dump()) if isinstance(value, str))
    keys = [key for key, text in texts if "." in key and _as_argument(text) == path]
    return UserError(": ".join([*keys[:1], f"{path} {fault}"]))


def _as_argument(source: str) -> str:
    path = Path(source).expanduser() if source.startswith("~") and "/" in source else Path(source)
    return str(path.absolute() if str(path).startswith("-") else path)  # no command takes it for an option


def checked_path(study: Study, source: str) -> str:
    if _has_braces(path := _as_argument(source)):
        raise _refusal(study, path, "has a brace, which Snakemake cannot take. Rename it, or link to it.")
    return path


def listed_files(study: Study, path: str, results: Path) -> list[str]:
    """A folder's files, since editing one leaves the folder's own time as it was; or else the path."""
    if not Path(path).exists():
        raise _refusal(study, path, f"does not exist. Paths start at the folder of the run, {Path.cwd()}.")
    if results.resolve().is_relative_to(Path(path).resolve()):
        raise _refusal(study, path, f"contains {results}. Give its files a folder of their own.")
    # `content` covers those with braces.
    return [str(file) for file in visible_files(Path(path)) if file.is_file() and not _has_braces(file)]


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
