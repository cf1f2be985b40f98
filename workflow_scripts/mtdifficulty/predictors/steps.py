"""The stage's steps: each reads its files, calls the computation, and writes its tables."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from mtdifficulty import UserError
from mtdifficulty.config.analysis import WordOrder
from mtdifficulty.config.systems import Subwords
from mtdifficulty.files import read_lines, read_result, write_table
from mtdifficulty.languages import Direction
from mtdifficulty.models.subwords import train_subwords
from mtdifficulty.predictors import own_tables, treebank
from mtdifficulty.predictors.indicators import definitions as indicators
from mtdifficulty.predictors.similarity import as_table, join_notes, with_scaled
from mtdifficulty.predictors.text import subword_overlap, word_alignment, word_order
from mtdifficulty.predictors.typology import uriel


def measure_subword_overlap(
    languages: Sequence[tuple[str, Path, Path]], learn: Subwords | None
) -> pd.DataFrame:
    """From each language's code, its SentencePiece model (with `learn`, its training text) and test file."""
    types, note = {}, ""
    for code, given, text in languages:
        test = read_lines(text)
        if learn is None:
            model = given.read_bytes()
        elif any(training := read_lines(given)):
            model = train_subwords(training, learn)
        else:
            model = train_subwords(test, learn)
            note = "with no training text, the subwords come from the test set"
        types[code] = subword_overlap.subword_types(model, test)
    return as_table(pair._replace(note=pair.note or note) for pair in subword_overlap.similarities(types))


def measure_word_order(
    language: tuple[str, Path],
    partners: Mapping[str, Path],
    learn_from: Sequence[tuple[str, Path]],
    settings: WordOrder,
    table: Path,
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
    write_table(table, pd.concat(tables))


def _words_to_align(paths: Sequence[Path]) -> tuple[list[int], list[list[str]]]:
    """Each file's number of lines; and the words of the first file, then of a sample of the others."""
    test, *others = map(read_lines, paths)
    more = word_order.rows_to_learn_from([line for lines in others for line in lines], len(test))
    return [len(test), *map(len, others)], word_alignment.split_words([*test, *more])


def gather_similarity(
    parts: Sequence[Path], tables: Sequence[Path], measures: Sequence[str], directions: Sequence[Direction]
) -> pd.DataFrame:
    computed = pd.concat([read_result(path) for path in parts])
    own = own_tables.read_own_tables(tables, directions)
    table = own_tables.combine(computed, own, measures, directions)
    word_order.warn_of_little_text(table)
    uriel.warn_of_filled(table)
    return with_scaled(table)


def gather_indicators(
    taggers: Sequence[tuple[str, str, str]], tagged: Mapping[str, tuple[Path, Path]]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """sentence_indicators.csv and taggers.csv, from each tagged language's CoNLL-U and test file."""
    tables, told = [], []
    for code, tagger, note in taggers:
        if code in tagged:
            conllu, text = tagged[code]
            rows = treebank.match_lines(treebank.read_conllu(conllu), read_lines(text), conllu)
            sentences = list(rows.values())
            tables.append(indicators.indicator_table(sentences).assign(language=code, row=list(rows)))
            note = join_notes(note, *indicators.undecidable(sentences).values())
        told.append((code, tagger if code in tagged else "", note))
    columns = ["language", "row", *indicators.INDICATORS]
    table = pd.concat(tables)[columns] if tables else pd.DataFrame(columns=columns)
    return table, pd.DataFrame(told, columns=["language", "tagger", "note"])
