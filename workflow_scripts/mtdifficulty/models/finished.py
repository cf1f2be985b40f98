"""A finished model outlives a needless rerun of its job, as after Snakemake itself was killed.

The job leaves a record of its data, settings and files in its resume folder. While Snakemake might delete
those files, that folder holds them too, and a job with the same data and settings takes them back.
The small files are copies, so that damage to one of them does not cost the weights.
"""

import json
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

from mtdifficulty.files import atomic_write, remove, write_json
from mtdifficulty.files.checksums import checksum
from mtdifficulty.models.precision import trained_in

RESUME = ".resume"
_RECORD, _HELD = f"{RESUME}/finished.json", f"{RESUME}/finished"
_WEIGHTS = "model.safetensors"


def _checksums(folder: Path) -> dict[str, str]:
    return {path.name: checksum(path) for path in folder.glob("[!.]*") if path.is_file()}


def _read(folder: Path) -> dict[str, Any] | None:
    try:
        return dict(json.loads((folder / _RECORD).read_bytes()))
    except (FileNotFoundError, ValueError):
        return None


def record(folder: Path, identity: dict[str, object]) -> None:
    remove(folder / _HELD)
    files = _checksums(folder)
    write_json(folder / _RECORD, {"identity": identity, "files": files})
    (folder / _HELD).mkdir()
    for name in files:
        _duplicate(folder / name, folder / _HELD / name)


def _duplicate(file: Path, new: Path) -> None:
    """Weights are large, so they get a hard link, on file systems that have those."""
    new.unlink(missing_ok=True)
    if file.name == _WEIGHTS:
        with suppress(OSError):
            new.hardlink_to(file)
            return
    with atomic_write(new) as temporary:
        shutil.copyfile(file, temporary)


def hold(folder: Path) -> None:
    """Before Snakemake deletes the outputs of a job that is to run. A damaged file is not held."""
    if (recorded := _read(folder)) is None:
        return
    (folder / _HELD).mkdir(exist_ok=True)
    for name, _ in _checksums(folder).items() & recorded["files"].items():
        _duplicate(folder / name, folder / _HELD / name)


def release(folder: Path) -> None:
    """After a run, or else a copy of the results would hold the weights twice."""
    if (folder / _WEIGHTS).exists():
        remove(folder / _HELD / _WEIGHTS)


def forget(folder: Path) -> None:
    remove(folder / _RECORD)


def is_damaged(folder: Path) -> bool:
    """Whether this is a finished model's folder whose files are no longer as its job wrote them."""
    recorded = _read(folder)
    return recorded is not None and not recorded["files"].items() <= _checksums(folder).items()


def take_back(folder: Path, identity: dict[str, object]) -> bool:
    recorded, held, wanted = _read(folder), folder / _HELD, json.loads(json.dumps(identity))
    if recorded is None or _checksums(held) != recorded["files"]:
        return False
    if recorded["identity"].get("precision") == "auto" and trained_in(held) == {wanted["precision"]}:
        wanted["precision"] = "auto"  # the setting now names what `auto` chose
    if wanted != recorded["identity"]:
        return False
    for name in recorded["files"]:
        _duplicate(held / name, folder / name)
        (folder / name).touch()  # Snakemake wants it newer than the inputs
    return True
