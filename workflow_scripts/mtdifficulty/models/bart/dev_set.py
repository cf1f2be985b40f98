"""A check that comes before any training."""

from pathlib import Path

from mtdifficulty import UserError
from mtdifficulty.files import read_lines, write_lines


def check_dev_set(valid: Path, /, system: str, subset: int, cka_sentences: int, output: Path) -> None:
    """Stops if the dev set is too small for the analyses."""
    rows = len(read_lines(valid))
    limits = {
        "subset": (subset, rows // 2, "so that the longest and the shortest sentences do not overlap"),
        "cka_sentences": (cka_sentences, rows, "since they are drawn from it"),
    }
    for key, (size, most, why) in limits.items():
        if size > most:
            raise UserError(
                f"systems.{system}.{key} is {size}, but the dev set ({valid}) has {rows} rows. "
                f"It can be at most {most}, {why}. Lower it, or hold out more rows as valid."
            )
    write_lines(output, [f"{rows} rows are enough."])
