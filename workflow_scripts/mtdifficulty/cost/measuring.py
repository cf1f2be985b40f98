"""Times a sample of a job's work, and scales it to the whole."""

import math
import random
import time
from collections.abc import Callable, Sequence, Sized

import numpy as np

from mtdifficulty.config.systems import Training
from mtdifficulty.models.engine.batches import Batch, Sentences, make_batches
from mtdifficulty.models.engine.beam_search import LengthLimit, translate
from mtdifficulty.models.engine.loss import sentence_bits
from mtdifficulty.models.engine.run_files import TrainingData
from mtdifficulty.models.engine.training import Trainer
from mtdifficulty.models.engine.transformer import Transformer
from mtdifficulty.models.hardware import Hardware

_SECONDS = 1.0  # a sample grows until it takes this long
_FIRST_ROWS = 4
_LONGER = 10  # subwords; a search goes on beyond its best output's end


def _size(batches: Sequence[Batch]) -> int:
    return sum(len(batch.labels) + (0 if batch.source is None else batch.source.numel()) for batch in batches)


def epoch_seconds(
    model: Transformer,
    data: TrainingData,
    settings: Training,
    hardware: Hardware,
    batches_per_update: int = 1,
) -> float:
    """With its validation."""
    train, valid = data.train, data.valid
    batches = make_batches(train.sources, train.targets, settings.batch_tokens, hardware.device)
    seconds = _update_seconds(Trainer(model, batches, settings, 0, hardware, batches_per_update))
    if valid.sources is not None:
        seconds += search_seconds(model, valid.sources, settings.validation_beam, hardware)
    return seconds + reading_seconds(model, valid.sources, valid.targets, hardware)


def _update_seconds(trainer: Trainer) -> float:
    """Some updates are made twice, and timed the second time, when their kernels are ready."""
    sample, started = [], time.perf_counter()
    trainer.model.train()
    for first, *more in trainer.shuffled_groups(np.random.default_rng(0)):
        float(trainer.update(first, 1, more))
        sample.append([first, *more])
        if time.perf_counter() - started > _SECONDS and (first.labels.is_cpu or len(sample) > 20):
            break
    started = time.perf_counter()
    float(sum(trainer.update(first, 1, more) for first, *more in sample))  # float() waits for a GPU
    return (time.perf_counter() - started) * _size(trainer.batches) / sum(map(_size, sample))


def scaled_seconds(work: Callable[[list[int]], object], sentences: Sequence[Sized], enough: float) -> float:
    """`work` is given ever more rows, until it takes `enough` seconds and its fixed costs no longer rule.

    The other rows then go by their lengths, at the rate between the last two samples.
    """
    rows, count = random.Random(0).sample(range(len(sentences)), len(sentences)), _FIRST_ROWS
    earlier_seconds, earlier_size = math.inf, 0
    while True:
        started = time.perf_counter()
        work(rows[:count])
        seconds, size = time.perf_counter() - started, sum(len(sentences[row]) for row in rows[:count])
        if count >= len(rows):
            return seconds
        if seconds > max(enough, 2 * earlier_seconds):
            rate = (seconds - earlier_seconds) / (size - earlier_size)
            return seconds + rate * (sum(map(len, sentences)) - size)
        earlier_seconds, earlier_size, count = seconds, size, 4 * count


def search_seconds(model: Transformer, sources: Sentences, beam: int, hardware: Hardware) -> float:
    """An untrained model never ends a sentence, so its outputs are cut a little after the source's length."""

    def search(rows: list[int]) -> None:
        translate(model, [sources[row] for row in rows], beam, hardware, LengthLimit(1, _LONGER))

    return scaled_seconds(search, sources, _SECONDS)


def reading_seconds(
    model: Transformer, sources: Sentences | None, targets: Sentences, hardware: Hardware
) -> float:
    """Of the cross-entropy of these sentences."""

    def read(rows: list[int]) -> None:
        sides = sources and [sources[row] for row in rows], [targets[row] for row in rows]
        with hardware.autocast():
            sentence_bits(model, make_batches(*sides, 4000, hardware.device))

    return scaled_seconds(read, targets, _SECONDS / 4)
