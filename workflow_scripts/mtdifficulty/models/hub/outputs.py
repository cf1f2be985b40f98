"""From a job's outputs, one file per source, to the folders of translations that every system has."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from mtdifficulty.arguments import Words
from mtdifficulty.files import atomic_folder, clean_sentence, read_text, write_lines, write_rows, write_text

Output = tuple[str, float, bool]  # the text as the model wrote it, its log-probability, and if it was cut off


def write_decoded(path: Path, by_target: Mapping[str, Sequence[Output]]) -> None:
    write_text(path, json.dumps(by_target, ensure_ascii=False, sort_keys=True) + "\n")


def lay_out(decoded: Mapping[str, Path], targets: Words, output: Path) -> None:
    """Lays out each source's outputs at one beam size. A target with none gets an empty folder."""
    with atomic_folder(output) as temporary:
        for target in targets:
            (temporary / target).mkdir()
        for source, path in decoded.items():
            for target, outputs in json.loads(read_text(path)).items():
                parts = [text.strip().splitlines() for text, _, _ in outputs]
                lines = (" ".join(filter(None, map(clean_sentence, row))).replace("\0", "") for row in parts)
                write_lines(temporary / target / f"{source}.txt", lines)
                write_rows(
                    temporary / target / f"{source}.csv",
                    ["log_probability", "cut_off", "several_lines"],
                    (
                        (round(log_probability, 5), int(cut_off), int(len(row) > 1))
                        for (_, log_probability, cut_off), row in zip(outputs, parts, strict=True)
                    ),
                )
