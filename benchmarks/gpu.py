"""Checks the engine on a GPU against the CPU, then times the paper's model on it.

    python benchmarks/gpu.py [--text SOURCE_FILE TARGET_FILE]

It needs only torch, sentencepiece and sacrebleu, and no install of this package. Without files it generates
text with Europarl's sentence lengths. It exits non-zero where a check fails.
"""

import argparse
import copy
import random
import sys
import tempfile
import time
import warnings
from pathlib import Path
from types import SimpleNamespace

import torch
from sacrebleu import corpus_chrf

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "workflow_scripts"))

from mtdifficulty import UserError
from mtdifficulty.models.engine.batches import make_batches
from mtdifficulty.models.engine.beam_search import LengthLimit, translate
from mtdifficulty.models.engine.loss import sentence_bits, smoothed_loss
from mtdifficulty.models.engine.training import Trainer
from mtdifficulty.models.engine.transformer import Transformer
from mtdifficulty.models.hardware import Hardware, set_up
from mtdifficulty.models.subwords import Vocabulary, train_subwords

# As in config.yaml, whose reader needs more packages.
MODEL = {
    "encoder_layers": 6,
    "decoder_layers": 6,
    "width": 512,
    "feed_forward": 2048,
    "heads": 8,
    "norm": "post",
    "tie_output": False,
    "dropout": 0.2,
}
TRAINING = {
    "optimizer": "adam",
    "learning_rate": 0.0001,
    "embedding_rate": None,
    "muon_rate": 0.015,
    "betas": (0.9, 0.999),
    "schedule": "fixed",
    "warmup_updates": 0,
    "label_smoothing": 0.2,
    "batch_tokens": 4000,
    "max_epochs": 200,
}
TINY = {"encoder_layers": 1, "decoder_layers": 1, "width": 64, "feed_forward": 64, "heads": 4, "norm": "pre"}
QUICK = {
    "optimizer": "muon",
    "learning_rate": 0.008,
    "schedule": "linear",
    "batch_tokens": 400,
    "max_epochs": 4,
}
SIZES = [8000, 8000]
STUDY_SUBWORDS = 7e9  # target subwords trained on in the paper's study: 2 million updates
CPU = Hardware(torch.device("cpu"), bf16=False)


def generated_text(rows: int, words: int, median_length: int) -> list[list[str]]:
    """Sources, and targets that spell each word backwards. Frequencies follow Zipf's law."""
    draw = random.Random(0)
    lexicon = ["".join(draw.choices("abdefgiklmnoprstu", k=draw.randint(3, 8))) for _ in range(words)]
    ranks = torch.arange(1, words + 1).reciprocal().cumsum(0).tolist()
    lengths = (1 + min(150, int(draw.lognormvariate(0, 0.5) * median_length)) for _ in range(rows))
    sources = [draw.choices(lexicon, cum_weights=ranks, k=length) for length in lengths]
    # Real translations differ in length from their sources, which decides how much of a batch is padding.
    targets = [[word[::-1] for word in row] for row in sources]
    if median_length > 10:
        targets = [(row * 2)[: 1 + int(len(row) * draw.lognormvariate(0, 0.15))] for row in targets]
    return [[" ".join(row) for row in side] for side in (sources, targets)]


def learn_subwords(sentences: list[str], size: int) -> Vocabulary:
    with tempfile.NamedTemporaryFile() as file:
        settings = SimpleNamespace(vocabulary=size, character_coverage=1.0)
        Path(file.name).write_bytes(train_subwords(sentences[:10_000], settings))
        return Vocabulary(Path(file.name))


def new_trainer(sides: list, sizes: list[int], model: dict, training: dict, hardware: Hardware) -> Trainer:
    torch.manual_seed(1)
    settings = SimpleNamespace(**TRAINING | training)
    built = Transformer(SimpleNamespace(**MODEL | model), *sizes).to(hardware.device)
    return Trainer(built, make_batches(*sides, settings.batch_tokens, hardware.device), settings, 1, hardware)


