"""Loading a study: its file over the defaults in config.yaml, validated before anything runs."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from mtdifficulty import WORKFLOW, UserError
from mtdifficulty.config.messages import explain
from mtdifficulty.config.study import Study
from mtdifficulty.config.table_languages import ScoreTables
from mtdifficulty.files import read_text

_REPLACED_WHOLE = ("corpus", "systems")
# What editors and web pages put where YAML takes only plain spaces.
_FALSE_SPACE = re.compile(r"^ *(?:[\w.-]+:)?[\t\u00a0\u202f\u3000]", re.MULTILINE)


class _UniqueKeys(yaml.SafeLoader):
    """PyYAML would silently keep only the last of a key that is given twice."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node, seen = super().compose_mapping_node(anchor), set()
        for key, _ in node.value:
            if str(key.value) in seen:
                line = key.start_mark.line + 1
                raise yaml.YAMLError(f"line {line}: '{key.value}' is given twice. Join the two.")
            seen.add(str(key.value))
        return node


def read_config(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        content = yaml.load(text, _UniqueKeys)
    except (yaml.YAMLError, ValueError) as error:  # the latter for a date such as 2024-13-01
        cause = str(error).replace('in "<unicode string>", ', "in ")
        if found := _FALSE_SPACE.search(text):
            line = text.count("\n", 0, found.start()) + 1
            cause += f"\nLine {line} has a tab or a special space. Use plain spaces."
        raise UserError(f"{path} is not valid YAML: {cause}") from error
    if not isinstance(content, dict):
        raise UserError(f"{path} should hold settings such as 'name: mystudy'.")
    return content


def load_study(given: Mapping[str, Any] | None = None) -> Study:
    """The study that `given` describes; with nothing given, that of config.yaml."""
    given = dict(given or {})
    defaults = read_config(WORKFLOW / "config.yaml")
    if "name" not in given and (replaced := [key for key in _REPLACED_WHOLE if key in given]):
        raise UserError(
            f"The config gives its own {replaced[0]} but no name, "
            f"so it would overwrite results/{defaults['name']}."
        )
    merged = _merge(defaults, given) | {key: given[key] for key in _REPLACED_WHOLE if key in given}
    kinds = []
    if isinstance(systems := merged["systems"], Mapping):
        merged["systems"] = {name: _complete_system(system, merged) for name, system in systems.items()}
        kinds = [system.get("kind") if isinstance(system, Mapping) else None for system in systems.values()]
        if "corpus" not in given and all(kind in ("scores", "finetuned") for kind in kinds):
            merged["corpus"] = None
    try:
        if "languages" not in given and kinds and all(kind == "scores" for kind in kinds):
            merged |= ScoreTables.model_validate(merged).language_settings()
        return Study.model_validate(merged)
    except ValidationError as error:
        raise UserError("\n".join(["The config is not valid:", *explain(error)])) from error


def _merge(defaults: Any, given: Any) -> Any:
    if isinstance(defaults, Mapping) and isinstance(given, Mapping):
        return {**defaults, **{key: _merge(defaults.get(key), value) for key, value in given.items()}}
    return given


def _complete_system(system: Any, study: Mapping[str, Any]) -> Any:
    """A system that we train starts from the study's own sections."""
    if not isinstance(system, Mapping):
        return system
    kind = system.get("kind", "scratch")
    inherited = {"scratch": ["model", "training"], "finetuned": ["training"]}.get(str(kind), [])
    return _merge({"kind": kind} | {key: study[key] for key in inherited}, system)
