"""BERTScore of seven sources into one target, against bert-score called once a direction.

Each side loads multilingual BERT once, within its time. bert-score runs in fp32, its only precision. The
outputs are real sentences with errors of their own, so that hardly two are the same.
"""

import random
from pathlib import Path

import bert_score
import numpy as np
import transformers
from inputs import cached_model, demo_text
from timing import Timing, timed

from mtdifficulty.config import load_study
from mtdifficulty.difficulty.bertscore import BertScorer
from mtdifficulty.models.hardware import Hardware, set_up

SETTINGS = load_study().scoring.bertscore
TARGET = "nl"
SOURCES = 7
ROWS = 64
WORD_ERRORS = 0.4
PEER_BATCH = 16  # sentences; on the CPU, 8 and 32 are no faster, and its default of 64 is slower
TOLERANCE = 0.002

Outputs = dict[str, list[str]]


def run(threads: int) -> Timing:
    model, (references, outputs) = cached_model(SETTINGS.model), _texts()
    transformers.AutoModel.from_pretrained(model)  # so that neither side pays for the imports
    usual, plain = (set_up("cpu", precision, threads) for precision in ("auto", "fp32"))
    found, ours = timed(lambda: _ours(model, usual, outputs, references))
    exact, fp32 = timed(lambda: _ours(model, plain, outputs, references))
    expected, theirs = timed(lambda: _peer(model, outputs, references))
    gap, fp32_gap = (np.abs(scores - expected).max() for scores in (found, exact))
    distinct = len(set(references).union(*outputs.values()))
    note = (
        f"{SOURCES} sources of {ROWS} rows, {distinct} distinct sentences; a direction's mean differs by "
        f"{gap:.5f} at most in {usual.precision} and {fp32_gap:.5f} in fp32, which is {theirs / fp32:.2f}x"
    )
    if not max(gap, fp32_gap) <= TOLERANCE:
        raise SystemExit(f"bertscore: {note}.")
    return Timing("bert-score", ours, theirs, note, fp32)


def _texts() -> tuple[list[str], Outputs]:
    lines = [
        line for line in demo_text(["en", TARGET])[TARGET] if 8 <= len(line.split()) <= 40 and "{" not in line
    ]
    rng, words = random.Random(1), " ".join(lines).split()
    references = rng.sample(lines, ROWS)

    def with_errors(line: str) -> str:
        """A wrong word is left out, or becomes one or two others."""
        return " ".join(
            written
            for word in line.split()
            for written in (rng.sample(words, rng.randrange(3)) if rng.random() < WORD_ERRORS else [word])
        )

    return references, {str(source): list(map(with_errors, references)) for source in range(SOURCES)}


def _ours(model: Path, hardware: Hardware, outputs: Outputs, references: list[str]) -> np.ndarray:
    scorer = BertScorer(model, SETTINGS.model, SETTINGS.layer, hardware.device, hardware.bf16)
    return np.array([found.value for found in scorer.measure(outputs, references, None, 0).values()])


def _peer(model: Path, outputs: Outputs, references: list[str]) -> np.ndarray:
    scorer = bert_score.BERTScorer(str(model), SETTINGS.layer, device="cpu", use_fast_tokenizer=True)
    scores = (scorer.score(lines, references, batch_size=PEER_BATCH)[2] for lines in outputs.values())
    return np.array([float(f1.mean()) for f1 in scores])
