"""The process in which fairseq runs. It needs a different Python version, so the two exchange messages."""

import io
import json
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from mtdifficulty import WORKFLOW, UserError

Message = dict[str, Any]
Groups = Mapping[str, Mapping[str, Tensor]]  # "model" and Adam's moments, each under fairseq's names
_WORKER = WORKFLOW / "envs" / "scripts" / "fairseq_worker.py"


class Worker:
    """Our end of envs/scripts/fairseq_worker.py. It works in `folder`, on `device`."""

    def __init__(self, link: Connection, process: subprocess.Popen[bytes], folder: Path) -> None:
        self._link, self._process, self.folder = link, process, folder
        greeting, _ = self.receive()
        if "no_gpu" in greeting:
            raise UserError(
                f"This job cannot use a GPU: {greeting['no_gpu']}\nCheck the partition and that fairseq's "
                f"PyTorch ({greeting['torch']}) is a CUDA build for this driver, "
                "or set 'device: cpu' in the config."
            )
        self.device: str = greeting["device"]

    def send(self, message: Message, groups: Groups | None = None) -> None:
        arrays: dict[str, Any] = {
            f"{group}/{name}": tensor.numpy()
            for group, named in (groups or {}).items()
            for name, tensor in named.items()
        }
        archive = io.BytesIO()
        np.savez(archive, **arrays)
        with self._alive():
            self._link.send_bytes(json.dumps(message).encode())
            self._link.send_bytes(archive.getbuffer())

    def receive(self) -> tuple[Message, Groups]:
        with self._alive():
            message, archive = json.loads(self._link.recv_bytes()), self._link.recv_bytes()
        groups: dict[str, dict[str, Tensor]] = {}
        for key, array in np.load(io.BytesIO(archive), allow_pickle=False).items():
            group, name = key.split("/")
            groups.setdefault(group, {})[name] = torch.from_numpy(array)
        return message, groups

    @contextmanager
    def _alive(self) -> Iterator[None]:
        try:
            yield
        except (EOFError, OSError) as error:
            status = self._process.wait()
            cause = "It was killed, perhaps for lack of memory." if status < 0 else "Its messages are above."
            raise UserError(f"fairseq stopped with status {status}. {cause}") from error


def _python() -> Path:
    command = shutil.which("fairseq-train")
    if command is None or not (python := Path(command).resolve().with_name("python")).exists():
        raise UserError(
            "This system has 'engine: fairseq', but no environment with fairseq-train is on PATH. "
            "Run the workflow with '--sdm conda', which creates one, or set 'engine: builtin' in the config."
        )
    return python


@contextmanager
def start_fairseq(device: str, threads: int) -> Iterator[Worker]:
    """fairseq writes only to a temporary folder, and ends with this process, even if that is killed."""
    python = _python()
    ours, theirs = Pipe()
    # -s: a user's own packages for that Python would shadow the environment's. -W: pages of deprecations.
    command = [python, "-s", "-B", "-u", "-Wignore", _WORKER, theirs.fileno(), device, threads]
    with (
        ours,
        tempfile.TemporaryDirectory(prefix="fairseq-") as folder,
        subprocess.Popen(list(map(str, command)), cwd=folder, pass_fds=[theirs.fileno()]) as process,
    ):
        theirs.close()
        try:
            yield Worker(ours, process, Path(folder))
        finally:
            process.kill()
