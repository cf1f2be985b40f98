"""One direction through the workflow's own commands, with each engine.

Timed: three processes from their start. They train with validation BLEU each epoch, decode the test set at
beam 5, and score it.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import direction
from direction import SOURCE, TARGET
from sacrebleu import corpus_chrf
from timing import Timing

from mtdifficulty.config.systems import Recipe, Subwords
from mtdifficulty.files import read_lines, write_lines
from mtdifficulty.metrics import cheap_functions

SPLITS = {"test": slice(400), "valid": slice(400, 600), "train": slice(direction.TEST_ROWS, None)}
_CHRF_TOLERANCE = 3  # the engines draw other initial weights, as two seeds do


def compare(recipe: Recipe, vocabulary: int, threads: int) -> Timing:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for language, sentences in zip((SOURCE, TARGET), direction.text(), strict=True):
            for split, rows in SPLITS.items():
                write_lines(folder / f"{split}.{language}", sentences[rows])
            settings = Subwords(vocabulary=vocabulary, character_coverage=1).model_dump_json()
            _step(folder, f"subwords train.{language} --output {language}.model --settings {settings}")
        (chrf, ours), (_, fp32) = (_timed(folder, recipe, "", kind, threads) for kind in ("auto", "fp32"))
        rows = len(direction.text()[0][SPLITS["train"]])
        note = f"{recipe.training.max_epochs} epochs of {rows} pairs; chrF {chrf:.1f}"
        if not direction.HAS_FAIRSEQ:
            return Timing("the fairseq engine", ours, None, note, fp32)
        their_chrf, theirs = _timed(folder, recipe, "-fairseq", "fp32", threads)
    note += f", and with fairseq {their_chrf:.1f}"
    if abs(chrf - their_chrf) > _CHRF_TOLERANCE:
        raise SystemExit(f"The engines disagree: {note}.")
    return Timing("the fairseq engine", ours, theirs, note, fp32)


def _timed(folder: Path, recipe: Recipe, engine: str, precision: str, threads: int) -> tuple[float, float]:
    """chrF and seconds. `engine` ends the names of its steps."""
    settings = recipe.model_copy(update={"precision": precision}).model_dump_json()
    source, target = (f"{code}.model train.{code} valid.{code}" for code in (SOURCE, TARGET))
    out, hardware = f"run{engine}-{precision}", f"--device cpu --threads {threads}"
    option = "" if engine else f"--precision {precision}"
    started = time.perf_counter()
    for command in (
        f"train{engine} --source {source} --target {target} --language {TARGET} --recipe {settings} --seed 1"
        f" --version 1 --output {out}/model {hardware}",
        f"translate{engine} --source {SOURCE} test.{SOURCE} {SOURCE}.model {out}/model/model.safetensors"
        f" --target-subwords {TARGET}.model --beam 5 {option} --output {out}/{TARGET} {hardware}",
        f"score-surface --directions {SOURCE}:{TARGET} --translations {out} --corpus . --resamples 1000"
        f" --functions {','.join(cheap_functions(['chrf']))} --output {out}/scores",
    ):
        _step(folder, command)
    seconds = time.perf_counter() - started
    outputs, references = (
        read_lines(folder / out / TARGET / f"{SOURCE}.txt"),
        read_lines(folder / f"test.{TARGET}"),
    )
    return corpus_chrf(outputs, [references]).score, seconds


def _step(folder: Path, command: str) -> None:
    subprocess.run([sys.executable, "-m", "mtdifficulty", "step", *command.split()], cwd=folder, check=True)
