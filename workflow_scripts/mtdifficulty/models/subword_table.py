"""Each language's vocabulary size, and a warning where its alphabet leaves no room for subwords."""

from collections.abc import Sequence
from pathlib import Path

from mtdifficulty.files import write_rows
from mtdifficulty.languages import lookup
from mtdifficulty.models.subwords import SPECIALS, Vocabulary
from mtdifficulty.warnings import warn

_NEARLY_ALL = 0.9


def write_subword_table(models: Sequence[Path], requested: int, output: Path) -> None:
    vocabularies = {path.stem: Vocabulary(path) for path in models}
    rows = [(language, requested, len(vocabulary)) for language, vocabulary in vocabularies.items()]
    write_rows(output, ["language", "requested", "size"], rows)
    crowded = {
        language: vocabulary.characters
        for language, vocabulary in vocabularies.items()
        if vocabulary.characters > _NEARLY_ALL * (len(vocabulary) - SPECIALS)
    }
    if crowded:
        names = ", ".join(lookup(code).name for code in crowded)
        warn(
            "character_vocabulary",
            f"The vocabulary of {names} is only or nearly only single characters, so the scores "
            "may reflect the size of the alphabet. Raise subwords.vocabulary well above "
            f"{max(crowded.values()):,}, the number of characters.",
            language=" ".join(crowded),
        )
