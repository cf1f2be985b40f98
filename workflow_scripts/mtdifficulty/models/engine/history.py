"""What every engine does between epochs: record one, keep the best weights, and save enough to resume."""

import logging
import math
import time
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from torch import Tensor

from mtdifficulty import UserError
from mtdifficulty.config.systems import Training
from mtdifficulty.files import is_superseded
from mtdifficulty.models.engine.checkpoints import ResumeStore
from mtdifficulty.models.progress import Epoch, Progress

State = Mapping[str, Mapping[str, Tensor]]  # an engine's groups of tensors, with the weights under "model"
# On a GPU an epoch takes seconds, and a state of 0.7 GB after each would swamp a shared file system.
_SMALL_STATE, _BYTES_PER_SECOND = 50e6, 2e6
_LONGEST_WAIT = 600  # seconds
log = logging.getLogger(__name__)


class History:
    def __init__(
        self, store: ResumeStore, settings: Training, device: str, precision: str, by_bleu: bool = False
    ) -> None:
        self._store, self._hardware = store, (device, precision)
        self.progress = Progress(settings, math.nan, by_bleu=by_bleu)
        self.best: Mapping[str, Tensor] = {}
        self.kept: dict[str, Any] = {}  # what a caller puts here is saved and resumed with the weights
        self._saved_at = time.monotonic()

    @property
    def next_epoch(self) -> int:
        return len(self.progress.epochs) + 1

    def resume(self) -> State | None:
        """The state after the last saved epoch, if there is one."""
        if (saved := self._store.load()) is None:
            return None
        state, record = saved
        self.progress.untrained_loss = record["untrained"]
        self.progress.epochs = [Epoch(**epoch) for epoch in record["epochs"]]
        if (before := self.progress.epochs[-1].precision) != self._hardware[1]:
            raise UserError(
                f"This model began in {before}, and 'precision: auto' gives {self._hardware[1]} here. Go on "
                f"where it gives {before}, or delete {self._store.path} to start afresh."
            )
        self.kept.update(record["kept"])
        self.best = state.pop("best", state["model"])
        log.info("Resuming after epoch %d.", len(self.progress.epochs))
        return state

    def add(
        self,
        train_loss: float,
        valid_loss: float,
        bleu: float | None,
        updates: int,
        seconds: float,
        state: State,
    ) -> None:
        """Records the next epoch. Raises where the run has diverged."""
        epoch, progress = self.next_epoch, self.progress
        progress.add(Epoch(epoch, train_loss, valid_loss, bleu, updates, round(seconds, 3), *self._hardware))
        if improved := progress.best_epoch == epoch:
            self.best = {name: tensor.clone() for name, tensor in state["model"].items()}
        if not progress.finished and self._is_time_to_save(state):  # at the end, the model itself is written
            epochs = list(map(asdict, progress.epochs))
            record = {"untrained": progress.untrained_loss, "epochs": epochs, "kept": self.kept}
            self._store.save({**state, "best": {} if improved else self.best}, record)
            self._saved_at = time.monotonic()
        shown_bleu = "" if bleu is None else f", BLEU {bleu:.2f}"
        log.info(
            "epoch %d: train %.3f, valid %.3f%s, %.1f s", epoch, train_loss, valid_loss, shown_bleu, seconds
        )

    def _is_time_to_save(self, state: State) -> bool:
        size = sum(tensor.nbytes for group in state.values() for tensor in group.values())
        wait = min((size - _SMALL_STATE) / _BYTES_PER_SECOND, _LONGEST_WAIT)
        # Saving is also where a job learns that a later run has replaced it.
        return time.monotonic() - self._saved_at >= wait or is_superseded()
