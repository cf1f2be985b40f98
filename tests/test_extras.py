import json
import shlex
import sys
import tomllib

import pytest
from packaging.requirements import Requirement

from mtdifficulty import WORKFLOW, UserError, extras
from mtdifficulty.config import load_study, read_config


def shipped(name):
    return load_study(read_config(WORKFLOW / f"configs/{name}.yaml"))


@pytest.mark.parametrize(
    ("name", "needed"),
    [
        ("demo", []),
        ("paper-tools", []),
        ("finetune-small", []),
        ("finetune", ["pretokenize"]),
        ("pretrained", ["pretrained", "properties"]),
    ],
)
def test_what_each_study_needs(name, needed):
    assert extras.needed_by(shipped(name)) == needed


def test_each_module_comes_with_its_extra_and_not_with_the_plain_install():
    project = tomllib.loads((WORKFLOW / "pyproject.toml").read_text())["project"]

    def modules(requirements):
        return {Requirement(line).name.replace("-", "_") for line in requirements}

    for extra, listed in extras.EXTRAS.items():
        assert set(listed) <= modules(project["optional-dependencies"][extra])
        assert not set(listed) & modules(project["dependencies"])
    assert Requirement(*project["optional-dependencies"]["all"]).extras == set(extras.EXTRAS)


@pytest.mark.parametrize(
    ("origin", "wanted"),
    [
        (
            {"url": "file:///my%20%C3%A9tude", "dir_info": {"editable": True}},
            ["--editable", "/my étude[a,b]"],
        ),
        (
            {"url": "file:///my%20dir/m.whl", "archive_info": {}},
            ["mtdifficulty[a,b] @ file:///my%20dir/m.whl"],
        ),
        (
            {"url": "file:///my dépôt", "vcs_info": {"vcs": "git", "commit_id": "abc123"}},
            ["mtdifficulty[a,b] @ git+file://localhost/my%20d%C3%A9p%C3%B4t@abc123"],
        ),
        (
            {"url": "ssh://git@example.org/a%20b.git", "vcs_info": {"vcs": "git", "commit_id": "abc123"}},
            ["mtdifficulty[a,b] @ git+ssh://git@example.org/a%20b.git@abc123"],
        ),
        (None, ["mtdifficulty[a,b]"]),
    ],
)
def test_the_install_command_names_where_the_package_came_from(origin, wanted):
    command = extras.install_command(["a", "b"], origin and json.dumps(origin))
    assert shlex.split(command) == [sys.executable, "-m", "pip", "install", *wanted]


def test_a_study_is_told_only_the_extras_that_it_lacks(monkeypatch):
    monkeypatch.setitem(sys.modules, "icu4py", None)
    extras.require_extras(shipped("demo"))
    with pytest.raises(UserError, match=r"pip install .*\[properties\]"):
        extras.require_extras(shipped("pretrained"))
