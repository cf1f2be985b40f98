"""One source into many targets at many beam sizes, with each finished direction kept in a resume store."""

import hashlib
import json
import logging
import time
from collections.abc import Iterator, Sequence
from dataclasses import astuple
from functools import cached_property
from pathlib import Path

import torch

from mtdifficulty import UserError
from mtdifficulty.files import read_text, write_text
from mtdifficulty.models.hub.ctranslate2_search import CTranslate2Search, missing_library
from mtdifficulty.models.hub.outputs import Output
from mtdifficulty.models.hub.pretrained import Pretrained
from mtdifficulty.models.hub.search import BATCH_TOKENS, Batcher, Search, Task
from mtdifficulty.models.hub.transformers_search import TransformersSearch, load_model

log = logging.getLogger(__name__)


class Sweep:
    """The weights are loaded once, and only when the store lacks something."""

    def __init__(
        self,
        pretrained: Pretrained,
        converted: Path | None,
        store: Path,
        version: int,
        device: str,
        threads: int,
    ) -> None:
        self._pretrained, self._store, self._device, self._threads = pretrained, store, device, threads
        self._converted = _usable(converted, pretrained, device) if converted else None
        self._backend = "ctranslate2" if self._converted else "transformers"
        # The back ends that `auto` chooses between agree, so a second beam size does not repeat the first.
        settings = pretrained.settings
        self._identity = (version, pretrained.fingerprint, settings.backend, settings.precision)

    def translate(
        self, sentences: Sequence[str], source: str, targets: Sequence[str], beams: Sequence[int]
    ) -> Iterator[tuple[str, int, list[Output]]]:
        wordings = self._pretrained.wordings([(source, target) for target in targets])
        for (_, target), wording in wordings.items():
            task = self._pretrained.task(sentences, wording)
            paths = {beam: self._stored_at(task, beam) for beam in beams}
            if kept := [beam for beam in beams if paths[beam].exists()]:
                log.info("Kept %s.", _named(source, target, kept))
            if missing := [beam for beam in beams if beam not in kept]:
                self._decode(task, missing, _named(source, target, missing))
            for beam, path in paths.items():
                stored = json.loads(read_text(path))
                yield target, beam, [(self._pretrained.text(ids), total, cut) for ids, total, cut in stored]

    def _stored_at(self, task: Task, beam: int) -> Path:
        """The key holds the inputs as subwords, and so the text, the prompt and the language codes."""
        key = hashlib.sha256(repr((self._identity, task, beam)).encode()).hexdigest()
        return self._store / f"{key}.json"

    def _decode(self, task: Task, beams: Sequence[int], name: str) -> None:
        batcher, started = self._batcher, time.perf_counter()
        found = batcher.translate(task, beams)
        for position, beam in enumerate(beams):
            write_text(self._stored_at(task, beam), json.dumps([astuple(own[position]) for own in found]))
        seconds, cut_off = time.perf_counter() - started, sum(best.cut_off for own in found for best in own)
        log.info("Decoded %s through %s in %.1f s; %d cut off.", name, self._backend, seconds, cut_off)

    @cached_property
    def _batcher(self) -> Batcher:
        pretrained, settings = self._pretrained, self._pretrained.settings
        search: Search
        if self._converted:
            search = CTranslate2Search(
                self._converted, pretrained.has_encoder, self._device, settings.precision, self._threads
            )
        else:
            if self._device == "cuda":
                # Training insists on repeatable GPU kernels, which not every pretrained architecture has.
                torch.use_deterministic_algorithms(False)
                # cuDNN plans anew for each shape, and every step of a search has another.
                torch.backends.cuda.enable_cudnn_sdp(False)
            dtype = torch.bfloat16 if settings.precision == "bf16" else torch.float32
            search = TransformersSearch(load_model(pretrained, dtype).to(self._device))
        return Batcher(search, settings.batch_tokens or BATCH_TOKENS[self._device])


def _named(source: str, target: str, beams: Sequence[int]) -> str:
    return f"{source}-{target} at beam {', '.join(map(str, beams))}"


def _usable(converted: Path, pretrained: Pretrained, device: str) -> Path | None:
    record = json.loads(read_text(converted / "conversion.json"))
    if record["fingerprint"] != pretrained.fingerprint:
        raise UserError(
            f"{pretrained.folder} has changed since it was converted. Delete {converted} and run again."
        )
    if not (problem := record["problem"] or missing_library(device)):
        return converted / "model"
    if pretrained.settings.needs_conversion:
        raise UserError(f"CTranslate2 cannot serve {pretrained.settings.model}: {problem}")
    log.warning("CTranslate2 cannot serve this model: %s", problem)
    return None
