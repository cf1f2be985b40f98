"""The built wheel, outside the checkout, in paths with spaces and accents."""

import os
import shlex
import subprocess
import sys
import sysconfig
import venv
from importlib.metadata import distribution, distributions
from pathlib import Path

import pandas as pd
import pytest
import yaml
from packaging.requirements import Requirement

from mtdifficulty import WORKFLOW
from toy_corpus import write_corpus

pytestmark = pytest.mark.external


def required(requirements, seen, extras=()):
    """The installed distributions that these requirements lead to."""
    for line in requirements or []:
        wanted = Requirement(line)
        key = (wanted.name, *sorted(wanted.extras))
        applies = not wanted.marker or any(wanted.marker.evaluate({"extra": e}) for e in ["", *extras])
        if applies and key not in seen:
            seen.add(key)
            yield (found := distribution(wanted.name))
            yield from required(found.requires, seen, wanted.extras)


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """The wheel beside links to its declared dependencies and no others, which saves installing them."""
    folder = tmp_path_factory.mktemp("wheel") / "mon été"
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", folder, WORKFLOW], check=True)
    venv.create(folder / "env", symlinks=True)
    install = ["--python", folder / "env/bin/python", "install", "--no-deps", *folder.glob("*.whl")]
    subprocess.run([*pip, *install], check=True, env=os.environ | {"PYTHONPATH": ""})
    site = Path(sysconfig.get_path("purelib", "venv", {"base": folder / "env"}))
    (ours,) = distributions(path=[str(site)])
    for dependency in required(ours.requires, set()):
        for top in {file.parts[0] for file in dependency.files} - {"..", "__pycache__"}:
            if not (site / top).exists():
                (site / top).symlink_to(dependency.locate_file(top))
    return folder / "env"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "ma journée").mkdir()
    return tmp_path / "ma journée"


@pytest.fixture
def installed(environment, folder):
    def run(line, succeeds=True):
        variables = {"PATH": os.defpath, "HOME": str(folder), "OMP_NUM_THREADS": "1"}
        command = [environment / "bin/mtdifficulty", *line.split()]
        done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
        assert (done.returncode == 0) == succeeds, done.stderr[-6000:]
        return done.stdout + done.stderr

    return run


def test_the_wheel_carries_the_whole_workflow(environment):
    (packaged,) = environment.glob("lib/*/site-packages/mtdifficulty/shipped")
    for name in ["Snakefile", "config.yaml", "configs", "docs", "envs", "profiles", "reference", "rules"]:
        for path in filter(Path.is_file, [WORKFLOW / name, *(WORKFLOW / name).rglob("*")]):
            if "__pycache__" not in path.parts:
                assert (packaged / path.relative_to(WORKFLOW)).read_bytes() == path.read_bytes()


def test_the_plain_install_takes_a_new_study_to_its_report(installed, folder):
    installed("init étude --small")
    write_corpus(folder / "data/mycorpus", ["da", "sv"], 300)
    study = yaml.safe_load((folder / "étude.yaml").read_text(encoding="utf-8"))
    study |= {"languages": ["da", "sv"], "sources": ["da"], "predictors": {"word_order": {"runs": 1}}}
    study["corpus"] |= {"valid": 20, "test": 30}
    (folder / "étude.yaml").write_text(yaml.safe_dump(study))
    (folder / "random.py").write_text("raise SystemExit('a script of the user was imported')")
    (folder / "default").mkdir()  # which Snakemake would take for the workflow's profile

    assert "Do directions differ in difficulty?" in installed("run --configfile étude.yaml")
    scores = pd.read_csv(folder / "results/étude/tables/scores.csv").query("system == 'transformer'")
    assert {"chrf", "xmi"} <= set(scores.dropna(subset="value")["metric"])
    assert "<style>" in (folder / "results/étude/report.html").read_text(encoding="utf-8")


def test_the_demo_and_the_slurm_profile_are_found_in_the_package(installed):
    assert "results/demo/models/transformer/seed1/da-sv" in installed("run -n --configfile configs/demo.yaml")
    assert "cpus_per_task=4" in installed("run -n --profile profiles/slurm")


def test_a_missing_extra_is_installed_from_the_same_wheel(installed, environment, folder):
    printed = installed("run --configfile configs/pretrained-small.yaml", succeeds=False)
    (wheel,) = environment.parent.glob("*.whl")
    wanted = f"mtdifficulty[pretrained,properties] @ {wheel.as_uri()}"
    assert shlex.join([str(environment / "bin/python"), "-m", "pip", "install", wanted]) in printed
    assert not (folder / "results").exists()
    (folder / "model").mkdir()
    assert "mtdifficulty[pretrained] @" in installed(
        "step convert-hub-model model --output x", succeeds=False
    )
