"""The shipped profile, on a real one-node SLURM whose GPU is a dummy."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from costep_dump import write_small_archive
from mtdifficulty import WORKFLOW
from toy_corpus import tiny_study
from whole_runs import command, run

GPU_RULES = {"train", "train_language_model", "translate", "xmi", "bertscore"}
MODEL = "results/toy/models/transformer/seed1/da-sv"
SOURCE = "Åsa's $copy.tar.gz"
STUDY = tiny_study(
    languages=["da", "sv"],
    corpus={"format": "costep", "source": SOURCE, "valid": 20, "test": 20},
    training={"min_epochs": 120, "max_epochs": 120},
)


def site_profile(folder):
    """The shipped profile, with its SITE lines filled in as the docs say."""
    text = (WORKFLOW / "profiles/slurm/config.yaml").read_text()
    for placeholder, value in (
        ("my-account", "mt"),
        ("my-cpu-partition", "cpu"),
        ("my-gpu-partition", "gpu"),
    ):
        text = re.sub(f"# (\\w+): {placeholder}", f"\\1: {value}", text)
    text = text.replace(": 4\n", ": 1\n")  # threads: the test's node has fewer cores than it claims
    (folder / "profile").mkdir()
    (folder / "profile/config.yaml").write_text(text)
    return ["--profile", "profile"]


def planned_resources(printed):
    """By rule: whether it is local, and its resources."""
    found = re.findall(
        r"^(local)?(?:rule|checkpoint) (\w+):\n(?:    .*\n)*?    resources: (.*)", printed, re.MULTILINE
    )
    return {
        rule: (bool(local), dict(pair.split("=") for pair in given.split(", ")))
        for local, rule, given in found
    }


def test_only_neural_jobs_ask_for_a_gpu_and_downloads_stay_on_the_login_node(tmp_path):
    planned = planned_resources(run(tmp_path, None, "--dry-run", *site_profile(tmp_path)))
    with_gpu = {rule for rule, (_, resources) in planned.items() if resources.get("gpu") == "1"}
    on_gpu_partition = {
        rule for rule, (_, resources) in planned.items() if resources["slurm_partition"] == "gpu"
    }
    assert with_gpu == on_gpu_partition == GPU_RULES
    assert {resources["slurm_account"] for _, resources in planned.values()} == {"mt"}


@pytest.fixture(scope="module")
def cluster_run(tmp_path_factory):
    """A run refused for want of a GPU, then one on the CPU with a job cancelled and one pre-empted."""
    assert os.geteuid() == 0 and shutil.which("slurmctld"), "This test needs root and SLURM's daemons."
    folder = tmp_path_factory.mktemp("""the "cluster's" $work""")
    write_small_archive(folder / SOURCE, ["da", "sv"])
    quick = ["--slurm-init-seconds-before-status-checks", 1, "--seconds-between-status-checks", 1]
    (folder / "my python").symlink_to(sys.prefix)  # its path needs quotes, as the folder's does
    _, *arguments = command(folder, STUDY, *site_profile(folder), *quick)
    whole = shlex.join([str(folder / "my python/bin/python"), *arguments])
    script = f"""
        {whole} --config device=auto --retries 0 -- {MODEL}/model.safetensors > refused.txt 2>&1
        echo "exit $?" >> refused.txt
        {whole} > whole.txt 2>&1 &
        until [ $(find results -name state.safetensors | wc -l) = 2 ] || ! kill -0 $!; do sleep 0.1; done
        sed -i 's/learning_rate: .*/learning_rate: 0.5/' study.yaml  # later jobs must not read this
        scancel $(squeue --noheader --format '%i %k' | awk '/rule_train_.*da_sv/ {{print $1}}')
        sbatch --partition urgent --exclusive --comment urgent --wrap true
        wait $!
        echo "exit $?" >> whole.txt
        sacct --allocations --parsable2 --format Comment,State,Partition,ReqTRES,TimelimitRaw > jobs.csv
    """
    cluster = Path(__file__).with_name("local_slurm.sh")
    subprocess.run(
        ["timeout", "-s", "KILL", "900", "bash", cluster, "bash", "-c", script], cwd=folder, check=True
    )
    return folder, pd.read_csv(folder / "jobs.csv", sep="|")


@pytest.mark.external
def test_a_job_that_cannot_use_its_gpu_fails_at_once(cluster_run):
    folder, jobs = cluster_run
    printed = (folder / "refused.txt").read_text()
    assert "This job cannot use a GPU" in printed and printed.endswith("exit 1\n")
    (with_gpu,) = jobs[jobs["ReqTRES"].str.contains("gres/gpu")].itertuples()
    assert "gres/gpu=1" in with_gpu.ReqTRES and (with_gpu.State, with_gpu.Partition) == ("FAILED", "gpu")


@pytest.mark.external
def test_costep_goes_to_a_report_and_a_cancelled_job_resumes_with_more_room(cluster_run):
    folder, jobs = cluster_run
    printed = (folder / "whole.txt").read_text()
    assert printed.endswith("exit 0\n"), printed[-5000:]
    assert "Danish" in (folder / "results/toy/report.html").read_text()
    assert (
        "Resuming after epoch" in (folder / "results/toy/logs/train/transformer/seed1/da-sv.log").read_text()
    )
    assert pd.read_csv(folder / MODEL / "epochs.csv")["epoch"].tolist() == list(range(1, 121))
    cancelled, resumed = jobs[jobs["Comment"].str.contains("rule_train_.*da_sv")].iloc[1:].itertuples()
    assert cancelled.State.startswith("CANCELLED") and resumed.State == "COMPLETED"
    assert (cancelled.TimelimitRaw, resumed.TimelimitRaw) == ("120", "240")
    assert not jobs["Comment"].str.contains("download|subwords|write_report").any()


@pytest.mark.external
def test_the_next_run_knows_every_job_that_the_cluster_finished(cluster_run):
    assert "Nothing to be done" in run(cluster_run[0], STUDY, "--dry-run")


@pytest.mark.external
def test_a_preempted_job_is_submitted_again_and_resumes(cluster_run):
    folder, jobs = cluster_run
    assert jobs.loc[jobs["Comment"].str.contains("rule_train_.*sv_da"), "State"].tolist() == [
        "PREEMPTED",
        "COMPLETED",
    ]
    assert (
        "Resuming after epoch" in (folder / "results/toy/logs/train/transformer/seed1/sv-da.log").read_text()
    )


def test_a_cluster_jobs_command_reaches_the_shell_whole():
    script = """if True:
        import snakemake.api
        import snakemake_executor_plugin_slurm as outer, snakemake_executor_plugin_slurm_jobstep as inner
        from snakemake_interface_executor_plugins.utils import format_cli_arg
        from mtdifficulty.workflow.patches import quote_cluster_commands

        quote_cluster_commands("'my python'")
        pythons = (plugin.Executor.get_python_executable(None) for plugin in (outer, inner))
        print(*pythons, format_cli_arg("--directory", "it's $HOME"))
    """
    line = subprocess.check_output([sys.executable, "-c", script], text=True)
    words = subprocess.check_output(["bash", "-c", f"printf '%s|' {line}"], text=True)
    assert words == "my python|my python|--directory|it's $HOME|"
