"""Names, paths and text that mean something to a shell, to Snakemake or to a file system."""

import json
import re
import shlex
import subprocess

import pandas as pd
import pytest

from mtdifficulty import WORKFLOW, UserError
from mtdifficulty.config import load_study
from toy_corpus import tiny_study, write_corpus
from whole_runs import run

PATH = """-it's "é" $HOME `touch ran` $(touch ran); a*b \\ #"""
TEXT = PATH + " {output} {{x}} }"


def test_every_field_of_every_command_is_quoted():
    rules = "".join(path.read_text() for path in WORKFLOW.glob("rules/*.smk"))
    commands = re.findall(r'^ +shell:\n((?: +".*"\n)+)', rules, re.MULTILINE)
    assert len(commands) == rules.count("shell:") > 40
    fields = set(re.findall(r"\{(.*?)\}", "".join(commands)))
    assert {field for field in fields if not field.endswith(":q")} == {"STEP", "HARDWARE", "threads"}


@pytest.mark.parametrize("name", ["..", "../x", "a/b", "/x", "-x", "~", "a b", "$x", "{x}", "da\n", ""])
def test_what_names_a_folder_must_be_a_plain_name(name):
    hub = {"kind": "hub", "model": "a/b"}
    for key, changes in [
        ("name", {"name": name}),
        ("languages", {"languages": ["sv", name]}),
        ("systems", {"systems": {name: {}}}),
        ("revision", {"systems": {"hub": hub | {"revision": name}}}),
    ]:
        with pytest.raises(UserError, match=key):
            load_study(tiny_study(**changes))


def test_a_study_of_awkward_paths_and_text_reads_them_as_they_are(tmp_path):
    folder, escape = tmp_path / "above" / PATH, "../../../../escaped"
    write_corpus(folder / PATH / "corpus", ["da", "sv", "fi"], 100)
    directions = [(a, b) for a in ("da", "sv", "fi") for b in ("da", "sv", "fi") if a != b]
    for column in ("metric", "measure"):
        rows = [(*pair, escape, n * n) for n, pair in enumerate(directions)]
        table = pd.DataFrame(rows, columns=["source", "target", column, "value"])
        table.to_csv(folder / PATH / f"{column}.csv", index=False)
    (folder / PATH / "outputs").mkdir()
    (folder / PATH / "outputs/da-sv.txt").write_text("ord\n" * 10)
    study = tiny_study(
        corpus={"format": "lines", "source": f"../{PATH}/{PATH}/corpus", "test": 10, "credit": TEXT},
        systems={
            "scored": {"kind": "scores", "source": f"{PATH}/metric.csv"},
            "translated": {"kind": "translations", "source": f"{PATH}/outputs"},
        },
        predictors={"measures": [], "tables": [f"{PATH}/measure.csv"]},
        analysis={"metric": escape, "easier": {escape: "higher"}, "regression": [escape]},
        report={"note": TEXT},
    )
    before = set(tmp_path.rglob("*"))
    run(folder, study, "-c1")
    results = folder / "results/toy"
    assert json.loads((results / "corpus/provenance.json").read_text())["credit"] == TEXT
    assert set(pd.read_csv(results / "tables/scores.csv")["system"]) == {"scored", "translated", "copy"}
    assert escape in set(pd.read_csv(results / "tables/correlations.csv")["measure"])
    assert "$(touch ran); a*b \\ # {output} {{x}} }" in (results / "report.html").read_text()
    made = {path for path in set(tmp_path.rglob("*")) - before if not path.is_relative_to(results)}
    assert {path.relative_to(folder).parts[0] for path in made} == {"results", ".snakemake", "study.yaml"}


def test_models_and_prompts_reach_their_commands_whole(tmp_path):
    """Planned only, since these jobs are slow."""
    write_corpus(tmp_path / "corpus", ["da", "sv"], 100)
    (tmp_path / PATH).mkdir()
    (tmp_path / PATH / "config.json").touch()
    prompt = PATH + " {source}: {text}"
    study = tiny_study(
        languages=["da", "sv"],
        systems={
            "hub": {"kind": "hub", "model": PATH, "prompt": prompt},
            "bart": {"kind": "finetuned", "pretrained": PATH, "language": "da"},
        },
        scoring={"metrics": ["chrf", "bertscore", "comet"], "bertscore": {"model": PATH, "layer": 9}},
        indicators={"models": {"da": PATH}},
        properties={"treebanks": {"sv": PATH}},
    )
    study["scoring"]["comet"] = {"model": PATH}
    run(tmp_path, study, "corpus", "-c1")
    printed = run(tmp_path, study, "--dry-run", "--printshellcmds")
    reached = set()
    for command in re.findall(r"^Shell command: (.*) 2?> ", printed, re.MULTILINE):
        echoed = subprocess.check_output(["bash", "-c", f"printf '%s\\0' {command}"], cwd=tmp_path, text=True)
        words = echoed.split("\0")[:-1]
        assert words == shlex.split(command)
        if str(tmp_path / PATH) in words and "step" in words:
            reached.add(words[words.index("step") + 1])
        if "translate-hub" in words:
            assert json.loads(words[words.index("--settings") + 1])["prompt"] == prompt
    naming_it = [job for job in printed.split("\n\n") if "Shell command" in job and "$HOME" in job]
    inputs = [re.search(r"^    input: (.*)", job, re.MULTILINE)[1] for job in naming_it]
    # A job's record has the checksums of its inputs. These two only get the path as part of the settings.
    lacking = {
        re.search(r"rule (\w+):", job)[1]
        for job, own in zip(naming_it, inputs, strict=True)
        if PATH not in own
    }
    assert lacking == {"score_tables", "write_report"}
    assert all(PATH in re.search(r"input: .*", job)[0] for job in printed.split("\nrule comet:")[1:])
    assert reached >= {"translate-hub", "cached", "finetune", "cka", "bertscore", "tag", "treebank"}


def test_a_path_with_a_brace_is_refused_by_its_key(tmp_path):
    write_corpus(tmp_path / "{corpus}", ["da", "sv", "fi"], 10)
    study = tiny_study(corpus={"format": "lines", "source": "{corpus}", "valid": 1, "test": 1})
    assert "corpus.source: {corpus} has a brace" in run(tmp_path, study, "--dry-run", succeeds=False)
