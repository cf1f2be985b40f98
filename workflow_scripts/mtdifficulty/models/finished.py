"""A finished model outlives a needless rerun of its job, as after Snakemake itself was killed.

The job leaves a record of its data, settings and files in its resume folder. Where Snakemake would delete
those files they are set aside there, and a job with the same data and settings takes them back.
"""

import json
from pathlib import Path

from mtdifficulty.downloads import checksum
from mtdifficulty.files import remove, write_json

_RESUME, _RECORD, _ASIDE = ".resume", "finished.json", "finished"


def _checksums(folder: Path) -> dict[str, str]:
    return {path.name: checksum(path) for path in folder.glob("[!.]*") if path.is_file()}


def record(resume: Path, output: Path, identity: dict[str, object]) -> None:
    remove(resume / _ASIDE)
    write_json(resume / _RECORD, {"identity": identity, "files": _checksums(output)})


def set_aside(file: Path) -> None:
    """Does nothing to an output that is not a finished model's."""
    resume = file.with_name(_RESUME)
    aside = resume / _ASIDE / file.name
    if (resume / _RECORD).exists() and file.is_file() and not aside.exists():
        aside.parent.mkdir(exist_ok=True)
        file.replace(aside)


def forget(file: Path) -> None:
    remove(file.with_name(_RESUME) / _RECORD)


def take_back(resume: Path, output: Path, identity: dict[str, object]) -> bool:
    try:
        recorded = json.loads((resume / _RECORD).read_bytes())
    except (FileNotFoundError, ValueError):
        return False
    files = _checksums(resume / _ASIDE)
    if recorded != {"identity": json.loads(json.dumps(identity)), "files": files}:
        return False
    for name in files:
        (resume / _ASIDE / name).replace(output / name).touch()  # Snakemake wants it newer than the inputs
    return True
