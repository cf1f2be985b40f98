"""The built-in engine's jobs, from files to files."""

import logging
from collections.abc import Callable
from dataclasses import astuple
from pathlib import Path

import numpy as np
import torch

from mtdifficulty.config.systems import Recipe, Training
from mtdifficulty.files.checksums import checksum
from mtdifficulty.models import finished
from mtdifficulty.models.engine.batches import make_batches
from mtdifficulty.models.engine.beam_search import translate
from mtdifficulty.models.engine.checkpoints import ResumeStore, load_model, sole_writer
from mtdifficulty.models.engine.history import History
from mtdifficulty.models.engine.loss import sentence_bits
from mtdifficulty.models.engine.run_files import (
    Folders,
    Side,
    TrainingData,
    read_training_data,
    write_run,
)
from mtdifficulty.models.engine.training import Trainer
from mtdifficulty.models.engine.transformer import Transformer
from mtdifficulty.models.hardware import Hardware

Bleu = Callable[[list[str], list[str]], float]  # of outputs and references
_LOCK_WAIT = 3600  # seconds. A copy that a killed run left behind stops at the end of its epoch.
_SCORING_TOKENS = 4000
log = logging.getLogger(__name__)


def identity(source: Side | None, target: Side, recipe: Recipe, seed: int, version: int) -> dict[str, object]:
    """What saved state must share with a job to be resumed by it."""
    files = [*(astuple(source) if source else ()), *astuple(target)]
    return {
        **{f"model.{key}": value for key, value in recipe.model},
        **{f"training.{key}": value for key, value in recipe.training},
        "precision": recipe.precision,
        "seed": seed,
        "data": [checksum(path) for path in files],
        "version": version,
    }


def train_model(
    source: Side | None,
    target: Side,
    recipe: Recipe,
    seed: int,
    version: int,
    hardware: Hardware,
    bleu: Bleu,
    resume: Path,
    output: Path,
) -> None:
    """Trains a translation model, or with no source a language model."""

    def train(store: ResumeStore) -> None:
        data = read_training_data(source, target, recipe.training)
        torch.manual_seed(seed)
        model = Transformer(recipe.model, *data.vocabularies)
        fit_model(model, data, recipe.training, seed, hardware, bleu, store, output)

    train_once(train, identity(source, target, recipe, seed, version), resume, output)


def train_once(
    train: Callable[[ResumeStore], None], job: dict[str, object], resume: Path, output: Path
) -> None:
    """Calls `train` with the job's saved state, one copy at a time, unless the job has finished before."""
    with sole_writer(resume, _LOCK_WAIT):
        store = ResumeStore(resume, job)
        if finished.take_back(resume, output, job):
            log.info("This model was already trained, on the same data with the same settings.")
        else:
            train(store)
            finished.record(resume, output, job)
        store.clear()


def fit_model(
    model: Transformer,
    data: TrainingData,
    settings: Training,
    seed: int,
    hardware: Hardware,
    bleu: Bleu,
    store: ResumeStore,
    output: Path,
    batches_per_update: int = 1,
    by_bleu: bool = False,
) -> list[str]:
    """Trains any model and writes its run's files. Returns the first epoch's validation translations."""
    train, valid = (
        make_batches(pairs.sources, pairs.targets, settings.batch_tokens, hardware.device, seed)
        for pairs in (data.train, data.valid)
    )
    trainer = Trainer(model.to(hardware.device), train, settings, seed, hardware, batches_per_update)
    history = History(store, settings, hardware.device.type, hardware.precision, by_bleu)

    def validation_bleu() -> float | None:
        if data.valid.sources is None:
            return None
        found = translate(model, data.valid.sources, settings.validation_beam, hardware)
        outputs = data.target_vocabulary.decode([hypothesis.tokens for hypothesis in found])
        history.kept.setdefault("first_epoch", outputs)
        return bleu(outputs, data.references)

    updates = trainer.updates_per_epoch
    log.info("On the %s in %s, %d updates an epoch.", hardware.device, hardware.precision, updates)
    trainer.fit(valid, validation_bleu, history)
    write_run(output, model, history.progress, data)
    return history.kept.get("first_epoch", [])


def reference_bits(source: str | None, target: str, folders: Folders, device: torch.device) -> np.ndarray:
    """Each test reference's bits, in fp32, given the source or under the language model."""
    sources, source_size = None, None
    if source is not None:
        vocabulary = folders.vocabulary(source)
        sources, source_size = vocabulary.encode(folders.test_set(source)), len(vocabulary)
    vocabulary = folders.vocabulary(target)
    model = load_model(folders.weights(source, target), (source_size, len(vocabulary)), device)
    batches = make_batches(sources, vocabulary.encode(folders.test_set(target)), _SCORING_TOKENS, device)
    return sentence_bits(model, batches).numpy()
