"""Reading a tar archive so that truncation or damage is always noticed."""

import tarfile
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
