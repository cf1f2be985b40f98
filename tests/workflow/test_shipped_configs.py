import re
import shutil
import subprocess
import sys

import pandas as pd
import pytest

from mtdifficulty import WORKFLOW
from mtdifficulty.config import read_config
from toy_corpus import write_corpus
from whole_runs import jobs, run


def test_a_bare_dry_run_lists_56_trainings_and_writes_no_result(tmp_path):
    assert jobs(run(tmp_path, None, "--dry-run"))["train"] == 56
    assert not (tmp_path / "results").exists()


@pytest.mark.parametrize(
    ("names", "rule", "count"),
    [  # pretrained.yaml and the fine-tuning studies are planned in their stages' tests
        (["demo"], "train", 56),
        (["demo", "demo-beams"], "relate_to_properties", 1),
        (["paper-tools"], "train_fairseq", 56),
        (["pretrained-small"], "translate_hub", 1),
    ],
)
def test_a_shipped_study_plans_offline(tmp_path, names, rule, count):
    files = [f"configs/{name}.yaml" for name in names]
    assert jobs(run(tmp_path, None, "--dry-run", "--configfile", *files))[rule] == count


def test_the_template_says_that_its_corpus_is_missing_and_then_plans(tmp_path):
    options = ["--dry-run", "--configfile", "configs/own-corpus.yaml", "configs/small-model.yaml"]
    assert "corpus.source: data/mycorpus does not exist" in run(tmp_path, None, *options, succeeds=False)
    write_corpus(tmp_path / "data/mycorpus", ["da", "sv", "fi"], 10)
    assert jobs(run(tmp_path, None, *options))["train"] == 6


def test_the_slurm_profile_lists_every_rule_that_asks_for_a_gpu():
    rules = re.split(r"\brule (?=\w+:)", "".join(path.read_text() for path in WORKFLOW.glob("rules/*.smk")))
    with_gpu = {rule.partition(":")[0] for rule in rules if re.search(r"\bgpu=", rule)}
    profile = read_config(WORKFLOW / "profiles/slurm/config.yaml")
    assert set(profile["set-resources"]) == set(profile["set-threads"]) == with_gpu


def test_the_papers_table_2_gives_its_table_4(tmp_path):
    shutil.copytree(WORKFLOW / "reference", tmp_path / "reference")
    assert "train" not in jobs(run(tmp_path, read_config(WORKFLOW / "configs/published-scores.yaml")))
    ours = pd.read_csv(tmp_path / "results/published-scores/tables/correlations.csv", index_col="measure")[
        "r"
    ]
    paper = pd.read_csv(WORKFLOW / "reference/ploeger-correlations.csv").query("metric == 'chrf_order2'")
    assert len(paper) == 9
    assert ours[paper["measure"]].tolist() == pytest.approx(paper["r"].tolist(), abs=0.03)


def test_the_demo_shows_why_a_job_failed_but_not_every_jobs_details(tmp_path):
    (tmp_path / "broken.whl").write_text("not a wheel")
    options = ["corpus", "--config", "corpus={source: broken.whl}"]
    command = [sys.executable, "-m", "mtdifficulty", "demo", *options]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1 and "broken.whl has the SHA-256 checksum" in done.stderr
    assert not jobs(done.stderr)
