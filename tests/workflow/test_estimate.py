"""Jobs and disk are checked against a real run. Hours are a benchmark's matter, but for how they scale."""

import csv
import io
import subprocess
import sys
from unittest.mock import patch

import pytest
import torch
import yaml

import tiny_hub_models
from mtdifficulty.config import load_study
from mtdifficulty.cost.measuring import scaled_seconds
from mtdifficulty.cost.record import total
from mtdifficulty.cost.scratch import scratch_costs
from mtdifficulty.cost.trial import Trial
from mtdifficulty.models.hardware import Hardware
from tiny_bart import save_bart
from toy_corpus import tiny_study, write_corpus
from whole_runs import jobs, run

STUDY = tiny_study(targets=["da"], scoring={"metrics": ["chrf", "xmi"]}, cache="cache")


def estimate(folder, study):
    (folder / "my study.yaml").write_text(yaml.safe_dump(study))
    command = [sys.executable, "-m", "mtdifficulty", "estimate", "--configfile", "my study.yaml"]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return {row["rule"]: row for row in csv.DictReader(io.StringIO(result.stdout))}


def costs(folder, study):
    """With an epoch of an hour, and nothing else that takes long."""
    study = load_study(study)
    (system,) = study.systems
    trial = Trial(
        study, system, folder / "results/toy/corpus", folder, Hardware(torch.device("cpu"), False), 1, 0
    )
    with patch("mtdifficulty.cost.scratch.epoch_seconds", return_value=3600):
        found = list(scratch_costs(trial))
    return {cost.rule: cost for cost in [*found, total(found)]}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("estimate")
    write_corpus(folder / "corpus", STUDY["languages"], 400)
    return folder


@pytest.fixture(scope="module")
def found(folder):
    return estimate(folder, STUDY)


def test_jobs_and_disk_are_those_of_the_run(folder, found):
    assert not (folder / "results/toy/models").exists()
    started, rules = (
        jobs(run(folder, STUDY, "-n", "scores")),
        ["train", "train_language_model", "translate", "xmi"],
    )
    assert [int(found[rule]["jobs"]) for rule in rules] == [started[rule] for rule in rules] == [2, 1, 1, 1]
    run(folder, STUDY, model := "results/toy/models/transformer/seed1/sv-da/model.safetensors")
    assert float(found["train"]["gigabytes"]) == pytest.approx(
        2 * (folder / model).stat().st_size / 1e9, rel=0.1
    )


def test_an_estimate_of_other_settings_leaves_the_record_of_the_results(folder, found):
    record = folder / "results/toy/settings.json"
    before = record.read_text()
    estimate(folder, STUDY | {"seeds": [5], "scoring": {"metrics": ["chrf"]}})
    assert record.read_text() == before


def test_hours_run_from_the_earliest_stop_to_the_latest(folder, found):
    study = STUDY | {"seeds": [1, 2], "training": STUDY["training"] | {"min_epochs": 8, "max_epochs": 50}}
    hours = {
        rule: [round(cost.seconds / 3600), round(cost.most_seconds / 3600)]
        for rule, cost in costs(folder, study).items()
    }
    assert hours["train"] == [4 * 8, 4 * 50]
    assert hours["train_language_model"] == [2 * 6, 2 * 50]  # a patience of 5
    assert hours["total"] == [44, 300]


def test_a_total_is_missing_where_a_part_is(folder, found):
    theirs = costs(
        folder, STUDY | {"systems": {"theirs": {"engine": "fairseq", "training": {"optimizer": "adam"}}}}
    )
    assert theirs["train_fairseq"].seconds is theirs["total"].seconds is None
    assert "not estimated" in theirs["train_fairseq"].note
    assert theirs["total"].disk_bytes > 0


@pytest.mark.parametrize(("enough", "fixed"), [(0.5, 0), (1e9, 0), (0.5, 100), (0.5, 9000)])
def test_a_sample_is_scaled_by_length_but_for_its_fixed_cost(enough, fixed):
    sentences, clock = ["a" * length for length in range(1, 101)], [0]

    def work(rows):
        clock[0] += fixed + sum(len(sentences[row]) for row in rows)

    with patch("time.perf_counter", lambda: clock[0]):
        assert scaled_seconds(work, sentences, enough) == pytest.approx(fixed + 5050)


def test_pretrained_and_finetuned_systems_have_the_jobs_of_their_plan(tmp_path):
    write_corpus(tmp_path / "corpus", ["da", "sv", "en"], 300)
    tiny_hub_models.save(tiny_hub_models.t5, tmp_path / "my t5")
    save_bart(tmp_path / "my bart")
    systems = {
        "t5": {"kind": "hub", "model": "my t5", "max_length": 8, "backend": "transformers"},
        "bart": {
            "kind": "finetuned",
            "pretrained": "my bart",
            "language": "en",
            "subset": 5,
            "cka_sentences": 10,
        },
    }
    study = tiny_study(languages=["da", "sv", "en"], targets=["en"], systems=systems, cache="cache")
    found, planned = estimate(tmp_path, study), jobs(run(tmp_path, study, "--dry-run"))
    rules = ["translate_hub", "finetune", "translate_finetuned", "cka"]
    assert [int(found[rule]["jobs"]) for rule in rules] == [planned[rule] for rule in rules] == [2, 4, 4, 2]
    hours = [float(found[rule]["least_hours"]) for rule in rules]
    assert min(hours) > 0 and float(found["total"]["least_hours"]) == pytest.approx(sum(hours), rel=0.01)
