"""The shape of the code that docs/architecture.md describes."""

import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path
from pkgutil import resolve_name

import pytest

import mtdifficulty
from mtdifficulty import WORKFLOW
from mtdifficulty.cli.steps import STEPS
from mtdifficulty.measures import MEASURES
from mtdifficulty.metrics import METRICS

PACKAGE = Path(mtdifficulty.__file__).parent


def imports():
    """Each module's imports from the package, also those inside functions and for type checking."""
    files = {path.relative_to(PACKAGE).with_suffix("").parts: path for path in PACKAGE.rglob("*.py")}
    files = {name[:-1] if name[-1] == "__init__" else name: path for name, path in files.items()}
    for name, path in files.items():
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("mtdifficulty"):
                origin = tuple(node.module.split(".")[1:])
                for alias in node.names:
                    yield name, inner if (inner := (*origin, alias.name)) in files else origin


@pytest.mark.parametrize("depth", [1, 2, 3], ids=["packages", "their folders", "modules"])
def test_nothing_imports_in_a_circle(depth):
    graph = TopologicalSorter()
    for importer, imported in imports():
        if importer[:depth] != imported[:depth]:
            graph.add(importer[:depth], imported[:depth])
    graph.prepare()  # raises on a circle, and names it


def test_only_the_entry_point_imports_the_command_line():
    assert {importer[0] for importer, imported in imports() if imported[:1] == ("cli",)} == {
        "cli",
        "__main__",
    }


def test_rule_files_define_no_functions_and_only_the_shared_one_has_variables():
    for path in WORKFLOW.glob("rules/*.smk"):
        found = re.findall(r"^ {0,4}(def \w+|\w+ \+?= )", path.read_text(), re.MULTILINE)
        assert found == (["HARDWARE = ", "after_split = "] if path.stem == "common" else []), path


@pytest.mark.parametrize("step", STEPS)
def test_every_step_is_used_by_a_rule_and_explains_itself(cli, step):
    assert any(f"}} {step}" in path.read_text() for path in WORKFLOW.glob("rules/*.smk"))
    assert resolve_name(f"mtdifficulty.{STEPS[step]}").__doc__.split()[0] in cli("step", step, "-h").stdout


def test_a_bad_value_is_refused_by_its_name(cli):
    result = cli("step", "subwords", "text", "--settings", '{"vocabulary": 0}', "--output", "model")
    assert result.exit_code == 2 and "Invalid value for settings" in result.stderr


@pytest.mark.parametrize(("package", "table"), [("metrics", METRICS), ("predictors", MEASURES)])
def test_every_function_that_a_row_names_exists(package, table):
    functions = {row.computed_by for row in table.values()} - {None}
    assert functions and all(callable(resolve_name(f"mtdifficulty.{package}.{f}")) for f in functions)
