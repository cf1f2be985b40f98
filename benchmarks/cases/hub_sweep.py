"""A beam sweep of T5-small over real text, against a well-batched loop of transformers' `generate`.

Both run in fp32 by the same rules of search, and their times include loading the model. The peer sorts by
length, and is spared the log-probabilities. Ours is the default back end, after its one conversion.
"""

import tempfile
from pathlib import Path

import torch
import transformers
from inputs import cached_model, demo_text
from timing import Timing, timed

from mtdifficulty.config.hub import HubSystem
from mtdifficulty.metrics.surface import SurfaceScorer
from mtdifficulty.models.hardware import set_up
from mtdifficulty.models.hub.conversion import convert
from mtdifficulty.models.hub.pretrained import Pretrained
from mtdifficulty.models.hub.sweep import Sweep

SETTINGS = HubSystem(kind="hub", model="google-t5/t5-small", max_length=128)
TARGETS = {"de": "German", "fr": "French"}
BEAMS = [1, 3, 5, 7]
ROWS = 24
PEER_BATCH = 16  # sentences; on the CPU, 8 is no faster and 32 is slower
CHRF_TOLERANCE = 0.3

Outputs = dict[tuple[str, int], list[str]]


def run(threads: int) -> Timing:
    model, texts = cached_model(SETTINGS.model), _texts()
    transformers.AutoModelForSeq2SeqLM.from_pretrained(model)  # so that neither side pays for the imports
    set_up("cpu", "fp32", threads)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        convert(Pretrained(model, SETTINGS), folder / "converted", threads)
        found, ours = timed(lambda: _ours(model, folder / "converted", texts["en"], folder / "a", threads))
        shared, unconverted = timed(lambda: _ours(model, None, texts["en"], folder / "b", threads))
    expected, theirs = timed(lambda: _peer(model, texts["en"]))
    gap = max(
        abs(_chrf(outputs[key], texts[key[0]]) - _chrf(expected[key], texts[key[0]]))
        for outputs in (found, shared)
        for key in expected
    )
    same = [a == b for key in expected for a, b in zip(found[key], expected[key], strict=True)]
    note = (
        f"{len(TARGETS)} directions of {ROWS} sentences at beams {BEAMS}, in fp32; "
        f"{sum(same)} of {len(same)} outputs are the same, and chrF++ differs by {gap:.2f} at most; "
        f"with backend: transformers ours takes {unconverted:.2f} s ({theirs / unconverted:.2f}x)"
    )
    if gap > CHRF_TOLERANCE:
        raise SystemExit(f"hub_sweep: {note}.")
    return Timing("transformers generate", ours, theirs, note)


def _texts() -> dict[str, list[str]]:
    """Evenly spaced full sentences."""
    text = demo_text(["en", *TARGETS])
    rows = [row for row, line in enumerate(text["en"]) if 8 <= len(line.split()) <= 35 and "{" not in line]
    return {code: [lines[row] for row in rows[:: len(rows) // ROWS][:ROWS]] for code, lines in text.items()}


def _ours(model: Path, converted: Path | None, sentences: list[str], store: Path, threads: int) -> Outputs:
    sweep = Sweep(Pretrained(model, SETTINGS), converted, store, 0, "cpu", threads)
    found = sweep.translate(sentences, "en", list(TARGETS), BEAMS)
    return {(target, beam): [text for text, _, _ in outputs] for target, beam, outputs in found}


@torch.inference_mode()
def _peer(folder: Path, sentences: list[str]) -> Outputs:
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder, dtype=torch.float32)
    ordered = sorted(sentences, key=lambda sentence: len(tokenizer.encode(sentence)))
    outputs = {}
    for target, name in TARGETS.items():
        for beam in BEAMS:
            found = {}
            for first in range(0, len(ordered), PEER_BATCH):
                batch = ordered[first : first + PEER_BATCH]
                prompts = [f"translate English to {name}: {sentence}" for sentence in batch]
                inputs = tokenizer(prompts, padding=True, return_tensors="pt")
                tokens = model.generate(
                    **inputs, num_beams=beam, early_stopping=beam > 1, max_new_tokens=SETTINGS.max_length
                )
                lines = tokenizer.batch_decode(
                    tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False
                )
                found.update(zip(batch, lines, strict=True))
            outputs[target, beam] = [found[sentence] for sentence in sentences]
    return outputs


def _chrf(lines: list[str], references: list[str]) -> float:
    return SurfaceScorer(references, None).measure(lines)["chrf++"].value
