"""YAML that stands for far more than it shows is refused quickly, and in little memory."""

import gzip
import resource
import subprocess
import sys

import pytest

from mtdifficulty import WORKFLOW, UserError
from mtdifficulty.config import load_study, read_config


def chain(first, later, steps):
    """Each line names the one above it, which `later` has as @."""
    lines = (f"a{n}: &a{n} " + later.replace("@", f"*a{n - 1}") for n in range(1, steps))
    return "\n".join([f"a0: &a0 {first}", *lines, f"languages: *a{steps - 1}"])


HARMFUL = {
    "lists": (chain("[x]", "[@, @, @, @, @, @, @, @, @]", 12), "aliases expand"),
    "sections": (chain("{x: 1}", "{a: @, b: @, c: @, d: @, e: @, f: @}", 15), "aliases expand"),
    "merges": (chain("{x: 1}", "{<<: [@, @, @, @, @, @, @, @, @]}", 12), "aliases expand"),
    "long text": (chain("x" * 50_000, f"[{'@, ' * 5000}]", 2), "aliases expand"),
    "brackets": ("name: " + "[" * 50_000 + "]" * 50_000, "nested more than 20"),
    "indents": ("".join(f"{' ' * level}a:\n" for level in range(500)), "nested more than 20"),
    "deep aliases": (chain("[x]", "[@]", 2000), "nested more than 20"),
    "cyclic list": ("languages: &a [da, *a]", "*a stands inside"),
    "cyclic section": ("model: &a {width: *a}", "*a stands inside"),
    "list as a key": ("? [a, b]\n: 1", "a key should be a word"),
    "large": ("seeds:\n" + "- 1\n" * 10**6, "larger than 200,000 bytes"),
}


def refusal(folder, text, *command):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (500 * 2**20,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

    (folder / "study.yaml").write_text(text)
    done = subprocess.run(
        [sys.executable, "-m", *map(str, command), "--configfile", "study.yaml"],
        cwd=folder,
        preexec_fn=cap,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1 and "Traceback" not in done.stderr and len(done.stderr) < 1000, done.stderr
    return done.stderr


@pytest.mark.parametrize("kind", HARMFUL)
def test_run_refuses_it(tmp_path, kind):
    text, message = HARMFUL[kind]
    assert message in refusal(tmp_path, text, "mtdifficulty", "run")


def test_plan_refuses_it(tmp_path):
    assert "aliases expand" in refusal(tmp_path, HARMFUL["merges"][0], "mtdifficulty", "plan")


@pytest.mark.parametrize("kind", ["lists", "sections", "merges", "brackets", "cyclic section"])
def test_snakemake_itself_refuses_it(tmp_path, kind):
    text, message = HARMFUL[kind]
    assert message in refusal(tmp_path, text, "snakemake", "--snakefile", WORKFLOW / "Snakefile", "-n")


def test_a_setting_on_the_command_line_is_refused_too(tmp_path):
    command = "mtdifficulty", "run", "--config", "model=&a {width: *a}"
    assert "*a stands inside" in refusal(tmp_path, "name: a", *command)


def test_a_compressed_file_is_not_unpacked_whole(tmp_path):
    (tmp_path / "study.yaml").write_bytes(gzip.compress(b"#\n" * 10**6) * 3 + b"not gzip")
    with pytest.raises(UserError, match="larger than"):
        read_config(tmp_path / "study.yaml")


def test_thousands_of_faults_make_a_short_message(tmp_path):
    (tmp_path / "study.yaml").write_text(f"languages: [&a xq, {'*a, ' * 4999}]")
    with pytest.raises(UserError, match="and 4,980 more"):
        load_study(read_config(tmp_path / "study.yaml"))


def test_aliases_and_merges_still_share_settings(tmp_path):
    (tmp_path / "study.yaml").write_text(
        "name: a\nsystems:\n  one: {model: &small {width: 64}}\n  two: {model: {<<: *small, heads: 2}}\n"
    )
    model = load_study(read_config(tmp_path / "study.yaml")).recipe("two").model
    assert (model.width, model.heads) == (64, 2)
