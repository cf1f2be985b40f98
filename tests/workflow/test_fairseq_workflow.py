"""The fairseq engine inside the workflow."""

import os
import re
import shutil
import subprocess
import sys

import pytest
import yaml

from fairseq_setup import conda_options, word_for_word
from mtdifficulty import WORKFLOW
from mtdifficulty.config import load_study
from mtdifficulty.files import read_lines, read_result, write_lines

STUDY = {
    "name": "small",
    "languages": ["da", "sv"],
    "targets": ["sv"],
    "corpus": {"format": "lines", "source": "text", "valid": 20, "test": 40},
    "systems": {"model": {"kind": "scratch", "engine": "fairseq"}},
    "subwords": {"vocabulary": 100},
    "model": {"encoder_layers": 1, "decoder_layers": 1, "width": 48, "feed_forward": 64, "heads": 4}
    | {"norm": "pre", "tie_output": True, "dropout": 0},
    "training": {"learning_rate": 0.01, "batch_tokens": 400, "schedule": "linear", "max_epochs": 6},
    "scoring": {"metrics": ["chrf", "xmi", "delta_loss"], "early_epoch": 1, "late_epoch": 6},
    "device": "cpu",
}


def run(folder, *options, env=None, **changes):
    (folder / "study.yaml").write_text(yaml.safe_dump(STUDY | {"cache": str(folder / "cache")} | changes))
    command = [sys.executable, "-m", "mtdifficulty", "run", *options, "--configfile", "study.yaml", "-c1"]
    return subprocess.run(
        command, cwd=folder, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )


def planned(result):
    assert result.returncode == 0, result.stdout
    return dict(re.findall(r"^(\w+) +(\d+)$", result.stdout, re.MULTILINE))


@pytest.fixture
def folder(tmp_path):
    for language, text in zip(STUDY["languages"], word_for_word(1500, seed=0), strict=True):
        write_lines(tmp_path / "text" / f"{language}.txt", text)
    return tmp_path


def test_the_papers_tools_plan_56_fairseq_jobs(folder):
    papers = yaml.safe_load((WORKFLOW / "configs" / "paper-tools.yaml").read_text())
    study, default = load_study(papers), load_study()
    assert (study.languages, study.corpus) == (default.languages, default.corpus)
    jobs = planned(run(folder, "--dry-run", targets=None, **papers))
    assert (jobs["train_fairseq"], jobs["translate_fairseq"], jobs["tag_with_trankit"]) == ("56", "8", "8")
    assert "train" not in jobs


@pytest.mark.external
def test_a_study_runs_through_conda_and_reruns_only_what_changed(folder):
    result = run(folder, "scores", *conda_options())
    assert result.returncode == 0, result.stdout
    results = folder / "results" / "small"
    log = (results / "logs/train_fairseq/model/seed1/da-sv.log").read_text()
    assert "fairseq_cli.preprocess" in log and "fairseq_cli.train" in log
    translations = results / "translations/model/seed1/beam5/sv"
    assert len(read_lines(translations / "da.txt")) == len(read_result(translations / "da.csv")) == 40
    scores = read_result(results / "tables/scores.csv").set_index(["system", "metric"]).value
    assert scores["model", "chrf"] > scores["copy", "chrf"] + 20
    assert scores["model", "xmi"] > 5
    assert scores["model", "delta_loss"] > 0

    # Without conda, with a GPU, at another precision and with another beam: only decoding is new.
    jobs = planned(
        run(folder, "scores", "--dry-run", device="cuda", precision="fp32", decoding={"beams": [2, 5]})
    )
    assert jobs["translate_fairseq"] == "1"
    assert "train_fairseq" not in jobs
    builtin = {"model": {"kind": "scratch", "engine": "builtin"}}
    assert planned(run(folder, "scores", "--dry-run", precision="fp32", systems=builtin))["train"] == "1"


@pytest.mark.external
@pytest.mark.parametrize(
    ("device", "executor", "has_card", "build"),
    [
        ("auto", "local", False, "cpu_generic"),
        ("auto", "local", True, "cuda"),
        ("auto", "slurm", False, "cuda"),
        ("cpu", "slurm", True, "cpu_generic"),
    ],
)
def test_the_build_follows_the_device_and_the_executor(folder, device, executor, has_card, build):
    """A conda that records the environment and refuses to create it stops the run before any job."""
    if not has_card and executor == "local" and shutil.which("nvidia-smi"):
        pytest.skip("this machine has an NVIDIA card")
    scripts = {
        "conda": f'[ "$2" = create ] || exec "{shutil.which("conda")}" "$@"\n'
        'cat envs/*.yaml > asked; echo "override $CONDA_OVERRIDE_CUDA" >> asked; exit 1'
    }
    for name, script in (scripts | ({"nvidia-smi": ""} if has_card else {})).items():
        write_lines(folder / "bin" / name, ["#!/bin/sh", script])
        (folder / "bin" / name).chmod(0o755)
    env = os.environ | {"PATH": f"{folder / 'bin'}:{os.environ['PATH']}"}
    options = ["--sdm", "conda", "--conda-prefix", "envs", "--executor", executor, "--jobs", "1"]
    result = run(folder, "models", *options, env=env, device=device)
    assert (folder / "asked").exists(), result.stdout
    asked = (folder / "asked").read_text()
    assert f"{build}*" in asked
    assert ("override 12.9" in asked) == (build == "cuda")
