"""What the tests of the fairseq engine share: its environment, and a language pair that is quick to learn."""

import os
import random
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from unittest.mock import patch

from mtdifficulty import WORKFLOW
from mtdifficulty.config import load_study
from mtdifficulty.config.systems import Recipe
from mtdifficulty.models.fairseq.process import start_fairseq

WORDS = [consonant + vowel + "n" for consonant in "bdgkm" for vowel in "aeiou"]


def conda_options():
    """Snakemake's options for creating fairseq's environment once, and finding it again."""
    assert shutil.which("conda"), "The fairseq tests need conda on PATH."
    prefix = os.environ.get("MTDIFFICULTY_CONDA_PREFIX") or WORKFLOW / ".snakemake" / "conda"
    return ["--sdm", "conda", "--conda-prefix", str(Path(prefix).resolve())]


@cache
def path_with_fairseq():
    with tempfile.TemporaryDirectory() as folder:
        environment = str(WORKFLOW / "envs" / "fairseq-cpu.yaml")
        shell = "command -v fairseq-train > found"
        rule = f"rule:\n  output: 'found'\n  conda: {environment!r}\n  shell: {shell!r}\n"
        Path(folder, "Snakefile").write_text(rule)
        subprocess.run([sys.executable, "-m", "snakemake", "-c1", *conda_options()], cwd=folder, check=True)
        programs = Path(Path(folder, "found").read_text().strip()).parent
    return f"{programs}{os.pathsep}{os.environ['PATH']}"


@contextmanager
def running_fairseq():
    with patch.dict(os.environ, PATH=path_with_fairseq()), start_fairseq("cpu", 1) as worker:
        yield worker


def make_recipe(model, **training):
    """The paper's, but small and without dropout."""
    paper = load_study({}).recipe("transformer")
    small = {
        "encoder_layers": 2,
        "decoder_layers": 3,
        "width": 32,
        "feed_forward": 48,
        "heads": 4,
        "dropout": 0,
    }
    return Recipe(
        model=dict(paper.model) | small | model, training=dict(paper.training) | training, precision="fp32"
    )


def word_for_word(rows, seed):
    """Sources and targets. The target has synonyms and optional words, so a search has choices to make."""
    draw = random.Random(seed)
    sources = [draw.sample(WORDS, draw.randint(3, 7)) for _ in range(rows)]
    endings = ["", "", "", "", "", "", "ta", " ja"]
    targets = [[word[::-1] + draw.choice(endings) for word in source] for source in sources]
    return [" ".join(words) for words in sources], [" ".join(words) for words in targets]
