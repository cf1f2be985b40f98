"""Times a sample of a job's work, and scales it to the whole."""

import random
import time
from collections.abc import Sequence

from mtdifficulty.config.systems import Training
from mtdifficulty.models.batches import Batch, Sentences, make_batches
from mtdifficulty.models.beam_search import LengthLimit, translate
from mtdifficulty.models.hardware import Hardware
from mtdifficulty.models.loss import sentence_bits
from mtdifficulty.models.run_files import TrainingData
from mtdifficulty.models.training import Trainer
from mtdifficulty.models.transformer import Transformer

_SECONDS = 1.0  # a sample grows until it takes this long
_LONGER = 10  # subwords; a search goes on beyond its best output's end


def _size(batches: Sequence[Batch]) -> int:
    return sum(len(batch.labels) + (0 if batch.source is None else batch.source.numel()) for batch in batches)


def epoch_seconds(model: Transformer, data: TrainingData, settings: Training, hardware: Hardware) -> float:
    """With its validation."""
    train, valid = data.train, data.valid
    batches = make_batches(train.sources, train.targets, settings.batch_tokens, hardware.device)
    seconds = _update_seconds(Trainer(model, batches, settings, 0, hardware))
    if valid.sources is not None:
        seconds += search_seconds(model, valid.sources, settings.validation_beam, hardware)
    return seconds + reading_seconds(model, valid.sources, valid.targets, hardware)


def _update_seconds(trainer: Trainer) -> float:
    """Some updates are made twice, and timed the second time, when their kernels are ready."""
    sample, started = [], time.perf_counter()
    trainer.model.train()
    for batch in random.Random(0).sample(list(trainer.batches), len(trainer.batches)):
        float(trainer.update(batch, 1))
        sample.append(batch)
        if time.perf_counter() - started > _SECONDS and (batch.labels.is_cpu or len(sample) > 20):
            break
    started = time.perf_counter()
    float(sum(trainer.update(batch, 1) for batch in sample))  # float() waits for a GPU
    return (time.perf_counter() - started) * _size(trainer.batches) / _size(sample)


def _growing_samples(count: int) -> list[list[int]]:
    """Of 16 rows, 64 and so on, up to all."""
    rows = random.Random(0).sample(range(count), count)
    return [
        rows[: 16 * 4**power] for power in range(count.bit_length()) if 4 ** (power + 1) < count or not power
    ]


def search_seconds(model: Transformer, sources: Sentences, beam: int, hardware: Hardware) -> float:
    """An untrained model never ends a sentence, so its outputs are cut a little after the source's length."""
    for rows in _growing_samples(len(sources)):
        sample, started = [sources[row] for row in rows], time.perf_counter()
        translate(model, sample, beam, hardware, LengthLimit(1, _LONGER))
        if (seconds := time.perf_counter() - started) > _SECONDS / 2:
            break
    return seconds * sum(map(len, sources)) / sum(map(len, sample))


def reading_seconds(
    model: Transformer, sources: Sentences | None, targets: Sentences, hardware: Hardware
) -> float:
    """Of the cross-entropy of these sentences."""
    for rows in _growing_samples(len(targets)):
        sample = [targets[row] for row in rows]
        batches = make_batches(sources and [sources[row] for row in rows], sample, 4000, hardware.device)
        started = time.perf_counter()
        with hardware.autocast():
            sentence_bits(model, batches)
        if (seconds := time.perf_counter() - started) > _SECONDS / 4:
            break
    return seconds * sum(map(len, targets)) / sum(map(len, sample))
