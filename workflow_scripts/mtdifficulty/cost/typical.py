"""The one direction that stands for all of a study's."""

import random
from dataclasses import dataclass
from pathlib import Path

from mtdifficulty.config.study import Study
from mtdifficulty.files import read_lines
from mtdifficulty.models.batches import Sentences
from mtdifficulty.models.run_files import Side
from mtdifficulty.models.subwords import Vocabulary, train_subwords

_SUBWORD_ROWS = 8000


@dataclass(frozen=True)
class Language:
    side: Side
    test: Sentences


def typical_direction(study: Study, corpus: Path, scratch: Path) -> tuple[Language, Language]:
    """That of the median size in bytes. Its subwords are learnt on a sample, and written to `scratch`."""

    def size(direction: tuple[str, str]) -> int:
        return sum((corpus / f"test.{code}").stat().st_size for code in direction)

    def language(code: str) -> Language:
        side = Side(scratch / code, corpus / f"train.{code}", corpus / f"valid.{code}")
        test = read_lines(corpus / f"test.{code}")
        rows = read_lines(side.train) or test  # a study that trains nothing has only a test set
        sample = random.Random(0).sample(rows, min(_SUBWORD_ROWS, len(rows)))
        side.subwords.write_bytes(train_subwords(sample, study.subwords))
        return Language(side, Vocabulary(side.subwords).encode(test))

    source, target = sorted(study.directions, key=size)[len(study.directions) // 2]
    return language(source), language(target)
