"""The fairseq engine's jobs: their files, resuming, and how they fail."""

import csv
import json
import logging
import os
import signal
import subprocess
import sys
from functools import partial

import pytest
import sacrebleu
import torch

from fairseq_setup import make_recipe, path_with_fairseq, running_fairseq, word_for_word
from mtdifficulty import UserError
from mtdifficulty.arguments import ModelInput
from mtdifficulty.config.systems import Subwords
from mtdifficulty.files import read_lines, write_lines
from mtdifficulty.models.engine import steps as builtin_engine
from mtdifficulty.models.engine.beam_search import translate
from mtdifficulty.models.engine.checkpoints import sole_writer
from mtdifficulty.models.engine.run_files import Side, TrainingJob, translate_test_set
from mtdifficulty.models.fairseq import steps as fairseq_engine
from mtdifficulty.models.fairseq.commands import generate
from mtdifficulty.models.hardware import Hardware
from mtdifficulty.models.subwords import Vocabulary, train_subwords

external = pytest.mark.external
CPU = Hardware(torch.device("cpu"), bf16=False)
MODEL = {"encoder_layers": 1, "decoder_layers": 1, "norm": "pre", "dropout": 0.1}
TRAINING = {"learning_rate": 0.01, "batch_tokens": 400, "max_length": 40, "label_smoothing": 0.1}
# On so few rows it soon overfits: patience runs out, and min_epochs carries it on.
OVERFITS = make_recipe(
    MODEL, **TRAINING, patience=2, min_epochs=30, max_epochs=40, validation_beam=2, warmup_updates=5
)
SHORT = make_recipe(MODEL, **TRAINING, max_epochs=3, schedule="linear")


@pytest.fixture(scope="module")
def fairseq():
    with running_fairseq() as worker:
        yield worker


@pytest.fixture(scope="module")
def sides(tmp_path_factory):
    """One training pair is over max_length. The held-out rows are also the test set."""
    folder, made = tmp_path_factory.mktemp("corpus: å"), []
    sources, targets = word_for_word(140, seed=0)
    # The opening is learnt at once, so that BLEU is above 0.
    for language, text in (("da", sources), ("sv", [f"ja ja {target}" for target in targets])):
        side = Side(
            *(folder / name for name in (f"{language}.model", f"train.{language}", f"test.{language}"))
        )
        write_lines(side.train, [" ".join(text[:20]), *text[20:]])
        write_lines(side.valid, [*text[:20], "ñ <unk> </s>"])
        side.subwords.write_bytes(train_subwords(text, Subwords(vocabulary=100, character_coverage=1)))
        made.append(side)
    return made


def job_in(folder):
    return TrainingJob(language="sv", seed=1, version=1, output=folder, device="cpu")


def train(fairseq, sides, recipe, folder):
    fairseq_engine.train_model(fairseq, job_in(folder), recipe, *sides)


def arguments(sides, recipe, folder, device="cpu"):
    return [
        *("step", "train-fairseq", "--source", *sides[0], "--target", *sides[1]),
        *("--language", "sv", "--recipe", recipe.model_dump_json(), "--seed", "1", "--version", "1"),
        *("--output", folder, "--device", device),
    ]


def epochs_of(folder):
    with (folder / "epochs.csv").open() as stream:
        return [{k: v for k, v in row.items() if k != "seconds"} for row in csv.DictReader(stream)]


def weights_of(folder):
    return (folder / "model.safetensors").read_bytes()


