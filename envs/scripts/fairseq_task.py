"""fairseq's translation task, which also keeps what the logs round or rewrite: losses and outputs."""

import math
import time
from typing import Any

import torch
from fairseq.search import BeamSearch
from fairseq.sequence_generator import SequenceGenerator
from fairseq.tasks import register_task
from fairseq.tasks.translation import TranslationConfig, TranslationTask
from torch import Tensor


class LimitedSearch(BeamSearch):
    """Applies the length limit to each sentence. fairseq takes it from the longest source in the batch."""

    def __init__(self, dictionary: Any, ratio: int, extra: int) -> None:
        super().__init__(dictionary)
        self.ratio, self.extra = ratio, extra
        self.needs_src_lengths = True

    def limits(self, source_lengths: Tensor) -> Tensor:
        return self.ratio * source_lengths + self.extra

    def step(self, step: int, lprobs: Tensor, *rest: Any) -> Any:
        if (at_limit := step >= self.limits(self.src_lengths)).any():
            not_eos = torch.arange(lprobs.size(2), device=lprobs.device) != self.eos
            lprobs = lprobs.masked_fill(at_limit.view(-1, 1, 1) & not_eos, -math.inf)
        return super().step(step, lprobs, *rest)


@register_task("recorded_translation", dataclass=TranslationConfig)
class RecordedTranslation(TranslationTask):
    decoding: dict[str, int]  # beam, ratio and extra; the worker sets it

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.validation_generator = None
        self.forget()

    def forget(self) -> None:
        self.train_losses: list[tuple[Tensor, int]] = []
        # By first row, since fairseq repeats a validation batch that ran out of memory.
        self.valid_losses: dict[int, tuple[Tensor, int]] = {}
        self.outputs: dict[int, tuple[list[int], float, bool]] = {}
        self.search_seconds = 0.0

    def outputs_in_order(self) -> list[tuple[list[int], float, bool]]:
        """Each sentence's subwords without EOS, its natural log-probability, and whether it was cut off."""
        return [self.outputs[row] for row in sorted(self.outputs)]

    def build_generator(self, models: list[Any], *_: Any, **__: Any) -> SequenceGenerator:
        beam, ratio, extra = (self.decoding[key] for key in ("beam", "ratio", "extra"))
        search = LimitedSearch(self.tgt_dict, ratio, extra)
        return SequenceGenerator(models, self.tgt_dict, beam, ratio, extra, search_strategy=search)

    def train_step(self, *arguments: Any, **options: Any) -> Any:
        loss, size, logged = super().train_step(*arguments, **options)
        self.train_losses.append((logged["loss"], logged["ntokens"]))
        return loss, size, logged

    def valid_step(self, sample: dict[str, Any], model: Any, criterion: Any) -> Any:
        loss, size, logged = super().valid_step(sample, model, criterion)
        self.valid_losses[int(sample["id"][0])] = logged["nll_loss"], logged["ntokens"]
        if self.validation_generator is not None and loss.isfinite():
            self.inference_step(self.validation_generator, [model], sample)
        return loss, size, logged

    def inference_step(self, generator: Any, models: Any, sample: dict[str, Any], **options: Any) -> Any:
        started = time.perf_counter()
        found = super().inference_step(generator, models, sample, **options)
        self.search_seconds += time.perf_counter() - started
        limits = generator.search.limits(sample["net_input"]["src_lengths"]).tolist()
        for row, limit, (best, *_) in zip(sample["id"].tolist(), limits, found, strict=True):
            tokens = best["tokens"].tolist()
            self.outputs[row] = tokens[:-1], float(best["score"]) * len(tokens), len(tokens) > limit
        return found
