"""Beam search through CTranslate2, which drops each sentence from its batch as soon as it is done."""

import ctypes
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import ctranslate2

from mtdifficulty.files import read_text
from mtdifficulty.models.engine.beam_search import Hypothesis
from mtdifficulty.models.hub.search import Task

# Both add up scores in fp32.
_COMPUTE_TYPES = {"fp32": "float32", "int8": "int8_float32"}
_CUBLAS = "libcublas.so.12"


def missing_library(device: str) -> str | None:
    """CTranslate2 brings no CUDA libraries, and PyTorch's may be of another version."""
    if device == "cuda":
        try:
            ctypes.CDLL(_CUBLAS)
        except OSError:
            return (
                f"on a GPU it needs {_CUBLAS}. Load CUDA 12, or pip install nvidia-cublas-cu12 "
                "and add its lib folder to LD_LIBRARY_PATH."
            )
    return None


class CTranslate2Search:
    def __init__(self, folder: Path, has_encoder: bool, device: str, precision: str, threads: int) -> None:
        model_class = ctranslate2.Translator if has_encoder else ctranslate2.Generator
        self._model = model_class(
            str(folder), device, compute_type=_COMPUTE_TYPES[precision], intra_threads=threads
        )
        vocabulary = "shared_vocabulary.json" if has_encoder else "vocabulary.json"
        self._subwords = json.loads(read_text(folder / vocabulary))
        self._ids = {subword: number for number, subword in enumerate(self._subwords)}
        self._knows_start = (
            json.loads(read_text(folder / "config.json")).get("decoder_start_token") is not None
        )

    def __call__(self, task: Task, beams: Sequence[int]) -> list[list[Hypothesis]]:
        return list(map(list, zip(*(self._search(task, beam) for beam in beams), strict=True)))

    def _search(self, task: Task, beam: int) -> list[Hypothesis]:
        inputs = [[self._subwords[number] for number in row] for row in task.inputs]
        options: dict[str, Any] = {
            "beam_size": beam,
            "length_penalty": 1,
            "end_token": task.ends,
            "return_end_token": True,
            "return_scores": True,
        }
        if task.start is None:
            # It would force the rest of the longer prompts as a prefix, after which its rules differ.
            outputs: dict[int, Hypothesis] = {}
            for length in set(map(len, inputs)):
                prompts = {row: prompt for row, prompt in enumerate(inputs) if len(prompt) == length}
                results = self._model.generate_batch(
                    list(prompts.values()), max_length=task.limit, include_prompt_in_result=False, **options
                )
                for row, found in zip(prompts, results, strict=True):
                    outputs[row] = self._hypothesis(task, found.sequences_ids[0], found.scores[0])
            return [outputs[row] for row in range(len(inputs))]
        given = [
            number for number in (None if self._knows_start else task.start, task.tag) if number is not None
        ]
        results = self._model.translate_batch(
            inputs,
            [[self._subwords[number] for number in given]] * len(inputs) if given else None,
            max_input_length=0,
            min_decoding_length=0,  # a minimum would redistribute EOS's probability over the other subwords
            max_decoding_length=task.limit + (task.tag is not None),
            **options,
        )
        return [
            self._hypothesis(task, [self._ids[subword] for subword in found.hypotheses[0]], found.scores[0])
            for found in results
        ]

    def _hypothesis(self, task: Task, tokens: list[int], score: float) -> Hypothesis:
        """The score is a mean over `tokens`, in which a forced tag counts as a subword of probability 1."""
        total, output = score * len(tokens), tokens[task.tag is not None :]
        cut_off = output[-1] not in task.ends
        return Hypothesis(output if cut_off else output[:-1], total, cut_off)
