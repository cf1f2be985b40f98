"""One run of a study at a time, and what it does about the jobs and files that a killed one left.

Snakemake's own lock outlives a killed run, and its jobs outlive both. So the default profile turns that
lock off. A run holds one that dies with it, and a ticket, which the next run takes away. A job whose
ticket is gone writes nothing more (see files.atomic_write).
"""

import atexit
import os
import shutil
import socket
import uuid
from pathlib import Path

from filelock import FileLock, Timeout

from mtdifficulty import UserError
from mtdifficulty.config.study import Study
from mtdifficulty.files import RUN_VARIABLE, is_superseded, read_text, remove_leftovers, write_text

_LITTLE_ROOM = 10**9  # bytes; about the saved state of one model of the paper's size


def _folder(study: Study) -> Path:
    return Path(".snakemake", "studies", study.name).absolute()


def begin_run(study: Study, results: Path) -> None:
    folder = _folder(study)
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / "lock", thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        holder = "".join(f" (process {path.stem.partition('-')[2]})" for path in folder.glob("[!.]*.json"))
        raise UserError(
            f"The study '{study.name}' is already running in this folder{holder}. Wait for it, or stop it."
        ) from None
    atexit.register(lock.release)
    os.environ.pop(RUN_VARIABLE, None)
    for earlier in folder.glob("*.json"):
        earlier.unlink()
    remove_leftovers(results)
    # A new name, since a network file system may go on showing an old file's content.
    ticket = folder / f"{uuid.uuid4().hex[:8]}-{os.getpid()}@{socket.gethostname()}.json"
    write_text(ticket, study.model_dump_json(indent=2))
    os.environ[RUN_VARIABLE] = str(ticket)


def study_of_this_run() -> Study:
    """For the Snakemake inside a cluster job, which would read any later edit of the config file."""
    if is_superseded():
        raise UserError("A later run of this study has begun, so this job is left to it.")
    return Study.model_validate_json(read_text(Path(os.environ[RUN_VARIABLE])))


def full_disks(*folders: Path) -> list[str]:
    """Said by the run itself, since a job on a full disk cannot write its log."""
    free = {folder: shutil.disk_usage(folder).free for folder in folders if folder.exists()}
    return [
        f"The disk of {folder} has only {left // 10**6} MB free. Make room, and run again."
        for folder, left in free.items()
        if left < _LITTLE_ROOM
    ]
