"""settings.json: the results' format, and their settings for when Snakemake's own records are lost."""

import json
from pathlib import Path
from typing import Any

from mtdifficulty import UserError
from mtdifficulty.config import load_study
from mtdifficulty.config.study import Study
from mtdifficulty.files import read_text, write_json

FORMAT_VERSION = 1


def _settings(study: Study) -> dict[str, Any]:
    return study.model_dump(mode="json", exclude={"name", "device", "cache"})


def read_record(path: Path) -> dict[str, Any] | None:
    """The settings of the last run, if there was one. Refuses results of a later format."""
    if not path.exists():
        return None
    try:
        record = json.loads(read_text(path))
        if (version := record["format_version"]) > FORMAT_VERSION:
            raise UserError(
                f"The results in {path.parent} have the format {version}, and this mtdifficulty reads up to "
                f"{FORMAT_VERSION}. Upgrade it, or give the study another name."
            )
        return record["settings"]
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(
            f"{path} is damaged ({error}). Delete it, and the next run writes it again."
        ) from error


def require_same_settings(study: Study, path: Path) -> None:
    """For results that Snakemake has no record of, and so would keep whatever the settings."""
    if (recorded := read_record(path)) is None:
        return
    earlier = _settings(load_study(recorded | {"name": study.name}))  # with the defaults of newer settings
    if changed := [key for key, value in _settings(study).items() if earlier[key] != value]:
        raise UserError(
            f"The results in {path.parent} were made with other settings for {', '.join(changed)}, and "
            "Snakemake has no record of them, so it cannot tell what to run again. Bring along "
            f".snakemake/, or run once with the settings in {path} and the options --touch --forceall."
        )


def write_record(study: Study, path: Path) -> None:
    write_json(path, {"format_version": FORMAT_VERSION, "settings": _settings(study)})
