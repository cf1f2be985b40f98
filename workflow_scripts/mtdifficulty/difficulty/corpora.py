"""Which test set a score is from. Each is named after its folder among the results."""

import filecmp
from collections.abc import Iterable, Mapping
from pathlib import Path

from mtdifficulty.arguments import OwnCorpus

STUDY_TEST_SET = "corpus"

# By system, source and target, for the directions that are not scored on the study's test set.
OwnTestSets = Mapping[tuple[str, str, str], str]


def own_test_sets(corpus: Path | None, own_corpora: Iterable[OwnCorpus]) -> OwnTestSets:
    """A corpus whose test rows are the study's, in both languages, has no test set of its own."""

    def is_the_studys(folder: Path, language: str) -> bool:
        name = f"test.{language}"
        return corpus is not None and filecmp.cmp(folder / name, corpus / name, shallow=False)

    return {
        (system, source, target): name
        for system, source, target, folder, name in own_corpora
        if not (is_the_studys(folder, source) and is_the_studys(folder, target))
    }
