"""The job that measures word order, from files to tables."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from mtdifficulty import UserError
from mtdifficulty.config.analysis import WordOrder
from mtdifficulty.files import read_lines, write_table
from mtdifficulty.predictors.similarity import as_table
from mtdifficulty.predictors.text import word_alignment, word_order


def measure_word_order(
    language: tuple[str, Path],
    partners: Mapping[str, Path],
    learn_from: Sequence[tuple[str, Path]],
    settings: WordOrder,
    output: Path,
    links: Path,
) -> None:
    """One language against each partner, in both directions. Only the test rows are measured."""
    code, path = language
    lengths, ours = _words_to_align([path, *(text for owner, text in learn_from if owner == code)])
    test_rows = lengths[0]
    tables, kept = [], []
    for partner, partner_path in partners.items():
        paths = [partner_path, *(text for owner, text in learn_from if owner == partner)]
        their_lengths, theirs = _words_to_align(paths)
        if their_lengths != lengths:
            raise UserError(
                f"The files of {code} have {lengths} lines, but those of {partner} have {their_lengths}."
            )
        usable = list(map(word_alignment.can_align, ours, theirs))
        runs = 0 if word_order.too_little_text(sum(usable)) else settings.runs
        alignments = [
            word_alignment.align(ours, theirs, settings.samplers).first(test_rows) for _ in range(runs)
        ]
        found = word_order.similarities(code, partner, usable[:test_rows], sum(usable), alignments)
        tables.append(as_table(found).assign(**{word_order.ALIGNED_ROWS: sum(usable)}))
        words = {code: ours[:test_rows], partner: theirs[:test_rows]}
        for source, target, side in ((code, partner, 0), (partner, code, 1)):
            columns = {
                "source": source,
                "target": target,
                "row": range(test_rows),
                "source_words": map(" ".join, words[source]),
                "target_words": map(" ".join, words[target]),
            }
            for number, alignment in enumerate(alignments, 1):
                columns[f"run{number}"] = map(word_alignment.format_links, alignment[side])
            kept.append(pd.DataFrame(columns))
    write_table(links, pd.concat(kept))
    write_table(output, pd.concat(tables))


def _words_to_align(paths: Sequence[Path]) -> tuple[list[int], list[list[str]]]:
    """Each file's number of lines; and the words of the first file, then of a sample of the others."""
    test, *others = map(read_lines, paths)
    more = word_order.rows_to_learn_from([line for lines in others for line in lines], len(test))
    return [len(test), *map(len, others)], word_alignment.split_words([*test, *more])
