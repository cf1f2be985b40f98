"""Loading a study: its file over the defaults in config.yaml, validated before anything runs."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, get_args

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from mtdifficulty import WORKFLOW, UserError
from mtdifficulty.config.section import nearest
from mtdifficulty.config.study import Study
from mtdifficulty.files import read_text

_REPLACED_WHOLE = ("corpus", "systems")
_KINDS = ("scratch", "hub", "finetuned", "translations", "scores")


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
    try:
        content = yaml.load(read_text(path), _UniqueKeys)
    except yaml.YAMLError as error:
        raise UserError(f"{path} is not valid YAML: {error}") from error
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
    if isinstance(systems := merged["systems"], Mapping):
        merged["systems"] = {name: _complete_system(system, merged) for name, system in systems.items()}
        kinds = [system.get("kind") if isinstance(system, Mapping) else None for system in systems.values()]
        if "corpus" not in given and all(kind in ("scores", "finetuned") for kind in kinds):
            merged["corpus"] = None
    try:
        return Study.model_validate(merged)
    except ValidationError as error:
        raise UserError("\n".join(["The config is not valid:", *_explain_all(error)])) from error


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


def _explain_all(error: ValidationError) -> list[str]:
    """A line a fault. One that a system inherits from the study's own sections is told once."""
    details = error.errors()
    told = {detail["loc"] for detail in details}
    own = [d for d in details if not (d["loc"][:1] == ("systems",) and d["loc"][3:] and d["loc"][3:] in told)]
    return [f"  {_explain(detail)}" for detail in own]


def _explain(detail: ErrorDetails) -> str:
    path = [str(part) for part in detail["loc"] if not isinstance(part, int) and part != "[key]"]
    if path[:1] == ["systems"] and path[2:3] and path[2] in _KINDS:
        del path[2]  # pydantic names the kind of system there
    value = detail["input"]
    match detail["type"]:
        case "extra_forbidden":
            message = f"unknown key. {nearest(path[-1], _keys_beside(detail['loc']))}"
        case "literal_error":
            valid = re.findall("'(.*?)'", detail["msg"])
            message = f"unknown value '{value}'. {nearest(value, valid)}"
        case "union_tag_invalid":
            message = f"unknown kind '{value['kind']}'. {nearest(value['kind'], _KINDS)}"
        case "missing":
            message = "is required"
        case "value_error":
            message = detail["msg"].removeprefix("Value error, ")
        case "string_pattern_mismatch" if path[-1] != "sha256":
            message = f"'{value}' should hold only letters, digits, '_', '.' and '-'"
        case _:
            message = f"{detail['msg'].removeprefix('Input ')}, not {value!r}"
    return f"{'.'.join(path)}: {message}" if path else message


def _keys_beside(location: Sequence[object]) -> Iterable[str]:
    """The keys of the section that holds an unknown key."""
    sections: list[type[BaseModel]] = [Study]
    for part in location[:-1]:
        if part in _KINDS and len(sections) > 1:
            sections = [s for s in sections if part in get_args(s.model_fields["kind"].annotation)]
        elif fields := [s.model_fields[str(part)] for s in sections if part in s.model_fields]:
            sections = _sections_in(fields[0].annotation)
    return sections[0].model_fields


def _sections_in(annotation: object) -> list[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return [annotation]
    return [section for inner in get_args(annotation) for section in _sections_in(inner)]
