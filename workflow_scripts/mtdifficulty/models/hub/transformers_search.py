"""Beam search over transformers' models, at several beam sizes at once.

The beams of one sentence mostly hold the same prefixes, and the model sees each distinct one once. Beams
1, 3, 5 and 7 together therefore cost little more than the widest. `generate` also keeps finished sentences
in its batch, and reads a prompt once for each hypothesis.
"""

import inspect
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
import transformers
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers.modeling_outputs import BaseModelOutput

from mtdifficulty import UserError
from mtdifficulty.models.engine.beam_search import Hypothesis
from mtdifficulty.models.engine.matmul import fixed_weights
from mtdifficulty.models.hub.loading import load_weights
from mtdifficulty.models.hub.pretrained import Pretrained
from mtdifficulty.models.hub.search import Task

Continuation = tuple[float, int, int]  # the total log-probability, the row that it continues, and a subword


def load_model(pretrained: Pretrained, dtype: torch.dtype) -> Any:
    model_class = (
        transformers.AutoModelForSeq2SeqLM if pretrained.has_encoder else transformers.AutoModelForCausalLM
    )
    # The faster kernels leave out the cap that Gemma 2 puts on its attention.
    attention = "eager" if getattr(pretrained.config, "attn_logit_softcapping", None) else None
    trusted = pretrained.settings.trust_remote_code
    model = load_weights(model_class, pretrained.folder, trusted, dtype=dtype, attn_implementation=attention)
    if model.config.model_type == "marian":  # padding is no part of the vocabulary that Marian trained
        model.final_logits_bias[0, model.config.pad_token_id] = -1e9
    return model


class _Rows:
    """The model's inputs and cache for some prefixes, one row each. It starts with one row per sentence."""

    def __init__(self, model: Any, task: Task) -> None:
        self._model = model
        self._cache: Any = None
        self._accepted = inspect.signature(model.forward).parameters
        self._encoded: Tensor | None = None
        side = "left" if task.start is None else "right"
        tokens = pad_sequence([torch.tensor(row) for row in task.inputs], True, -1, side).to(model.device)
        self._mask = (tokens >= 0).long()
        self._next_input = tokens.masked_fill(tokens < 0, getattr(model.config, "pad_token_id", None) or 0)
        if task.start is not None:
            self._encoded = model.get_encoder()(input_ids=self._next_input, attention_mask=self._mask)[0]
            given = [task.start] if task.tag is None else [task.start, task.tag]
            self._next_input = tokens.new_tensor([given] * len(tokens))

    def next_log_probabilities(self) -> Tensor:
        """[rows, vocabulary]"""
        inputs: dict[str, Any]
        if self._encoded is None:
            positions = (self._mask.cumsum(1) - 1).clamp(min=0)[:, -self._next_input.size(1) :]
            offered = {"input_ids": self._next_input, "position_ids": positions, "logits_to_keep": 1}
            inputs = {name: value for name, value in offered.items() if name in self._accepted}
        else:
            encoded: Any = self._encoded
            inputs = {"decoder_input_ids": self._next_input, "encoder_outputs": BaseModelOutput(encoded)}
        # transformers is renaming this argument, and a model's own code may have either name.
        inputs["cache" if "cache" in self._accepted else "past_key_values"] = self._cache
        output = self._model(**inputs, attention_mask=self._mask, use_cache=True)
        self._cache = next((part for part in output.values() if isinstance(part, transformers.Cache)), None)
        return output.logits[:, -1].float().log_softmax(1)

    def extend(self, parents: Sequence[int], tokens: Sequence[int]) -> None:
        """Row n becomes the row `parents[n]`, with `tokens[n]` added."""
        if self._cache is None:
            raise UserError(f"{type(self._model).__name__} keeps no cache of the kind that a search needs.")
        rows: Any = self._mask.new_tensor(parents)
        self._cache.reorder_cache(rows)
        self._next_input, self._mask = self._mask.new_tensor(tokens).unsqueeze(1), self._mask[rows]
        if self._encoded is None:
            self._mask = torch.cat([self._mask, torch.ones_like(self._next_input)], dim=1)
        else:
            self._encoded = self._encoded[rows]


@dataclass
class _Beam:
    """The search for one sentence at one size."""

    size: int
    rows: list[int]
    finished: int = 0
    best_score: float = -math.inf
    best: Hypothesis = Hypothesis([], -math.inf, False)  # noqa: RUF009  (it is frozen)

    def advance(
        self, ranked: list[Continuation], prefixes: list[list[int]], task: Task
    ) -> list[Continuation]:
        """Records the continuations that end, and returns the others."""
        length = len(prefixes[0]) + 1
        if task.tag is not None and length == 1:
            # As CTranslate2 does after a prefix: an end that is not the best leaves its beam slot empty.
            ranked = [
                (-math.inf, row, task.tag) if rank and token in task.ends else (total, row, token)
                for rank, (total, row, token) in enumerate(ranked)
            ]
        for total, row, token in ranked[: self.size]:
            if (ends := token in task.ends) or length == task.limit:
                self.finished += 1
                if (score := total / (length + (task.tag is not None))) > self.best_score:
                    tokens = prefixes[row] if ends else [*prefixes[row], token]
                    self.best_score, self.best = score, Hypothesis(tokens, total, not ends)
        if self.finished >= self.size or length == task.limit:
            return []
        return [found for found in ranked if found[2] not in task.ends][: self.size]


class TransformersSearch:
    def __init__(self, model: Any) -> None:
        self._model = model

    @fixed_weights()
    def __call__(self, task: Task, sizes: Sequence[int]) -> list[list[Hypothesis]]:
        rows, sentences = _Rows(self._model, task), len(task.inputs)
        beams = [[_Beam(size, [row]) for size in sizes] for row in range(sentences)]
        searching = [beam for own in beams for beam in own]
        prefixes: list[list[int]] = [[]] * sentences
        totals = [0.0] * sentences
        while True:
            options = _best_continuations(rows.next_log_probabilities(), totals, max(sizes) + len(task.ends))
            kept: dict[Continuation, int] = {}  # each one's row in the next step
            for beam in searching:
                ranked = sorted((found for row in beam.rows for found in options[row]), reverse=True)
                beam.rows = [
                    kept.setdefault(found, len(kept)) for found in beam.advance(ranked, prefixes, task)
                ]
            if not (searching := [beam for beam in searching if beam.rows]):
                break
            totals, parents, tokens = map(list, zip(*kept, strict=True))
            rows.extend(parents, tokens)
            prefixes = [[*prefixes[row], token] for _, row, token in kept]
        return [[beam.best for beam in own] for own in beams]


def _best_continuations(
    log_probabilities: Tensor, totals: list[float], count: int
) -> list[list[Continuation]]:
    best = log_probabilities.topk(min(count, log_probabilities.size(1)))
    if best.values.isnan().any():
        raise UserError(
            "The model's probabilities are not numbers. Check its weights, or try precision: fp32."
        )
    return [
        [(total + value, row, token) for value, token in zip(values, tokens, strict=True)]
        for row, (total, values, tokens) in enumerate(
            zip(totals, *(part.tolist() for part in best), strict=True)
        )
    ]
