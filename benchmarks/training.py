"""Training against fairseq-train: the same weights, batches and recipe, with dropout.

Each side's quickest of four epochs counts, without validation: a study has dozens, and the first sets up.
"""

from functools import partial

import direction
import torch
from timing import Timing, timed

from mtdifficulty.config.systems import Recipe
from mtdifficulty.models.engine.batches import make_batches
from mtdifficulty.models.engine.run_files import Pairs
from mtdifficulty.models.engine.training import Trainer
from mtdifficulty.models.engine.transformer import Transformer
from mtdifficulty.models.fairseq import commands
from mtdifficulty.models.fairseq.process import start_fairseq
from mtdifficulty.models.fairseq.weights import to_fairseq
from mtdifficulty.models.hardware import Hardware, set_up

_VALID_ROWS = 8
_TOLERANCE = 0.1  # of the fall in validation loss; the two draw other dropout masks


def compare(model: dict, vocabulary: int, updates: int, threads: int) -> Timing:
    data, recipe = direction.encoded(vocabulary), direction.recipe(model, {"max_epochs": 4})
    hardware = set_up("cpu", "auto", threads)
    train = _spread_batches(data.train, recipe, updates)
    valid = Pairs(data.test.sources[:_VALID_ROWS], data.test.targets[:_VALID_ROWS])

    def initial() -> Transformer:
        torch.manual_seed(1)
        return Transformer(recipe.model, *data.sizes)

    ours, loss = _ours(initial(), train, valid, recipe, hardware)
    in_fp32, fp32_loss = _ours(initial(), train, valid, recipe, Hardware(hardware.device, bf16=False))
    tokens = sum(map(len, train.targets))
    note = f"{tokens} target subwords, {tokens / ours:.0f} a second in {hardware.precision}"
    if not direction.HAS_FAIRSEQ:
        return Timing("fairseq-train", ours, None, note, in_fp32)
    reports = []
    with start_fairseq("cpu", threads) as worker:
        start = 0, {"model": to_fairseq(initial().state_dict())}
        commands.train(
            worker, (train, valid), data.sizes, recipe, 1, lambda report: not reports.append(report), start
        )
    untrained, theirs = reports[0].valid_loss, reports[-1].valid_loss
    note += f"; validation loss fell from {untrained:.2f} to {loss:.2f} bits, and in fairseq to {theirs:.2f}"
    if max(abs(loss - theirs), abs(fp32_loss - theirs)) > _TOLERANCE * (untrained - theirs):
        raise SystemExit(f"The engines disagree: {note}; in fp32 to {fp32_loss:.2f}.")
    return Timing("fairseq-train", ours, min(report.train_seconds for report in reports[1:]), note, in_fp32)


def _spread_batches(pairs: Pairs, recipe: Recipe, count: int) -> Pairs:
    """The rows of so many of the whole corpus's batches, from short sentences to long."""
    batches = make_batches(pairs.sources, pairs.targets, recipe.training.batch_tokens, torch.device("cpu"))
    rows = [row for part in range(count) for row in batches[int((part + 0.5) * len(batches) / count)].rows]
    return Pairs([pairs.sources[row] for row in rows], [pairs.targets[row] for row in rows])


def _ours(
    model: Transformer, train: Pairs, valid: Pairs, recipe: Recipe, hardware: Hardware
) -> tuple[float, float]:
    """Seconds, and the validation loss."""
    batches, held_out = (
        make_batches(part.sources, part.targets, recipe.training.batch_tokens, hardware.device)
        for part in (train, valid)
    )
    trainer = Trainer(model, batches, recipe.training, 1, hardware)
    epochs = range(1, recipe.training.max_epochs + 1)
    return min(timed(partial(trainer.run_epoch, epoch))[1] for epoch in epochs), trainer.validation_loss(
        held_out
    )
