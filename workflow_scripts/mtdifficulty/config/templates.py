"""Starting a study: copies of the shipped files, to edit."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from mtdifficulty import WORKFLOW, UserError
from mtdifficulty.config.section import Name, nearest

_OWN = "own-corpus"
_PROFILE = "profiles/slurm/config.yaml"
_NAME_LINE = re.compile(r"^name: \S+", re.MULTILINE)


def _shipped(path: str) -> str:
    return (WORKFLOW / path).read_text(encoding="utf-8")


def _study(name: str, like: str, small: bool) -> str:
    try:
        TypeAdapter(Name).validate_python(name)
    except ValidationError as error:
        raise UserError(f"'{name}' cannot name a study. Use letters, digits, '_', '.' and '-'.") from error
    files = {"ploeger": "config.yaml"} | {
        p.stem: f"configs/{p.name}" for p in WORKFLOW.glob("configs/*.yaml")
    }
    # A file with no name only adds to another.
    studies = {
        study: text for study, path in sorted(files.items()) if _NAME_LINE.search(text := _shipped(path))
    }
    if like not in studies:
        raise UserError(f"There is no shipped study '{like}'. {nearest(like, studies)}")
    if small and like != _OWN:
        raise UserError(f"--small is for a corpus of your own; {like} has its own settings.")
    # Quoted, since YAML would read a name such as 1.10 or no as something else.
    text = _NAME_LINE.sub(f"name: {json.dumps(name, ensure_ascii=False)}", studies[like])
    return f"{text}\n{_shipped('configs/small-model.yaml')}" if small else text


def _write_new(path: Path, text: str) -> str:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("x", encoding="utf-8") as stream:
            stream.write(text)
    except FileExistsError:
        return f"Kept {path}, which is there already."
    return f"Wrote {path}"


def start_study(name: str, like: str, small: bool) -> Iterator[str]:
    """Writes the files, and yields what to tell the user."""
    study = _study(name, like, small)
    yield _write_new(Path(f"{name}.yaml"), study)
    for path in [_PROFILE, *re.findall(r"reference/[\w-]+\.csv", study)]:
        yield _write_new(Path(path), _shipped(path))
    yield f"\nEdit {name}.yaml, then:"
    for command in ("plan", "estimate", "run"):
        yield f"  mtdifficulty {command} --configfile {name}.yaml"
    yield f"\nThe docs are in {WORKFLOW / 'docs'}; start with tutorial.md."
