import json
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest
import sacrebleu
import torch

from mtdifficulty.config import load_study
from mtdifficulty.files import read_lines, write_lines
from mtdifficulty.models import finished
from mtdifficulty.models.engine import history
from mtdifficulty.models.engine import steps as builtin_engine
from mtdifficulty.models.engine.checkpoints import ResumeStore, sole_writer
from mtdifficulty.models.hardware import set_up
from mtdifficulty.models.subwords import train_subwords
from toy_corpus import sentences, tiny_study


@pytest.fixture
def folder(tmp_path):
    for language in ("da", "fi"):
        for seed, (split, rows) in enumerate([("train", 1500), ("valid", 30), ("test", 50)]):
            write_lines(tmp_path / f"{split}.{language}", sentences(language, rows, seed))
        model = train_subwords(sentences(language, 600), load_study(tiny_study()).subwords)
        (tmp_path / f"{language}.model").write_bytes(model)
    return tmp_path


def command(folder, output="da-fi", seed=1, device="cpu", **changes):
    def side(language):
        return [folder / f"{language}.model", folder / f"train.{language}", folder / f"valid.{language}"]

    recipe = load_study(tiny_study(**changes)).recipe("transformer").model_dump_json()
    arguments = ["step", "train", "--source", *side("da"), "--target", *side("fi"), "--language", "fi"]
    arguments += ["--recipe", recipe, "--seed", seed, "--version", 1, "--device", device]
    return [*map(str, arguments), "--output", str(folder / output)]


def outcome(folder):
    return (folder / "model.safetensors").read_bytes(), pd.read_csv(folder / "epochs.csv").drop(
        columns="seconds"
    ).to_dict()


def translate(cli, folder, model="da-fi", output="output", precision="fp32"):
    source = ["da", folder / "test.da", folder / "da.model", folder / model / "model.safetensors"]
    options = ["--source", *source, "--target-subwords", folder / "fi.model", "--beam", 4, "--device", "cpu"]
    return cli("step", "translate", *options, "--precision", precision, "--output", folder / output)


def interrupt(cli, monkeypatch, arguments, epochs):
    save = ResumeStore.save

    def save_then_die(store, groups, progress):
        save(store, groups, progress)
        if len(progress["epochs"]) == epochs:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(ResumeStore, "save", save_then_die)
        assert cli(*arguments).exit_code != 0


@pytest.mark.parametrize(
    "changes",
    [
        {"training": {"max_epochs": 20}, "precision": "auto"},
        {
            "training": {"max_epochs": 30, "optimizer": "adam", "warmup_updates": 50},
            "model": {"norm": "post", "width": 64},
        },
    ],
)
def test_a_model_learns_to_translate_and_reverse(folder, cli, changes):
    assert cli(*command(folder, **changes)).exit_code == 0
    assert translate(cli, folder).exit_code == 0
    outputs, references = read_lines(folder / "output/da.txt"), read_lines(folder / "test.fi")
    assert sacrebleu.corpus_bleu(outputs, [references]).score > 80
    assert pd.read_csv(folder / "da-fi/epochs.csv")["valid_bleu"].max() > 80
    assert len({path.stat().st_ino for path in (folder / "da-fi").rglob("*.safetensors")}) == 1
    assert (folder / "da-fi/model.safetensors").stat().st_mode == (folder / "da-fi/epochs.csv").stat().st_mode


def test_the_seed_decides_the_result(folder, cli):
    for output, seed in (("a", 1), ("b", 1), ("c", 2)):
        cli(*command(folder, output, seed, model={"dropout": 0.1}))
    assert outcome(folder / "a") == outcome(folder / "b") != outcome(folder / "c")


@pytest.mark.parametrize("device", ["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"])
def test_a_killed_job_ends_as_an_unbroken_one(folder, cli, device):
    changes = {
        "model": {"dropout": 0.1},
        "training": {"max_epochs": 6},
        "precision": "auto",
        "device": device,
    }
    cli(*command(folder, "unbroken", **changes))
    job = [sys.executable, "-m", "mtdifficulty", *command(folder, **changes)]
    with subprocess.Popen(job) as process:
        while not (folder / "da-fi/.resume/state.safetensors").exists() and process.poll() is None:
            time.sleep(0.005)
        process.kill()
    assert not (folder / "da-fi/model.safetensors").exists()
    assert "Resuming after epoch" in subprocess.run(job, capture_output=True, text=True, check=True).stderr
    assert outcome(folder / "da-fi") == outcome(folder / "unbroken")


