"""Finished weights, and the store from which a killed job resumes. Both are safetensors files."""

import hashlib
import json
import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock, Timeout
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from mtdifficulty import UserError
from mtdifficulty.config.systems import Model
from mtdifficulty.files import atomic_write, remove_leftovers
from mtdifficulty.models.engine.transformer import Transformer

FORMAT_VERSION = 1
log = logging.getLogger(__name__)


def _digest(tensors: Mapping[str, Tensor], details: dict[str, Any]) -> str:
    """Of the header too: weights load just as well under a wrong number of heads."""
    shapes = {name: tensors[name].shape for name in sorted(tensors)}
    digest = hashlib.sha256(json.dumps([details, shapes]).encode())
    for name in shapes:
        digest.update(tensors[name].numpy().data)
    return digest.hexdigest()


def _write(path: Path, tensors: Mapping[str, Tensor], details: dict[str, Any]) -> None:
    tensors = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    details = details | {"format_version": FORMAT_VERSION}
    header = json.dumps(details | {"sha256": _digest(tensors, details)})
    with atomic_write(path) as temporary:
        temporary.touch()
        usual_mode = temporary.stat().st_mode  # safetensors would leave the file to its owner alone
        try:
            save_file(
                tensors, temporary, {"mtdifficulty": header}
            )  # as bytes, it would be in memory twice more
        except SafetensorError as error:
            raise UserError(f"Cannot write {path}: {error}. Make room, and run again.") from error
        temporary.chmod(usual_mode)


def _read(path: Path) -> tuple[dict[str, Tensor], dict[str, Any]]:
    try:
        with safe_open(path, "pt") as stored:
            details = json.loads((stored.metadata() or {})["mtdifficulty"])
            version, recorded = details["format_version"], details.pop("sha256", None)
            tensors = {name: stored.get_tensor(name) for name in stored.keys()}  # noqa: SIM118 (not a dict)
    except (SafetensorError, KeyError, ValueError) as error:
        raise UserError(f"{path} is damaged ({error}). Delete it, and it is trained again.") from error
    if version > FORMAT_VERSION:
        raise UserError(
            f"{path} has the format {version}, and this mtdifficulty reads up to {FORMAT_VERSION}. "
            "Upgrade it."
        )
    if recorded != _digest(tensors, details):
        raise UserError(f"{path} is damaged (its checksum differs). Delete it, and it is trained again.")
    return tensors, details


def save_model(path: Path, model: Transformer) -> None:
    _write(
        path, model.state_dict(), {"model": model.settings.model_dump(), "vocabularies": model.vocabularies}
    )


def _from_scratch(settings: dict[str, Any], vocabularies: tuple[int | None, int]) -> Transformer:
    return Transformer(Model.model_validate(settings), *vocabularies)


def load_model(
    path: Path,
    vocabularies: tuple[int | None, int],
    device: torch.device,
    build: Callable[[dict[str, Any], tuple[int | None, int]], Transformer] = _from_scratch,
) -> Transformer:
    """`build` makes an untrained model from the stored settings."""
    weights, details = _read(path)
    if tuple(details["vocabularies"]) != vocabularies:
        raise UserError(f"{path} was trained on other subwords.")
    model = build(details["model"], vocabularies)
    model.load_state_dict(weights)
    return model.to(device).eval()


class ResumeStore:
    """One job's state after some epoch. `identity` names its data and settings."""

    def __init__(self, folder: Path, identity: dict[str, Any]) -> None:
        self.path = folder / "state.safetensors"
        self._identity = json.loads(json.dumps(identity))

    def save(self, groups: Mapping[str, Mapping[str, Tensor]], progress: dict[str, Any]) -> None:
        tensors = {
            f"{group}/{name}": tensor for group, named in groups.items() for name, tensor in named.items()
        }
        _write(self.path, tensors, {"identity": self._identity, "progress": progress})

    def load(self) -> tuple[dict[str, dict[str, Tensor]], dict[str, Any]] | None:
        if not self.path.exists():
            return None
        try:
            tensors, details = _read(self.path)
        except UserError:
            log.warning("The saved state in %s cannot be read. Training starts afresh.", self.path)
            return None
        if changed := [key for key, value in self._identity.items() if details["identity"].get(key) != value]:
            log.warning("The saved state differs in %s. Training starts afresh.", ", ".join(changed))
            return None
        groups: dict[str, dict[str, Tensor]] = {}
        for key, tensor in tensors.items():
            group, name = key.split("/", 1)
            groups.setdefault(group, {})[name] = tensor
        return groups, details["progress"]

    def clear(self) -> None:
        self.path.unlink(missing_ok=True)


@contextmanager
def sole_writer(folder: Path, wait: float) -> Iterator[None]:
    """Holds a job's lock, which is freed when its holder dies. Another copy gets `wait` seconds to end."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / "lock", timeout=wait):
            remove_leftovers(folder)
            yield
    except Timeout as error:
        raise UserError(f"Another copy of this job is running: it holds {folder / 'lock'}.") from error
