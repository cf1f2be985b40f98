"""A finished model outlives a needless rerun of its job, as after Snakemake itself was killed.

The job leaves a record of its data, settings and files in its resume folder. Where Snakemake would delete
those files they are set aside there, and a job with the same data and settings takes them back.
The small files are copied there at once, so that damage to one of them does not cost the weights.
"""

import json
import shutil
from pathlib import Path
from typing import Any

from mtdifficulty.files import remove, write_json
from mtdifficulty.files.checksums import checksum
from mtdifficulty.models.precision import trained_in

_RESUME, _RECORD, _ASIDE = ".resume", "finished.json", "finished"


def _checksums(folder: Path) -> dict[str, str]:
    return {path.name: checksum(path) for path in folder.glob("[!.]*") if path.is_file()}


def record(resume: Path, output: Path, identity: dict[str, object]) -> None:
    remove(resume / _ASIDE)
    write_json(resume / _RECORD, {"identity": identity, "files": _checksums(output)})
    _keep_small_files(resume, output)


def _keep_small_files(resume: Path, output: Path) -> None:
    (resume / _ASIDE).mkdir(exist_ok=True)
    for path in output.glob("[!.]*"):
        if path.is_file() and path.suffix != ".safetensors":
            shutil.copyfile(path, resume / _ASIDE / path.name)


def _read(resume: Path) -> dict[str, Any] | None:
    try:
        return dict(json.loads((resume / _RECORD).read_bytes()))
    except (FileNotFoundError, ValueError):
        return None


def is_damaged(folder: Path) -> bool:
    """Whether this is a finished model's folder whose files are no longer as its job wrote them."""
    recorded = _read(folder / _RESUME)
    return recorded is not None and not recorded["files"].items() <= _checksums(folder).items()


def set_aside(file: Path) -> None:
    """Does nothing to an output that is not a finished model's, or is damaged."""
    resume = file.with_name(_RESUME)
    aside = resume / _ASIDE / file.name
    if file.is_file() and (recorded := _read(resume)) and checksum(file) == recorded["files"].get(file.name):
        aside.parent.mkdir(exist_ok=True)
        file.replace(aside)


def forget(file: Path) -> None:
    remove(file.with_name(_RESUME) / _RECORD)


def take_back(resume: Path, output: Path, identity: dict[str, object]) -> bool:
    if (recorded := _read(resume)) is None:
        return False
    files, wanted = _checksums(resume / _ASIDE), json.loads(json.dumps(identity))
    if files != recorded["files"]:
        return False
    if recorded["identity"].get("precision") == "auto" and trained_in(resume / _ASIDE) == {
        wanted["precision"]
    }:
        wanted["precision"] = "auto"  # the setting now names what `auto` chose
    if wanted != recorded["identity"]:
        return False
    for name in files:
        (resume / _ASIDE / name).replace(output / name).touch()  # Snakemake wants it newer than the inputs
    _keep_small_files(resume, output)
    return True
