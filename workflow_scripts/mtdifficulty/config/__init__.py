"""Loading a study: its file over the defaults in config.yaml, validated before anything runs."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from mtdifficulty import WORKFLOW, UserError
from mtdifficulty.config.messages import explain
from mtdifficulty.config.study import KINDS, Study
from mtdifficulty.config.systems import BaseSystem, ImportedScores
from mtdifficulty.config.table_languages import ScoreTables
from mtdifficulty.config.yaml_text import read_config

__all__ = ["load_study", "read_config"]

_REPLACED_WHOLE = ("corpus", "systems")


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
        kinds = [_kind_of(system) for system in merged["systems"].values()]
        if "corpus" not in given and not any(kind.needs_corpus for kind in kinds):
            merged["corpus"] = None
    try:
        if "languages" not in given and set(kinds) == {ImportedScores}:
            merged |= ScoreTables.model_validate(merged).language_settings()
        return Study.model_validate(merged)
    except ValidationError as error:
        raise UserError("\n".join(["The config is not valid:", *explain(error)])) from error


def _merge(defaults: Any, given: Any) -> Any:
    if isinstance(defaults, Mapping) and isinstance(given, Mapping):
        return {**defaults, **{key: _merge(defaults.get(key), value) for key, value in given.items()}}
    return given


def _kind_of(system: Any) -> type[BaseSystem]:
    """Validation names an unknown kind later."""
    return KINDS.get(str(system.get("kind")), BaseSystem) if isinstance(system, Mapping) else BaseSystem


def _complete_system(system: Any, study: Mapping[str, Any]) -> Any:
    """A system that we train starts from the study's own sections."""
    if not isinstance(system, Mapping):
        return system
    system = {"kind": "scratch", **system}
    return _merge({key: study[key] for key in _kind_of(system).inherits}, system)
