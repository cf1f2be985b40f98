"""The GPU benchmark, run on the CPU with only the packages that it promises to need."""

import re
import runpy
import subprocess
import sys
from importlib import metadata

from packaging.requirements import Requirement

from mtdifficulty import WORKFLOW
from mtdifficulty.config import load_study

SCRIPT = WORKFLOW / "benchmarks" / "gpu.py"


def with_dependencies(name):
    needs = map(Requirement, metadata.requires(name) or [])
    wanted = [need.name for need in needs if not need.marker or need.marker.evaluate({"extra": ""})]
    return {metadata.distribution(name).name}.union(*map(with_dependencies, wanted))


def test_it_checks_and_times_with_three_packages():
    allowed = set().union(*map(with_dependencies, ["torch", "sentencepiece", "sacrebleu"]), ["mtdifficulty"])
    hidden = [
        module for module, owners in metadata.packages_distributions().items() if not allowed & {*owners}
    ]
    assert {"pydantic", "click", "yaml", "safetensors"} <= set(hidden)
    start = (
        f"import runpy, sys; sys.modules.update(dict.fromkeys({hidden}));"
        f"runpy.run_path({str(SCRIPT)!r}, run_name='__main__')"
    )
    done = subprocess.run(
        [sys.executable, "-c", start, "--device", "cpu", "--rows", "4"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count("passed:") == (7 if "bf16" in done.stdout else 6)
    assert re.search(r"Training: [1-9][\d,]* target subwords per second", done.stdout)


def test_its_settings_are_the_papers():
    script, paper = runpy.run_path(str(SCRIPT)), load_study()
    assert script["MODEL"] == dict(paper.model)
    assert script["TRAINING"].items() <= dict(paper.training).items()