def test_patience_and_the_best_weights_survive_a_resume(folder, cli, monkeypatch):
    write_lines(folder / "valid.fi", sentences("fi", 30, seed=9))  # unrelated, so validation soon worsens
    changes = {"training": {"optimizer": "adam", "schedule": "fixed", "patience": 3, "max_epochs": 40}}
    cli(*command(folder, "unbroken", **changes))
    summary = json.loads((folder / "unbroken/summary.json").read_text())
    assert summary["epochs"] == summary["stopped_epoch"] == summary["best_epoch"] + 3
    interrupt(cli, monkeypatch, command(folder, **changes), summary["best_epoch"] + 2)
    cli(*command(folder, **changes))
    assert outcome(folder / "da-fi") == outcome(folder / "unbroken")
    changes["training"]["max_epochs"] = summary["best_epoch"]
    cli(*command(folder, "shorter", **changes))
    assert outcome(folder / "shorter")[0] == outcome(folder / "unbroken")[0]


def test_a_large_state_is_saved_by_elapsed_time(monkeypatch):
    clock, saved = SimpleNamespace(now=0), []
    monkeypatch.setattr(history, "time", SimpleNamespace(monotonic=lambda: clock.now))
    store = SimpleNamespace(save=lambda _, record: saved.append(len(record["epochs"])))
    run = history.History(store, load_study().training, "cuda", "bf16")
    run.progress.untrained_loss = 13
    state = {"model": {"weights": torch.empty(700_000_000 // 4, device="meta")}}
    for epoch in range(1, 101):
        clock.now += 10
        run.add(5, 5 - epoch / 100, None, epoch, 10, state)
    assert saved == [33, 66, 99]


@pytest.mark.parametrize("change", ["training.learning_rate", "data", "seed", "cannot be read"])
def test_other_or_damaged_state_is_never_resumed(folder, cli, monkeypatch, caplog, change):
    interrupt(cli, monkeypatch, command(folder), 2)
    changes = {"training.learning_rate": {"training": {"learning_rate": 0.02}}, "seed": {"seed": 2}}.get(
        change, {}
    )
    if change == "data":
        write_lines(folder / "train.fi", read_lines(folder / "train.fi")[::-1])
    if change == "cannot be read":
        state = folder / "da-fi/.resume/state.safetensors"
        state.write_bytes(state.read_bytes()[:-400] + bytes(range(200)) * 2)
    cli(*command(folder, **changes))
    cli(*command(folder, "fresh", **changes))
    assert f"{change}. Training starts afresh" in caplog.text
    assert outcome(folder / "da-fi") == outcome(folder / "fresh")


def test_a_second_copy_of_a_job_writes_nothing(folder, cli, monkeypatch):
    monkeypatch.setattr(builtin_engine, "_LOCK_WAIT", 0.1)
    with sole_writer(folder / "da-fi/.resume", 0):
        result = cli(*command(folder))
        assert [path.name for path in (folder / "da-fi").rglob("*") if path.is_file()] == ["lock"]
    assert result.exit_code == 1 and "Another copy of this job is running" in result.stderr


@pytest.mark.parametrize("rate", [30, 1e20])
def test_a_diverged_run_fails_and_leaves_no_model(folder, cli, rate):
    result = cli(*command(folder, training={"optimizer": "adam", "learning_rate": rate}))
    assert result.exit_code == 1 and "Training diverged" in result.stderr
    assert not (folder / "da-fi/model.safetensors").exists()


def test_long_training_pairs_are_counted_and_long_test_sentences_kept(folder, cli):
    for language in ("da", "fi"):
        for split in ("train", "test"):
            lines = read_lines(folder / f"{split}.{language}")
            write_lines(
                folder / f"{split}.{language}",
                [" ".join(lines[:20]), *lines[1:-1], "" if split == "test" else lines[-1]],
            )
    cli(*command(folder, training={"max_length": 60}))
    summary = json.loads((folder / "da-fi/summary.json").read_text())
    assert (summary["pairs"], summary["dropped_pairs"]) == (1499, 1)
    translate(cli, folder)
    assert len(read_lines(folder / "output/da.txt")) == len(pd.read_csv(folder / "output/da.csv")) == 50


def test_damaged_weights_are_refused(folder, cli):
    cli(*command(folder))
    weights = folder / "da-fi/model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-8] + b"\1" * 8)
    result = translate(cli, folder)
    assert result.exit_code == 1 and "is damaged" in result.stderr
    assert not (folder / "output").exists()


@pytest.mark.skipif(torch.cuda.is_available(), reason="this machine has a GPU")
def test_a_demanded_gpu_that_is_absent_is_an_error(folder, cli):
    result = cli(*command(folder), "--device", "cuda")
    assert result.exit_code == 1 and "cannot use a GPU" in result.stderr


def on_machine(monkeypatch, has_bf16):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: has_bf16)


def in_study(folder, direction="da-fi"):
    write_lines(folder / "results/toy/settings.json", ["{}"])
    return f"results/toy/models/{direction}"


def test_a_study_that_began_in_fp32_stays_so_on_a_machine_with_bf16(folder, cli, monkeypatch):
    arguments = command(folder, in_study(folder), precision="auto")
    on_machine(monkeypatch, has_bf16=False)
    interrupt(cli, monkeypatch, arguments, 1)
    on_machine(monkeypatch, has_bf16=True)
    assert cli(*arguments).exit_code == 0
    results = folder / "results/toy"
    translate(cli, folder, results / "models/da-fi", results / "fi", "auto")
    assert list(pd.read_csv(results / "models/da-fi/epochs.csv")["precision"]) == ["fp32"] * 3
    assert set(pd.read_csv(results / "fi/da.csv")["precision_bits"]) == {32}


def test_a_study_that_began_in_bf16_stops_without_it_and_naming_it_keeps_the_models(
    folder, cli, monkeypatch, caplog
):
    model, quick = in_study(folder), {"training": {"max_epochs": 1}}
    on_machine(monkeypatch, has_bf16=True)
    cli(*command(folder, model, precision="auto", **quick))
    on_machine(monkeypatch, has_bf16=False)
    refused = cli(*command(folder, in_study(folder, "other"), precision="auto", **quick))
    assert refused.exit_code == 1 and "'precision: auto' this study began in bf16" in refused.stderr
    assert not set_up("cpu", "auto", 1, folder / "results/toy/scores/bertscore").bf16
    delete_outputs(folder / model)
    cli(*command(folder, model, precision="bf16", **quick))
    assert "already trained" in caplog.text


def test_outside_a_study_no_state_is_resumed_in_another_precision(folder, cli, monkeypatch):
    on_machine(monkeypatch, has_bf16=False)
    interrupt(cli, monkeypatch, command(folder, precision="auto"), 1)
    on_machine(monkeypatch, has_bf16=True)
    assert "began in fp32, and 'precision: auto' gives bf16" in cli(*command(folder, precision="auto")).stderr


def delete_outputs(model):
    """As the workflow does before it starts a job again."""
    finished.hold(model)
    for name in ("model.safetensors", "epochs.csv", "summary.json"):
        (model / name).unlink(missing_ok=True)


def test_damage_to_a_models_small_files_does_not_cost_its_weights(folder, cli, caplog):
    cli(*command(folder))
    before = {path: path.read_bytes() for path in folder.glob("da-fi/[!.]*")}
    for _ in range(2):
        (folder / "da-fi/summary.json").unlink()
        (folder / "da-fi/epochs.csv").write_text("epoch")
        delete_outputs(folder / "da-fi")
        cli(*command(folder))
    assert caplog.text.count("already trained") == 2
    assert {path: path.read_bytes() for path in before} == before


def test_a_finished_model_is_kept_on_a_file_system_without_hard_links(folder, cli, monkeypatch, caplog):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(Path, "hardlink_to", refuse)
    cli(*command(folder))
    before = outcome(folder / "da-fi")
    finished.release(folder / "da-fi")
    delete_outputs(folder / "da-fi")
    cli(*command(folder))
    assert "already trained" in caplog.text and outcome(folder / "da-fi") == before
