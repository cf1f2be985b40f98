"""A model of 2 + 2 layers, 128 wide, which is trained first so that its outputs end as real ones do."""

import direction
import torch
from decoding import compare
from timing import Timing

from mtdifficulty.models.engine.batches import make_batches
from mtdifficulty.models.engine.beam_search import LENGTH_LIMIT
from mtdifficulty.models.engine.training import Trainer
from mtdifficulty.models.engine.transformer import Transformer
from mtdifficulty.models.hardware import set_up


def run(threads: int) -> Timing:
    data, hardware = direction.encoded(2000), set_up("cpu", "auto", threads)
    recipe = direction.recipe(direction.QUICK_MODEL, direction.MUON_TRAINING)
    settings = recipe.training
    torch.manual_seed(1)
    model = Transformer(recipe.model, *data.sizes)
    batches = make_batches(data.train.sources, data.train.targets, settings.batch_tokens, hardware.device)
    trainer = Trainer(model, batches, settings, 1, hardware)
    for epoch in range(1, settings.max_epochs + 1):
        trainer.run_epoch(epoch)
    return compare(model, data.test.sources, LENGTH_LIMIT, threads)
