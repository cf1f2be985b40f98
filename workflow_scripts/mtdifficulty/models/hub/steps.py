"""A pretrained system's decoding job."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from mtdifficulty.arguments import Machine, Words
from mtdifficulty.config.hub import HubSystem
from mtdifficulty.files import read_lines
from mtdifficulty.models.hardware import set_up
from mtdifficulty.models.hub.outputs import Output, write_decoded
from mtdifficulty.models.hub.pretrained import Pretrained
from mtdifficulty.models.hub.sweep import Sweep


@dataclass(frozen=True, kw_only=True)
class DecodingJob(Machine):
    source: str
    models: Sequence[tuple[Path, Path | None, Words]]  # a folder, its conversion and its targets
    beams: Mapping[int, Path]  # each size's output
    settings: HubSystem
    scripts: Mapping[str, str]  # by language, where its test set is not in its usual script
    resume: Path
    version: int = 0  # part of the resume store's keys
    batch_tokens: int = 0  # 0 suits the device


def translate(text: Path, /, job: DecodingJob) -> None:
    """Translates one source into all of a system's targets, at every beam size."""
    device = set_up(job.device, "fp32", job.threads).device.type
    settings = job.settings.model_copy(update={"batch_tokens": job.batch_tokens or job.settings.batch_tokens})
    found: dict[int, dict[str, list[Output]]] = {beam: {} for beam in job.beams}
    for folder, conversion, targets in job.models:
        pretrained = Pretrained(folder, settings, dict(job.scripts))
        sweep = Sweep(pretrained, conversion, job.resume, job.version, device, job.threads)
        for target, beam, outputs in sweep.translate(read_lines(text), job.source, targets, list(found)):
            found[beam][target] = outputs
    for beam, path in job.beams.items():
        write_decoded(path, found[beam])
