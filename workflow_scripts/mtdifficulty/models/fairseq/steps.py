"""The fairseq engine's jobs. fairseq computes; when to stop and what to keep is decided here."""

import logging
import math
from collections.abc import Callable
from pathlib import Path

from mtdifficulty.config.systems import Recipe
from mtdifficulty.models.engine.checkpoints import ResumeStore
from mtdifficulty.models.engine.history import History
from mtdifficulty.models.engine.run_files import Side, read_training_data, write_run
from mtdifficulty.models.engine.steps import identity, train_once
from mtdifficulty.models.engine.transformer import Transformer
from mtdifficulty.models.fairseq import commands as fairseq_commands
from mtdifficulty.models.fairseq.commands import Report
from mtdifficulty.models.fairseq.process import Worker
from mtdifficulty.models.fairseq.weights import from_fairseq

_PRECISION = "fp32"  # fairseq's bf16 is for TPUs
log = logging.getLogger(__name__)


def train_model(
    source: Side,
    target: Side,
    recipe: Recipe,
    seed: int,
    version: int,
    worker: Worker,
    bleu: Callable[[list[str], list[str]], float],
    resume: Path,
    output: Path,
) -> None:
    """Trains a translation model, or resumes it. `bleu` takes outputs and references."""
    # A key that both engines compare, so that neither resumes the other's state.
    job = identity(source, target, recipe, seed, version) | {"version": f"fairseq {version}"}

    def train(store: ResumeStore) -> None:
        data = read_training_data(source, target, recipe.training)
        history = History(store, recipe.training, worker.device, _PRECISION)

        def go_on(report: Report) -> bool:
            if report.epoch == 0:
                history.progress.untrained_loss = report.valid_loss
                return True
            valid_bleu = None
            if math.isfinite(report.valid_loss):
                valid_bleu = bleu(data.target_vocabulary.decode(report.outputs), data.references)
            history.add(
                report.train_loss, report.valid_loss, valid_bleu, report.updates, report.seconds, report.state
            )
            return not history.progress.finished

        saved = history.resume()
        start = (len(history.progress.epochs), saved) if saved else None
        log.info("On the %s in %s.", worker.device, _PRECISION)
        try:
            fairseq_commands.train(
                worker, (data.train, data.valid), data.vocabularies, recipe, seed, go_on, start
            )
        except FloatingPointError:
            history.add(math.nan, math.nan, None, 0, 0, {})  # raises, as any epoch with no loss does
        model = Transformer(recipe.model, *data.vocabularies)
        model.load_state_dict(from_fairseq(history.best, model.state_dict()))
        write_run(output, model, history.progress, data)

    train_once(train, job, resume, output)