def check(hardware: Hardware) -> dict[str, bool]:
    """A tiny model learns a generated task, twice, and is then run on the CPU too."""
    text = generated_text(4200, 40, 5)
    vocabularies = [learn_subwords(side, 150) for side in text]
    sides = [vocabulary.encode(side) for vocabulary, side in zip(vocabularies, text, strict=True)]
    held_out, sizes, models = [side[:200] for side in sides], list(map(len, vocabularies)), []
    for _ in range(2):
        trainer = new_trainer(
            [side[200:] for side in sides], sizes, TINY | {"dropout": 0.05}, QUICK, hardware
        )
        for epoch in range(1, QUICK["max_epochs"] + 1):
            trainer.run_epoch(epoch)
        models.append(trainer.model.eval())
    model, on_cpu, fp32 = models[0], copy.deepcopy(models[0]).cpu(), Hardware(hardware.device, bf16=False)

    def outputs(model: Transformer, where: Hardware) -> list[str]:
        return vocabularies[1].decode([one.tokens for one in translate(model, held_out[0], 5, where)])

    def bits(model: Transformer, where: Hardware) -> torch.Tensor:
        return sentence_bits(model, make_batches(held_out[0], held_out[1][::-1], 400, where.device))

    bits_error = float((bits(model, fp32) / bits(on_cpu, CPU) - 1).abs().max())
    same = sum(a == b for a, b in zip(outputs(model, fp32), outputs(on_cpu, CPU), strict=True))
    chrf = corpus_chrf(outputs(model, hardware), [text[1][:200]]).score
    return {
        f"it learns a generated task, to chrF {chrf:.1f}": chrf > 80,
        "the same seed gives the same weights": all(map(torch.equal, *(one.parameters() for one in models))),
        f"each sentence's cross-entropy is within {bits_error:.1e} of the CPU's": bits_error < 1e-3,
        f"in fp32 {same} of 200 searches end as on the CPU": same >= 198,
    }


def check_gradients(sides: list, hardware: Hardware) -> dict[str, bool]:
    """Of the paper's model on one full batch. Each parameter is held to the CPU's by itself."""

    def gradients(where: Hardware) -> list[torch.Tensor]:
        trainer = new_trainer(sides, SIZES, {"dropout": 0}, {}, where)
        batch = max(trainer.batches, key=lambda batch: len(batch.labels))
        with where.autocast():
            logits = trainer.model(batch)
        loss = smoothed_loss(logits, batch.labels, TRAINING["label_smoothing"])
        return [part.cpu() for part in torch.autograd.grad(loss, list(trainer.model.parameters()))]

    expected, checks = gradients(CPU), {}
    for where in dict.fromkeys([Hardware(hardware.device, bf16=False), hardware]):
        most = 0.2 if where.bf16 else 0.01
        pairs = zip(gradients(where), expected, strict=True)
        error = float(torch.stack([(ours - exact).norm() / exact.norm() for ours, exact in pairs]).max())
        checks[f"in {where.precision} every gradient is within {error:.1e} of the CPU's"] = error < most
    return checks


def require(checks: dict[str, bool]) -> None:
    for claim, holds in checks.items():
        print("passed:" if holds else "FAILED:", claim)
    if not all(checks.values()):
        sys.exit(1)


def measure(sides: list, hardware: Hardware) -> None:
    trainer = new_trainer(sides, SIZES, {}, {}, hardware)
    first = trainer.run_epoch(1)
    if on_gpu := hardware.device.type == "cuda":
        torch.cuda.set_sync_debug_mode("warn")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        started = time.perf_counter()
        second = trainer.run_epoch(2)  # which ends by waiting for its loss
        seconds = time.perf_counter() - started
    require({f"the paper's model learns, from {first:.2f} to {second:.2f} bits": second < first})
    rate = sum(map(len, sides[1])) / seconds
    print(f"Training: {rate:,.0f} target subwords per second, in {len(trainer.batches)} updates.")
    print(f"The paper's study would train for {STUDY_SUBWORDS / rate / 3600:,.1f} hours.")
    if on_gpu:
        torch.cuda.set_sync_debug_mode("default")
        print(f"It held {torch.cuda.max_memory_allocated() / 1e9:.1f} GB at most.")
        waits = sum("synchroniz" in str(warning.message) for warning in caught)
        require({f"the host waited {waits} times in an epoch": waits <= 1})
    started, sources = time.perf_counter(), sides[0][:1600]
    translate(trainer.model, sources, 5, hardware, LengthLimit(ratio=1, extra=0))
    print(f"Beam 5: {len(sources) / (time.perf_counter() - started):,.1f} sentences per second.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--text", nargs=2, type=Path, help="UTF-8, one sentence per line")
    parser.add_argument("--rows", type=int, default=20_000, help="the most to train on")
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    options = parser.parse_args()
    try:
        hardware = set_up(options.device, "auto", 1)
    except UserError as error:
        sys.exit(str(error))
    name = torch.cuda.get_device_name() if options.device == "cuda" else "The CPU"
    print(f"{name}, PyTorch {torch.__version__}, {hardware.precision}.")
    require(check(hardware))
    files = [path.read_text("utf-8-sig").strip().split("\n")[: options.rows] for path in options.text or ()]
    text = files or generated_text(options.rows, 10_000, 25)
    sides = [learn_subwords(side, size).encode(side) for side, size in zip(text, SIZES, strict=True)]
    require(check_gradients(sides, hardware))
    measure(sides, hardware)


if __name__ == "__main__":
    main()
