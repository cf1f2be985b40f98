"""The fairseq engine's jobs. fairseq computes; when to stop and what to keep is decided here."""

import logging
import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import torch

from mtdifficulty.arguments import Machine, ModelInput
from mtdifficulty.config.systems import Recipe
from mtdifficulty.metrics.surface import corpus_bleu
from mtdifficulty.models.engine.checkpoints import ResumeStore
from mtdifficulty.models.engine.history import History
from mtdifficulty.models.engine.run_files import (
    Side,
    TrainingJob,
    read_training_data,
    translate_test_set,
    write_run,
)
from mtdifficulty.models.engine.steps import identity, train_once
from mtdifficulty.models.engine.transformer import Transformer
from mtdifficulty.models.fairseq import commands
from mtdifficulty.models.fairseq.commands import Report
from mtdifficulty.models.fairseq.process import Worker, start_fairseq
from mtdifficulty.models.fairseq.weights import from_fairseq
from mtdifficulty.models.hardware import Hardware

_PRECISION = "fp32"  # fairseq's bf16 is for TPUs
log = logging.getLogger(__name__)


def train(job: TrainingJob, recipe: Recipe, source: Side, target: Side) -> None:
    """Trains a translation model with fairseq, or resumes it."""
    with start_fairseq(job.device, job.threads) as worker:
        train_model(worker, job, recipe, source, target)


def train_model(worker: Worker, job: TrainingJob, recipe: Recipe, source: Side, target: Side) -> None:
    def fit(store: ResumeStore) -> None:
        data = read_training_data(source, target, recipe.training)
        history = History(store, recipe.training, worker.device, _PRECISION)

        def go_on(report: Report) -> bool:
            if report.epoch == 0:
                history.progress.untrained_loss = report.valid_loss
                return True
            valid_bleu = None
            if math.isfinite(report.valid_loss):
                valid_bleu = corpus_bleu(
                    data.target_vocabulary.decode(report.outputs), data.references, job.language
                )
            history.add(
                report.train_loss, report.valid_loss, valid_bleu, report.updates, report.seconds, report.state
            )
            return not history.progress.finished

        saved = history.resume()
        start = (len(history.progress.epochs), saved) if saved else None
        log.info("On the %s in %s.", worker.device, _PRECISION)
        try:
            commands.train(
                worker, (data.train, data.valid), data.vocabularies, recipe, job.seed, go_on, start
            )
        except FloatingPointError:
            history.add(math.nan, math.nan, None, 0, 0, {})  # raises, as any epoch with no loss does
        model = Transformer(recipe.model, *data.vocabularies)
        model.load_state_dict(from_fairseq(history.best, model.state_dict()))
        write_run(job.output, model, history.progress, data)

    # Both engines compare this key, so that neither resumes the other's state.
    engine = {"version": f"fairseq {job.version}"}
    train_once(fit, identity(job, recipe, source, target) | engine, job.output)


def translate(
    sources: Sequence[ModelInput], target_subwords: Path, beam: int, output: Path, machine: Machine
) -> None:
    """Translates the test set from each source into one target, with fairseq."""
    with start_fairseq(machine.device, machine.threads) as worker:
        search = partial(commands.generate, worker, beam=beam)
        translate_test_set(sources, target_subwords, search, Hardware(torch.device("cpu"), False), output)
