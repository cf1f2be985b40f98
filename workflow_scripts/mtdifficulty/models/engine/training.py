"""The training loop: epochs of shuffled batches, and validation."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor

from mtdifficulty.models.engine.batches import Batch
from mtdifficulty.models.engine.loss import sentence_bits, smoothed_loss
from mtdifficulty.models.engine.optimizer import Optimizer
from mtdifficulty.models.engine.transformer import Transformer
from mtdifficulty.models.hardware import Hardware

if TYPE_CHECKING:
    from mtdifficulty.config.systems import Training
    from mtdifficulty.models.engine.history import History


class Trainer:
    def __init__(
        self,
        model: Transformer,
        batches: Sequence[Batch],
        settings: Training,
        seed: int,
        hardware: Hardware,
        batches_per_update: int = 1,
    ) -> None:
        self.model, self.batches, self.settings = model, batches, settings
        self.seed, self.hardware, self.batches_per_update = seed, hardware, batches_per_update
        self.updates_per_epoch = math.ceil(len(batches) / batches_per_update)
        self.optimizer = Optimizer(model, settings, settings.max_epochs * self.updates_per_epoch, hardware)

    def update(self, batch: Batch, number: int, more: Sequence[Batch] = ()) -> Tensor:
        """One update, from this batch and any `more`.

        Returns their summed loss, left on the device so that nothing waits for it.
        """
        tokens = _tokens([batch, *more])
        loss = sum((self._backward(other, tokens) for other in more), self._backward(batch, tokens))
        self.optimizer.step(number)
        return loss

    def _backward(self, batch: Batch, tokens: int) -> Tensor:
        with self.hardware.autocast():
            logits = self.model.logits(self.model.decoder_states(batch))
        loss = smoothed_loss(logits, batch.labels, self.settings.label_smoothing)
        (loss / tokens).backward()
        return loss.detach()

    def shuffled_groups(self, random: np.random.Generator) -> list[list[Batch]]:
        """The batches of each update."""
        shuffled = [self.batches[index] for index in random.permutation(len(self.batches))]
        size = self.batches_per_update
        return [shuffled[start : start + size] for start in range(0, len(shuffled), size)]

    def run_epoch(self, epoch: int) -> float:
        """Returns the training loss. Seed and epoch fix order and dropout, so no random state is saved."""
        random = np.random.default_rng([self.seed, epoch])
        torch.manual_seed(random.integers(2**62))
        self.model.train()
        order = enumerate(self.shuffled_groups(random), start=(epoch - 1) * self.updates_per_epoch + 1)
        losses = [self.update(first, number, more) for number, (first, *more) in order]
        return float(torch.stack(losses).double().sum()) / _tokens(self.batches) / math.log(2)

    def validation_loss(self, valid: Sequence[Batch]) -> float:
        with self.hardware.autocast():
            return float(sentence_bits(self.model, valid).sum()) / _tokens(valid)

    def fit(self, valid: Sequence[Batch], bleu: Callable[[], float | None], history: History) -> None:
        """Trains to the end, from the last saved epoch if there is one, and leaves the model at its best."""
        progress = history.progress
        progress.chance_loss = math.log2(self.model.vocabularies[1])
        if saved := history.resume():
            self.model.load_state_dict(saved["model"])
            for name, tensor in self.optimizer.state.items():
                tensor.copy_(saved["optimizer"][name])
            del saved
        else:
            progress.untrained_loss = self.validation_loss(valid)
        while not progress.finished:
            epoch, start = history.next_epoch, time.perf_counter()
            train_loss, valid_loss = self.run_epoch(epoch), self.validation_loss(valid)
            valid_bleu = bleu() if math.isfinite(valid_loss) else None
            updates, seconds = epoch * self.updates_per_epoch, time.perf_counter() - start
            state = {"model": self.model.state_dict(), "optimizer": self.optimizer.state}
            history.add(train_loss, valid_loss, valid_bleu, updates, seconds, state)
        self.model.load_state_dict(history.best)


def _tokens(batches: Sequence[Batch]) -> int:
    return sum(len(batch.labels) for batch in batches)
