"""Pydantic's errors, in the terms of a study file."""

import re
from collections.abc import Sequence
from datetime import date
from typing import get_args

from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import ErrorDetails

from mtdifficulty.config.section import nearest
from mtdifficulty.config.study import KINDS, Study

_MOST_LINES, _LONGEST_LINE = 20, 2000


def explain(error: ValidationError) -> list[str]:
    """A line a fault. One that a system inherits from the study's own sections is told once."""
    details = error.errors()
    told = {detail["loc"] for detail in details}
    own = [d for d in details if not (d["loc"][:1] == ("systems",) and d["loc"][3:] and d["loc"][3:] in told)]
    lines = [f"  {_line(detail)[:_LONGEST_LINE]}" for detail in own[:_MOST_LINES]]
    if own[_MOST_LINES:]:
        lines.append(f"  and {len(own) - _MOST_LINES:,} more")
    return lines


def _line(detail: ErrorDetails) -> str:
    path = [str(part) for part in detail["loc"] if not isinstance(part, int) and not part.startswith("[")]
    if path[:1] == ["systems"] and path[2:3] and path[2] in KINDS:
        del path[2]  # pydantic names the kind of system there
    value = detail["input"]
    match detail["type"]:
        case "extra_forbidden":
            message = f"unknown key. {_meant(path[-1], _section_at(detail['loc'][:-1]))}"
        case "literal_error":
            valid = re.findall("'(.*?)'", detail["msg"])
            message = f"unknown value '{value}'. {nearest(value, valid)}"
        case "union_tag_invalid":
            message = f"unknown kind '{value['kind']}'. {nearest(value['kind'], KINDS)}"
        case "missing" | "too_long" if path[-1:] == ["directions"]:
            message = f"{value} should be a source and a target, as in [da, sv]"
        case "missing":
            message = "is required"
        case "value_error":
            message = detail["msg"].removeprefix("Value error, ")
        case _ if value is None:
            message = "is empty. Give it a value, or delete its line"
        case "string_type" if isinstance(value, int | float | date):
            # Turning it back into text would make 1.1 of 1.10, and 42798 of the commit 0123456.
            message = f"should be text, but YAML reads it as {value}. Put it in quotes"
        case "string_pattern_mismatch" if path[-1] != "sha256":
            message = f"'{value}' should hold only letters, digits, '_', and after the beginning '.' and '-'"
        case "list_type" | "tuple_type":
            message = f"should be a list in brackets, as in [a, b], not {value!r}"
        case "model_type" | "model_attributes_type" | "dict_type":
            message = f"should hold indented lines of the form 'key: value', not {value!r}"
        case _:
            message = f"{detail['msg'].removeprefix('Input ')}, not {value!r}"
    return f"{'.'.join(path)}: {message}" if path else message


def _keys(section: type[BaseModel]) -> dict[str, FieldInfo]:
    return {field.alias or name: field for name, field in section.model_fields.items()}


def _meant(key: str, section: type[BaseModel]) -> str:
    """A key of an inner section has lost its indentation, or was written with dots as in the docs."""
    name = key.rpartition(".")[2]
    inner = {outer: _sections_in(field.annotation) for outer, field in _keys(section).items()}
    homes = [outer for outer, found in inner.items() if len(found) == 1 and name in found[0].model_fields]
    if homes := [home for home in homes if key in (name, f"{home}.{name}")]:
        return f"'{name}' goes on an indented line under {' or '.join(homes)}."
    return nearest(key, _keys(section))


def _section_at(location: Sequence[object]) -> type[BaseModel]:
    section: type[BaseModel] = Study
    parts = list(map(str, location))
    if parts[:1] == ["systems"]:  # then its name and its kind
        section, parts = KINDS[parts[2]], parts[3:]
    for part in parts:
        if field := _keys(section).get(part):
            section = _sections_in(field.annotation)[0]
    return section


def _sections_in(annotation: object) -> list[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return [annotation]
    return [section for inner in get_args(annotation) for section in _sections_in(inner)]
