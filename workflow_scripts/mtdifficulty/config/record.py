"""settings.json: the results' format, and their settings for when Snakemake's own records are lost."""

import json
import uuid
from pathlib import Path
from typing import Any

from mtdifficulty import UserError
from mtdifficulty.config import load_study
from mtdifficulty.config.study import Study
from mtdifficulty.files import read_text, write_json, write_text

FORMAT_VERSION = 1
# Holds an empty file for each results folder that Snakemake has whole records of.
_TRACKED = Path(".snakemake/tracked")


def _settings(study: Study) -> dict[str, Any]:
    return study.model_dump(mode="json", exclude={"name", "device", "cache"})


def _read(path: Path) -> dict[str, Any] | None:
    if not path.exists():
        return None
    try:
        record = json.loads(read_text(path))
        if (version := record["format_version"]) > FORMAT_VERSION:
            raise UserError(
                f"The results in {path.parent} have the format {version}, and this mtdifficulty reads up to "
                f"{FORMAT_VERSION}. Upgrade it, or give the study another name."
            )
        return {
            "format_version": FORMAT_VERSION,
            "id": uuid.UUID(record["id"]).hex,
            "unsettled": record["unsettled"],
            "settings": record["settings"],
        }
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(
            f"{path} is damaged ({error}). Delete it, and the next run writes it again."
        ) from error


def read_record(path: Path) -> dict[str, Any] | None:
    """The settings of the last run, if there was one. Refuses results of a later format."""
    return (record := _read(path)) and record["settings"]


def _changed(study: Study, record: dict[str, Any]) -> list[str]:
    # Loading fills in the defaults of newer settings.
    earlier = _settings(load_study(record["settings"] | {"name": study.name}))
    return [key for key, value in _settings(study).items() if earlier[key] != value]


def is_tracked(path: Path) -> bool:
    """Whether this folder's .snakemake/ knows how the results were made, as it does not of copied ones."""
    return (record := _read(path)) is None or (_TRACKED / record["id"]).exists()


def require_same_settings(study: Study, path: Path) -> None:
    """For results that Snakemake has no record of, and so would keep whatever the settings."""
    if (record := _read(path)) is None:
        return
    unknown = "Snakemake has no record of them, so it cannot tell what to run again. Bring along .snakemake/"
    if record["unsettled"]:
        raise UserError(
            f"Some results in {path.parent} may be from before a change of {', '.join(record['unsettled'])}, "
            f"and {unknown}, or finish the study where it ran."
        )
    if changed := _changed(study, record):
        raise UserError(
            f"The results in {path.parent} were made with other settings for {', '.join(changed)}, and "
            f"{unknown}, or run once with the settings in {path} and the options --touch --forceall."
        )


def begin_record(study: Study, path: Path) -> None:
    """Until a run reaches the report, a changed section is unsettled: results may be of either value."""
    if record := _read(path):
        record["unsettled"] = sorted({*record["unsettled"], *_changed(study, record)})
    else:
        record = {"format_version": FORMAT_VERSION, "id": uuid.uuid4().hex, "unsettled": []}
        write_text(_TRACKED / record["id"], "")
    write_json(path, record | {"settings": _settings(study)})


def settle_record(path: Path, all_known: bool) -> None:
    """After a run that reached the report. `all_known`: Snakemake has a record of each of its results."""
    if record := _read(path):
        write_json(path, record | {"unsettled": []})
        if all_known:
            write_text(_TRACKED / record["id"], "")
