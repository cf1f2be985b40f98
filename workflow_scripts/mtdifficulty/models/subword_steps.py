"""Learning each language's subwords, and recording how many it got."""

import logging
from collections.abc import Mapping
from pathlib import Path

from mtdifficulty.config.systems import Subwords
from mtdifficulty.files import atomic_write, read_lines, write_rows
from mtdifficulty.languages import lookup
from mtdifficulty.models.subwords import SPECIALS, Vocabulary, train_subwords
from mtdifficulty.warnings import warn

_NEARLY_ALL = 0.9
log = logging.getLogger(__name__)


def learn_subwords(text: Path, /, settings: Subwords, output: Path) -> None:
    """Learns one language's SentencePiece model."""
    with atomic_write(output) as temporary:
        temporary.write_bytes(train_subwords(read_lines(text), settings))
    log.info("%d subwords; %d were asked for.", len(Vocabulary(output)), settings.vocabulary)


def write_subword_table(models: Mapping[str, Path], requested: int, output: Path) -> None:
    """Records each language's vocabulary size, and warns where its alphabet leaves no room for subwords."""
    vocabularies = {language: Vocabulary(path) for language, path in models.items()}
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
