"""Reading an archive so that truncation or damage is always noticed."""

import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from xopen import xopen

from mtdifficulty import UserError


@contextmanager
def naming_damage(archive: Path, expected: str = "a tar archive") -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except Exception as error:  # each decompressor has an error class of its own
        cause = getattr(error, "strerror", None) or error
        raise UserError(f"{archive} is cut short, damaged or not {expected} ({cause}).") from error


@contextmanager
def streamed_tar(archive: Path) -> Iterator[tarfile.TarFile]:
    with (
        xopen(archive, "rb", threads=0) as stream,
        tarfile.open(fileobj=stream, mode="r|", bufsize=1 << 16) as tar,
    ):
        yield tar


def check_end(tar: tarfile.TarFile) -> None:
    """After the last member. tarfile takes a missing or damaged header for the end, where only zeros follow.

    Reading on also reaches the compression's checksum.
    """
    if {any(block) for block in iter(partial(tar.fileobj.read, 1 << 20), b"")} != {False}:
        raise tarfile.ReadError("no proper end")


@contextmanager
def unpacked(source: Path) -> Iterator[Path]:
    """A folder as it is, or a tar or zip archive as a temporary one. Messages then name the archive."""
    if source.is_dir():
        yield source
        return
    with tempfile.TemporaryDirectory() as folder:
        with naming_damage(source, "a folder or archive with one file per language"):
            if zipfile.is_zipfile(source):
                with zipfile.ZipFile(source) as zipped:
                    zipped.extractall(folder)
            else:
                with streamed_tar(source) as tar:
                    tar.extractall(folder, filter="data")
                    check_end(tar)
        try:
            yield Path(folder)
        except UserError as error:
            raise UserError(str(error).replace(folder, str(source))) from error


def is_archive(path: Path) -> bool:
    return not {".tar", ".tgz", ".zip"}.isdisjoint(map(str.lower, path.suffixes[-2:]))
