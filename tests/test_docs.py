"""The docs against the product: links, settings, commands and examples."""

import re
import shlex
import tomllib
from typing import get_args

import pytest
import yaml
from packaging.requirements import Requirement
from pydantic import BaseModel
from snakemake.cli import get_argument_parser

from mtdifficulty import WORKFLOW
from mtdifficulty.cli import main
from mtdifficulty.config import load_study
from mtdifficulty.config.study import Study, System
from mtdifficulty.metrics.measurement import Outputs
from mtdifficulty.predictors.evidence import Evidence

PAGES = [*sorted(WORKFLOW.glob("*.md")), *sorted(WORKFLOW.glob("docs/*.md"))]
PROJECT = tomllib.loads((WORKFLOW / "pyproject.toml").read_text())["project"]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def text_of(name):
    return (WORKFLOW / name).read_text(encoding="utf-8")


def prose(page):
    return FENCE.sub("", text_of(page))


def blocks(*languages):
    found = ((page, block) for page in PAGES for block in FENCE.findall(text_of(page)))
    return [(page.name, body) for page, (language, body) in found if language in languages]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_leads_to_every_page():
    linked = set(re.findall(r"\(docs/([\w-]+\.md)", text_of("README.md")))
    assert linked == {page.name for page in WORKFLOW.glob("docs/*.md")}


def test_the_source_files_that_the_architecture_names_exist():
    for name in re.findall(r"`([\w/]+\.(?:py|smk))`", text_of("docs/architecture.md")):
        assert any(WORKFLOW.glob(f"workflow_scripts/**/{name}")) or (WORKFLOW / name).exists(), name


def test_the_architectures_examples_of_a_metric_and_a_predictor_run():
    exec("\n".join(body for page, body in blocks("python") if page == "architecture.md"), names := {})
    outputs = Outputs([], ["a b", "x"], ["a b c d", "x"], "en", 10, {})
    assert names["word_recall"](outputs)["word_recall"].value == (50 + 100) / 2
    assert [row.value for row in names["similarities"](Evidence([("da", "sv"), ("da", "ru")]))] == [1, 0]


def test_the_tests_that_the_architecture_names_exist():
    tests = "".join(path.read_text(encoding="utf-8") for path in WORKFLOW.glob("tests/workflow/*.py"))
    named = re.findall(r"`(test_\w+)`", text_of("docs/architecture.md"))
    assert named and all(f"def {name}(" in tests for name in named)


def keys(section):
    for name, field in section.model_fields.items():
        name, kinds = field.alias or name, get_args(field.annotation) or [field.annotation]
        inner = [kind for kind in kinds if isinstance(kind, type) and issubclass(kind, BaseModel)]
        yield from (f"{name}.{key}" for key in keys(inner[0])) if inner else [name]


def documented(text):
    cells = re.findall(r"^\| (`.*?) \|", text, re.MULTILINE)
    return sorted(re.findall("`(.*?)`", " ".join(cells)))


def test_every_setting_has_a_row_and_every_row_a_setting():
    study, *systems = text_of("docs/settings.md").split("\n### ")
    assert documented(study) == sorted(keys(Study))
    fields = {tuple(sorted(kind.model_fields)) for kind in get_args(System)}
    assert {tuple(documented(text)) for text in systems} == fields


def commands():
    """Each line of a shell block, and each `mtdifficulty ...` in running text."""
    lines = [(page, line) for page, body in blocks("console", "sh") for line in body.splitlines()]
    lines += [(p.name, line) for p in PAGES for line in re.findall("`(mtdifficulty [^`]*)`", prose(p))]
    split = ((page, shlex.split(re.split(r" [|>\[]", line)[0], comments=True)) for page, line in lines)
    known = ("mtdifficulty", "snakemake", "make")
    return [
        pytest.param(words, id=f"{page}: {' '.join(words)}")
        for page, words in split
        if words and words[0] in known
    ]


@pytest.fixture(scope="module")
def snakemake_parser():
    return get_argument_parser()


@pytest.mark.parametrize("words", commands())
def test_a_command_and_its_options_and_shipped_files_exist(words, snakemake_parser):
    program, *arguments = words
    for word in arguments:
        assert not word.startswith(("configs/", "profiles/", "reference/")) or (WORKFLOW / word).exists()
    if program == "make":
        assert re.search(f"^{arguments[0]}:", text_of("Makefile"), re.MULTILINE)
    elif program == "snakemake" or arguments[0] in ("run", "estimate"):
        parsed = snakemake_parser.parse_args(arguments[program == "mtdifficulty" :])
        assert all(str(path).endswith(".yaml") for path in parsed.configfile or [])
    elif arguments != ["--help"]:
        options = {option for parameter in main.commands[arguments[0]].params for option in parameter.opts}
        assert {word for word in arguments if word.startswith("--")} <= {*options, "--help"}


@pytest.mark.parametrize(("page", "body"), blocks("yaml"), ids=[page for page, _ in blocks("yaml")])
def test_an_example_of_settings_is_valid(page, body):
    languages = ["da", "sv", "fi", "en", "de", "fr"]
    corpus = {"format": "lines", "source": "corpus"}
    given = {"name": "example", "languages": languages, "corpus": corpus} | yaml.safe_load(body)
    assert load_study(given).languages == given["languages"]


def test_every_dependency_has_its_licence_listed():
    extras = PROJECT["optional-dependencies"]
    lines = [*PROJECT["dependencies"], *(line for name in extras if name != "dev" for line in extras[name])]
    table = text_of("docs/dependencies.md").partition("## Software")[2].partition("## Data")[0]
    cells = " ".join(re.findall(r"\| ([^|]*) \|$", table, re.MULTILINE))
    assert {Requirement(line).name for line in lines} - set(re.findall(r"[\w-]+", cells)) == {"mtdifficulty"}


def test_the_citation_and_the_changelog_have_this_version():
    assert yaml.safe_load(text_of("CITATION.cff"))["version"] == PROJECT["version"]
    assert f"## {PROJECT['version']}" in text_of("CHANGELOG.md")
