"""Converting a model for CTranslate2, and checking that it is still the same model."""

import logging
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from ctranslate2.converters import TransformersConverter

from mtdifficulty.config.hub import HubSystem
from mtdifficulty.files import atomic_folder, write_json
from mtdifficulty.models.hardware import set_up
from mtdifficulty.models.hub.ctranslate2_search import CTranslate2Search
from mtdifficulty.models.hub.pretrained import Pretrained, Wording
from mtdifficulty.models.hub.transformers_search import TransformersSearch, load_model

_PROBES = ["The river rose by two metres overnight, and the old bridge was closed.", "Thank you."]
_PROBE_LENGTH, _PROBE_BEAMS = 10, [2]
_TOLERANCE = 0.02  # of a probe's log-probability

log = logging.getLogger(__name__)


def convert_folder(model: Path, /, output: Path, threads: int = 1) -> None:
    """Converts a model for CTranslate2."""
    set_up("cpu", "fp32", threads)
    convert(Pretrained(model, HubSystem(kind="hub", model=str(model), max_length=16)), output, threads)


def convert(pretrained: Pretrained, destination: Path, threads: int) -> None:
    """Writes model/ and conversion.json. Where CTranslate2 cannot serve, the latter alone says why."""
    with atomic_folder(destination) as temporary:
        if problem := _convert_and_compare(pretrained, temporary / "model", threads):
            log.warning("CTranslate2 cannot serve this model: %s", problem)
            shutil.rmtree(temporary / "model", ignore_errors=True)
        write_json(temporary / "conversion.json", {"fingerprint": pretrained.fingerprint, "problem": problem})


def _convert_and_compare(pretrained: Pretrained, folder: Path, threads: int) -> str | None:
    code = next(iter(pretrained.tags), "")
    probe = replace(pretrained.task(_PROBES, Wording(code, code, "", "")), limit=_PROBE_LENGTH)
    model = load_model(pretrained, torch.float32)
    expected = TransformersSearch(model)(probe, _PROBE_BEAMS)
    try:
        _Converter(pretrained, model).convert(str(folder))
        del model
        search = CTranslate2Search(folder, pretrained.has_encoder, "cpu", "fp32", threads)
        found = search(probe, _PROBE_BEAMS)
    except (ValueError, RuntimeError, AttributeError, LookupError) as error:
        return str(error).partition(" (supported")[0]
    for (ours,), (theirs,) in zip(found, expected, strict=True):
        if not abs(ours.log_probability - theirs.log_probability) < _TOLERANCE:
            return (
                f"a probe's log-probability is {ours.log_probability:.3f} after conversion, "
                f"and {theirs.log_probability:.3f} before"
            )
    return None


class _Converter(TransformersConverter):
    """Takes the model and tokenizer as we loaded them."""

    def __init__(self, pretrained: Pretrained, model: Any) -> None:
        super().__init__(str(pretrained.folder))
        self._pretrained, self._model = pretrained, model

    def load_model(self, *arguments: Any, **options: Any) -> Any:
        return self._model

    def load_tokenizer(self, *arguments: Any, **options: Any) -> Any:
        return _WholeVocabulary(self._pretrained.tokenizer, self._model.config.get_text_config().vocab_size)


class _WholeVocabulary:
    """A tokenizer with a distinct subword for each row of the embeddings.

    Some leave out their language codes or spare rows, and the converter would close those gaps.
    """

    num_madeup_words = 0

    def __init__(self, tokenizer: Any, size: int) -> None:
        self._tokenizer, self._size = tokenizer, size
        self.bos_token = tokenizer.bos_token or tokenizer.eos_token  # unused, but it must be named

    def __getattr__(self, name: str) -> Any:
        return getattr(self._tokenizer, name)

    def get_vocab(self) -> dict[str, int]:
        known = {number: subword for subword, number in self._tokenizer.get_vocab().items()}
        return {known.get(number, f"<row {number}>"): number for number in range(self._size)}
