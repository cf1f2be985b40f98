"""The built-in engine's jobs, from files to files."""

import logging
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch

from mtdifficulty.arguments import Machine, ModelInput
from mtdifficulty.config.systems import Precision, Recipe, Training
from mtdifficulty.files import read_lines
from mtdifficulty.files.checksums import checksum
from mtdifficulty.metrics.measurement import write_measurements
from mtdifficulty.metrics.surface import corpus_bleu
from mtdifficulty.metrics.xmi import xmi_scores
from mtdifficulty.models import finished
from mtdifficulty.models.engine import beam_search
from mtdifficulty.models.engine.batches import make_batches
from mtdifficulty.models.engine.checkpoints import ResumeStore, load_model, sole_writer
from mtdifficulty.models.engine.history import History
from mtdifficulty.models.engine.loss import sentence_bits
from mtdifficulty.models.engine.run_files import (
    Side,
    TrainingData,
    TrainingJob,
    read_training_data,
    translate_test_set,
    write_run,
)
from mtdifficulty.models.engine.training import Trainer
from mtdifficulty.models.engine.transformer import Transformer
from mtdifficulty.models.hardware import Hardware, set_up
from mtdifficulty.models.subwords import Vocabulary

_LOCK_WAIT = 3600  # seconds. A copy that a killed run left behind stops at the end of its epoch.
_SCORING_TOKENS = 4000
log = logging.getLogger(__name__)


def train(job: TrainingJob, recipe: Recipe, target: Side, source: Side | None = None) -> None:
    """Trains a translation model from scratch, or with no source a language model; or resumes it."""
    hardware = job.hardware(recipe.precision)

    def fit(store: ResumeStore) -> None:
        data = read_training_data(source, target, recipe.training)
        torch.manual_seed(job.seed)
        fit_model(Transformer(recipe.model, *data.vocabularies), data, recipe.training, job, hardware, store)

    train_once(fit, identity(job, recipe, source, target), job.output)


def identity(job: TrainingJob, recipe: Recipe, source: Side | None, target: Side) -> dict[str, object]:
    """What saved state must share with a job to be resumed by it."""
    return {
        **{f"model.{key}": value for key, value in recipe.model},
        **{f"training.{key}": value for key, value in recipe.training},
        "precision": recipe.precision,
        "seed": job.seed,
        "data": [checksum(path) for path in (*(source or ()), *target)],
        "version": job.version,
    }


def train_once(fit: Callable[[ResumeStore], None], identity: dict[str, object], output: Path) -> None:
    """Calls `fit` with the job's saved state, one copy at a time, unless the job has finished before."""
    resume = output / finished.RESUME
    with sole_writer(resume, _LOCK_WAIT):
        store = ResumeStore(resume, identity)
        if finished.take_back(output, identity):
            log.info("This model was already trained, on the same data with the same settings.")
        else:
            fit(store)
            finished.record(output, identity)
        store.clear()


def fit_model(
    model: Transformer,
    data: TrainingData,
    settings: Training,
    job: TrainingJob,
    hardware: Hardware,
    store: ResumeStore,
    batches_per_update: int = 1,
    by_bleu: bool = False,
) -> list[str]:
    """Trains any model and writes its run's files. Returns the first epoch's validation translations."""
    train, valid = (
        make_batches(pairs.sources, pairs.targets, settings.batch_tokens, hardware.device, job.seed)
        for pairs in (data.train, data.valid)
    )
    trainer = Trainer(model.to(hardware.device), train, settings, job.seed, hardware, batches_per_update)
    history = History(store, settings, hardware.device.type, hardware.precision, by_bleu)

    def validation_bleu() -> float | None:
        if data.valid.sources is None:
            return None
        found = beam_search.translate(model, data.valid.sources, settings.validation_beam, hardware)
        outputs = data.target_vocabulary.decode([hypothesis.tokens for hypothesis in found])
        history.kept.setdefault("first_epoch", outputs)
        return corpus_bleu(outputs, data.references, job.language)

    updates = trainer.updates_per_epoch
    log.info("On the %s in %s, %d updates per epoch.", hardware.device, hardware.precision, updates)
    trainer.fit(valid, validation_bleu, history)
    write_run(job.output, model, history.progress, data)
    return history.kept.get("first_epoch", [])


def translate(
    sources: Sequence[ModelInput],
    target_subwords: Path,
    beam: int,
    precision: Precision,
    output: Path,
    machine: Machine,
) -> None:
    """Translates the test set from each source into one target."""
    hardware = set_up(machine.device, precision, machine.threads, output)
    search = partial(beam_search.translate, beam=beam, hardware=hardware)
    translate_test_set(sources, target_subwords, search, hardware, output)


def xmi(
    sources: Sequence[ModelInput], target: ModelInput, resamples: int, output: Path, machine: Machine
) -> None:
    """Measures the cross-mutual information from each source. The target's weights are a language model's."""
    device = set_up(machine.device, "fp32", machine.threads).device
    lm_bits, scores = reference_bits(None, target, device), {}
    for source in sources:
        mt_bits = reference_bits(source, target, device)
        scores[source.language, target.language] = xmi_scores(lm_bits, mt_bits, resamples)
    write_measurements(output, scores)


def reference_bits(source: ModelInput | None, target: ModelInput, device: torch.device) -> np.ndarray:
    """Each test reference's bits, in fp32, given the source or under the language model."""
    sources, source_size = None, None
    if source is not None:
        vocabulary = Vocabulary(source.subwords)
        sources, source_size = vocabulary.encode(read_lines(source.text)), len(vocabulary)
    vocabulary = Vocabulary(target.subwords)
    model = load_model((source or target).weights, (source_size, len(vocabulary)), device)
    batches = make_batches(sources, vocabulary.encode(read_lines(target.text)), _SCORING_TOKENS, device)
    return sentence_bits(model, batches).numpy()
