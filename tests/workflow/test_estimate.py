"""Jobs and disk are checked against a real run. Hours are a benchmark's matter, but for how they scale."""

import csv
import io
from contextlib import chdir
from unittest.mock import patch

import pytest
import yaml
from click.testing import CliRunner

from mtdifficulty.cli import main
from toy_corpus import tiny_study, write_corpus
from whole_runs import jobs, run

STUDY = tiny_study(targets=["da"], scoring={"metrics": ["chrf", "xmi"]})


def invoke(folder, study):
    (folder / "my study.yaml").write_text(yaml.safe_dump(study))
    with chdir(folder):
        return CliRunner().invoke(main, ["estimate", "--configfile", "my study.yaml"])


def estimate(folder, study):
    result = invoke(folder, study)
    assert result.exit_code == 0, result.output
    return {row["rule"]: row for row in csv.DictReader(io.StringIO(result.stdout))}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("estimate")
    write_corpus(folder / "corpus", STUDY["languages"], 400)
    run(folder, STUDY, "corpus")
    return folder


def test_without_a_corpus_it_gives_the_command_that_makes_one(tmp_path):
    result = invoke(tmp_path, STUDY)
    assert result.exit_code == 1
    assert "mtdifficulty run corpus --configfile 'my study.yaml'" in result.stderr


def test_jobs_and_disk_are_those_of_the_run(folder):
    found, started = estimate(folder, STUDY), jobs(run(folder, STUDY, "scores"))
    rules = ["train", "train_language_model", "translate", "xmi"]
    assert [int(found[rule]["jobs"]) for rule in rules] == [started[rule] for rule in rules] == [2, 1, 1, 1]
    weights = sum(path.stat().st_size for path in folder.glob("results/toy/models/*/*/*-da/*.safetensors"))
    assert float(found["train"]["gigabytes"]) == pytest.approx(weights / 1e9, rel=0.1)


def test_hours_run_from_the_earliest_stop_to_the_latest(folder):
    study = STUDY | {"seeds": [1, 2], "training": STUDY["training"] | {"min_epochs": 8, "max_epochs": 50}}
    with patch("mtdifficulty.cost.scratch.epoch_seconds", return_value=3600):
        found = estimate(folder, study)
    hours = {rule: [round(float(row[key])) for key in ("hours", "most_hours")] for rule, row in found.items()}
    assert hours["train"] == [4 * 8, 4 * 50]
    assert hours["train_language_model"] == [2 * 6, 2 * 50]  # a patience of 5
    assert hours["total"] == [44, 300]


def test_a_total_is_missing_where_a_part_is(folder):
    found = estimate(folder, STUDY | {"systems": {"theirs": {"engine": "fairseq"}}})
    assert found["train_fairseq"]["hours"] == found["total"]["hours"] == ""
    assert "not estimated" in found["train_fairseq"]["note"]
    assert float(found["total"]["gigabytes"]) > 0
