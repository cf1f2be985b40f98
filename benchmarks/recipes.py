"""What precision and optimiser do to chrF, and to the time until a given chrF, on one direction.

    python benchmarks/recipes.py SOURCE_FILE TARGET_FILE

The files have a sentence a line. Every run trains the same model of 2 + 2 layers, 128 wide, on one thread.
It fails where bf16's mean chrF lies further below fp32's than the seeds spread.
"""

import random
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

import click
import direction
import torch
from mtdifficulty.cli.options import INPUT_FILE
from sacrebleu import corpus_chrf

from mtdifficulty.files import read_lines
from mtdifficulty.models.engine.batches import make_batches
from mtdifficulty.models.engine.beam_search import translate
from mtdifficulty.models.engine.training import Trainer
from mtdifficulty.models.engine.transformer import Transformer
from mtdifficulty.models.hardware import set_up

SEEDS = [1, 2, 3]
PAPER = "the paper's Adam"
RECIPES = {
    PAPER: (direction.SMALL, {}),
    "Adam at a high rate": (direction.QUICK_MODEL, direction.QUICK_TRAINING),
    "Muon": (direction.QUICK_MODEL, direction.MUON_TRAINING),
}


def train(
    data: direction.Encoded, name: str, epochs: int, every: int, seed: int = 1, precision: str = "auto"
) -> Iterator[tuple[int, float, float]]:
    """Every so many epochs: the epoch, the CPU seconds of training so far, and the test chrF at beam 5."""
    model_settings, training = RECIPES[name]
    recipe = direction.recipe(model_settings, training | {"max_epochs": epochs})
    hardware = set_up("cpu", precision, 1)
    torch.manual_seed(seed)
    model = Transformer(recipe.model, *data.sizes)
    budget = recipe.training.batch_tokens
    batches = make_batches(data.train.sources, data.train.targets, budget, hardware.device, seed)
    trainer, seconds = Trainer(model, batches, recipe.training, seed, hardware), 0.0
    for epoch in range(1, epochs + 1):
        started = time.process_time()
        trainer.run_epoch(epoch)
        seconds += time.process_time() - started
        if epoch % every == 0:
            found = translate(model, data.test.sources, 5, hardware)
            outputs = data.target_vocabulary.decode([one.tokens for one in found])
            chrf = corpus_chrf(outputs, [data.references]).score
            click.echo(
                f"{name}, {hardware.precision}, seed {seed}: {epoch} epochs, {seconds:.0f} s, chrF {chrf:.1f}"
            )
            yield epoch, seconds, chrf


@click.command(help=__doc__)
@click.argument("files", nargs=2, type=INPUT_FILE)
@click.option("--epochs", default=100, show_default=True, help="Of the paper's recipe; a multiple of 20.")
def main(files: tuple[Path, Path], epochs: int) -> None:
    by_source = dict(zip(*map(read_lines, files), strict=True))  # so that no test source is trained on
    pairs = random.Random(1).sample(list(by_source.items()), len(by_source))
    data = direction.encode(*map(list, zip(*pairs, strict=True)), size=2000)

    bf16, fp32 = (
        [next(train(data, "Muon", 4, 4, seed, precision))[2] for seed in SEEDS]
        for precision in ("bf16", "fp32")
    )
    spread = statistics.mean(max(runs) - min(runs) for runs in (bf16, fp32))
    loss = statistics.mean(fp32) - statistics.mean(bf16)
    click.echo(f"bf16 scores {-loss:+.2f} against fp32; the seeds spread over {spread:.2f}.")
    if loss > spread:
        raise SystemExit("bf16 costs quality.")

    *_, (_, slow, goal) = train(data, PAPER, epochs, 20)
    for name in ("Adam at a high rate", "Muon"):
        # A schedule that ends at zero needs a run for each length.
        runs = [next(train(data, name, length, length)) for length in (1, 2, 3, 4, 6)]
        if enough := [seconds for _, seconds, chrf in runs if chrf >= goal]:
            click.echo(f"{name} reaches chrF {goal:.1f} in {enough[0]:.0f} s; {PAPER} takes {slow:.0f} s.")
        else:
            click.echo(f"{name} does not reach chrF {goal:.1f}, which {PAPER} does in {slow:.0f} s.")


if __name__ == "__main__":
    main()
