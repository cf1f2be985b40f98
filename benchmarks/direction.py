"""The direction on which training and decoding are timed: German to Spanish, in the demo's longer strings."""

import random
import shutil
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from inputs import demo_text

from mtdifficulty.config import load_study
from mtdifficulty.config.systems import Recipe, Subwords
from mtdifficulty.models.engine.run_files import Pairs
from mtdifficulty.models.subwords import Vocabulary, train_subwords

SOURCE, TARGET = "de", "es"
TEST_ROWS = 800
HAS_FAIRSEQ = shutil.which("fairseq-train") is not None
SMALL = {"width": 128, "feed_forward": 512, "heads": 4, "encoder_layers": 2, "decoder_layers": 2}
# The paper's recipe would need hours to teach a small model anything.
QUICK_MODEL = SMALL | {"norm": "pre", "tie_output": True, "dropout": 0.1}
QUICK_TRAINING = {
    "learning_rate": 0.003,
    "betas": [0.9, 0.98],
    "schedule": "linear",
    "warmup_updates": 50,
    "label_smoothing": 0.1,
    "batch_tokens": 1000,
    "max_epochs": 3,
}
MUON_TRAINING = QUICK_TRAINING | {"optimizer": "muon", "embedding_rate": 0.008}


@cache
def text() -> tuple[list[str], list[str]]:
    """Sources and targets, shuffled. The first TEST_ROWS are never trained on."""
    both = demo_text([SOURCE, TARGET])
    pairs = [pair for pair in zip(both[SOURCE], both[TARGET], strict=True) if 8 <= len(pair[1].split()) <= 80]
    random.Random(1).shuffle(pairs)
    return [source for source, _ in pairs], [target for _, target in pairs]


@dataclass(frozen=True)
class Encoded:
    train: Pairs
    test: Pairs
    sizes: tuple[int, int]
    target_vocabulary: Vocabulary
    references: list[str]


@cache
def encoded(size: int) -> Encoded:
    return encode(*text(), size)


def encode(source_text: list[str], target_text: list[str], size: int) -> Encoded:
    vocabularies = []
    for sentences in source_text, target_text:
        with tempfile.NamedTemporaryFile() as file:
            path = Path(file.name)
            path.write_bytes(
                train_subwords(sentences[TEST_ROWS:], Subwords(vocabulary=size, character_coverage=1))
            )
            vocabularies.append(Vocabulary(path))
    sources, targets = vocabularies[0].encode(source_text), vocabularies[1].encode(target_text)
    return Encoded(
        Pairs(sources[TEST_ROWS:], targets[TEST_ROWS:]),
        Pairs(sources[:TEST_ROWS], targets[:TEST_ROWS]),
        (len(vocabularies[0]), len(vocabularies[1])),
        vocabularies[1],
        target_text[:TEST_ROWS],
    )


def recipe(model: dict, training: dict) -> Recipe:
    """The paper's, but for these settings."""
    return load_study({"model": model, "training": training}).recipe("transformer")