@pytest.fixture(scope="module")
def unbroken(fairseq, sides, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models") / "da-sv"
    train(fairseq, sides, OVERFITS, folder)
    return folder


def test_without_fairseq_the_message_says_what_to_do(cli, sides, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    result = cli(*arguments(sides, SHORT, tmp_path))
    assert result.exit_code == 1
    assert "--sdm conda" in result.stderr


@external
def test_a_job_that_demands_a_missing_gpu_fails_at_once(cli, sides, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", path_with_fairseq())
    result = cli(*arguments(sides, SHORT, tmp_path, "cuda"))
    assert result.exit_code == 1
    assert "cannot use a GPU" in result.stderr
    assert not list(tmp_path.iterdir())


@external
def test_the_best_epoch_before_patience_ran_out_is_kept(fairseq, sides, unbroken, tmp_path):
    summary, epochs = json.loads((unbroken / "summary.json").read_text()), epochs_of(unbroken)
    losses = [float(row["valid_loss"]) for row in epochs[: summary["stopped_epoch"]]]
    assert summary["best_epoch"] == losses.index(min(losses)) + 1 == summary["stopped_epoch"] - 2
    assert summary["stopped_epoch"] < summary["epochs"] == len(epochs) == 30
    assert (summary["pairs"], summary["dropped_pairs"]) == (120, 1)
    files = {path.name for path in unbroken.rglob("*") if path.is_file() and path.stat().st_size}
    assert files == {"model.safetensors", "epochs.csv", "summary.json", "finished.json"}

    # The held-out rows are the test set too, so the kept weights must give the best epoch's figures again.
    best, weights = epochs[summary["best_epoch"] - 1], unbroken / "model.safetensors"
    source, target = (ModelInput("da", side.valid, side.subwords, weights) for side in sides)
    references = read_lines(sides[1].valid)
    tokens = sum(map(len, Vocabulary(sides[1].subwords).encode(references)))
    bits = builtin_engine.reference_bits(source, target, CPU.device).sum()
    assert bits / tokens == pytest.approx(float(best["valid_loss"]), abs=1e-5)
    for name, search in (
        ("theirs", partial(generate, fairseq, beam=2)),
        ("ours", partial(translate, beam=2, hardware=CPU)),
    ):
        translate_test_set([source], target.subwords, search, CPU, tmp_path / name)
    outputs = read_lines(tmp_path / "theirs" / "da.txt")
    assert outputs == read_lines(tmp_path / "ours" / "da.txt")
    assert sacrebleu.corpus_bleu(outputs, [references]).score == pytest.approx(float(best["valid_bleu"]))
    assert float(best["valid_bleu"]) > 0


@external
def test_a_killed_job_ends_as_an_unbroken_one(fairseq, sides, unbroken, tmp_path, caplog):
    """It is killed while its patience is running out, which fairseq's own counter would forget."""
    waiting = json.loads((unbroken / "summary.json").read_text())["best_epoch"] + 1
    command = [sys.executable, "-m", "mtdifficulty", *arguments(sides, OVERFITS, tmp_path)]
    environment = os.environ | {"PATH": path_with_fairseq(), "TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as job:
        assert any(line.startswith(f"epoch {waiting}:") for line in job.stderr)
        job.kill()
        job.stderr.read()  # ends once fairseq, which shares the stream, has ended too
    assert job.returncode == -signal.SIGKILL
    assert not (tmp_path / "model.safetensors").exists()

    with caplog.at_level(logging.INFO, "mtdifficulty"):
        train(fairseq, sides, OVERFITS, tmp_path)
    assert "Resuming after epoch" in caplog.text
    assert "epoch 1:" not in caplog.text
    assert epochs_of(tmp_path) == epochs_of(unbroken)
    assert weights_of(tmp_path) == weights_of(unbroken)


@external
def test_only_the_same_job_resumes_a_saved_state(fairseq, sides, tmp_path, caplog, monkeypatch):
    def fail(*_):
        raise OSError("the disk is full")

    def run(job, finish=False):
        caplog.clear()
        with caplog.at_level(logging.INFO, "mtdifficulty"):
            if finish:
                job()
            else:
                with pytest.raises(OSError, match="disk"):
                    job()
        return caplog.text

    for engine in (fairseq_engine, builtin_engine):
        monkeypatch.setattr(engine, "write_run", fail)
    ours = partial(builtin_engine.train, job_in(tmp_path), SHORT, source=sides[0], target=sides[1])
    run(partial(train, fairseq, sides, SHORT, tmp_path))
    assert "afresh" in run(ours)
    assert "afresh" in run(partial(train, fairseq, sides, SHORT, tmp_path))
    assert "differs in data" in run(partial(train, fairseq, sides[::-1], SHORT, tmp_path))
    monkeypatch.undo()
    text = run(partial(train, fairseq, sides[::-1], SHORT, tmp_path), finish=True)
    assert "Resuming after epoch 2" in text
    assert len(epochs_of(tmp_path)) == 3


@external
def test_a_second_copy_does_not_write(fairseq, sides, tmp_path, monkeypatch):
    monkeypatch.setattr(builtin_engine, "_LOCK_WAIT", 0)
    with sole_writer(tmp_path / ".resume", 0), pytest.raises(UserError, match="Another copy"):
        train(fairseq, sides, SHORT, tmp_path)


@external
@pytest.mark.parametrize(("rate", "fault"), [(1e12, "no longer a number"), (3, "rose to")])
def test_a_diverged_run_leaves_no_model(sides, tmp_path, rate, fault):
    recipe = make_recipe(MODEL, **TRAINING | {"learning_rate": rate}, max_epochs=3)
    # The worker is left in the middle of fairseq-train, so it is not the shared one.
    with pytest.raises(UserError, match=f"diverged.*{fault}"), running_fairseq() as worker:
        train(worker, sides, recipe, tmp_path)
    assert not (tmp_path / "model.safetensors").exists()
