"""How a pretrained system is asked for each direction, checked before any decoding."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from mtdifficulty.arguments import Words
from mtdifficulty.config.hub import HubSystem
from mtdifficulty.files import write_rows
from mtdifficulty.languages import Direction
from mtdifficulty.models.hub.pretrained import Pretrained


def write_directions(
    models: Sequence[tuple[Path, str, Words]], settings: HubSystem, scripts: Mapping[str, str], output: Path
) -> None:
    """Lists the codes and the prompt of each direction, and refuses a language that the model lacks.

    A model is a folder, a source and its targets. `scripts` has the test sets in an unusual script.
    """
    directions: dict[Path, list[Direction]] = {}
    for folder, source, targets in models:
        directions.setdefault(folder, []).extend((source, target) for target in targets)
    rows = [
        (*pair, settings.model_for(*pair), w.source_code, w.target_code, f"{w.before}{{text}}{w.after}")
        for folder, pairs in directions.items()
        for pair, w in Pretrained(folder, settings, dict(scripts)).wordings(pairs).items()
    ]
    write_rows(output, ["source", "target", "model", "source_code", "target_code", "prompt"], rows)
