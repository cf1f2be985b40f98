"""settings.json: the format of a study's results, and the settings of its last run."""

import json
from pathlib import Path
from typing import Any

from mtdifficulty import UserError
from mtdifficulty.config.study import Study
from mtdifficulty.files import read_text, write_json

FORMAT_VERSION = 2
SETTINGS = "settings.json"


def read_record(results: Path) -> dict[str, Any] | None:
    """None before the first run. Refuses results of a later format."""
    if not (path := results / SETTINGS).exists():
        return None
    try:
        record = json.loads(read_text(path))
        if (version := record["format_version"]) > FORMAT_VERSION:
            raise UserError(
                f"The results in {results} have the format {version}, and this mtdifficulty reads up to "
                f"{FORMAT_VERSION}. Upgrade it, or give the study another name."
            )
        return dict(record, settings=dict(record["settings"]))
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(
            f"{path} is damaged ({error}). Delete it, and the next run writes it again."
        ) from error


def settings_of(study: Study) -> dict[str, Any]:
    return study.model_dump(mode="json", exclude={"name", "device", "cache"})


def write_record(results: Path, settings: dict[str, Any]) -> None:
    write_json(results / SETTINGS, {"format_version": FORMAT_VERSION, "settings": settings})
