"""Tagging and counting indicators, from files to tables."""

import sys
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from mtdifficulty.files import read_lines, write_lines, write_rows, write_table
from mtdifficulty.predictors import treebank
from mtdifficulty.predictors.indicators import spacy_tagger
from mtdifficulty.predictors.indicators.definitions import INDICATORS, indicator_table, undecidable
from mtdifficulty.predictors.similarity import join_notes


def tag(text: Path, /, language: str, model: Path, output: Path) -> None:
    """Tags a file of one sentence per line with a spaCy model, as CoNLL-U."""
    write_lines(output, spacy_tagger.tag(spacy_tagger.load_model(model, language), read_lines(text)))


def gather_indicators(
    taggers: Sequence[tuple[str, str, str]],
    tagged: Sequence[tuple[str, Path, Path]],
    output: Path,
    tagger_table: Path,
) -> None:
    """Marks each test sentence's indicators.

    A tagger is a language, a kind and a note. `tagged` gives a language's CoNLL-U file and its test file.
    """
    files = {code: (conllu, text) for code, conllu, text in tagged}
    tables, told = [], []
    for code, tagger, note in taggers:
        if code in files:
            conllu, text = files[code]
            rows = treebank.match_lines(treebank.read_conllu(conllu), read_lines(text), conllu)
            sentences = list(rows.values())
            tables.append(indicator_table(sentences).assign(language=code, row=list(rows)))
            note = join_notes(note, *undecidable(sentences).values())
        told.append((code, tagger if code in files else "", note))
    columns = ["language", "row", *INDICATORS]
    write_table(output, pd.concat(tables)[columns] if tables else pd.DataFrame(columns=columns))
    write_rows(tagger_table, ["language", "tagger", "note"], told)


def count_indicators(conllu: Path) -> pd.DataFrame:
    sentences = [sentence.tokens for sentence in treebank.read_conllu(conllu)]
    for reason in dict.fromkeys(undecidable(sentences).values()):
        print(f"{conllu}: {reason}.", file=sys.stderr)
    counts = indicator_table(sentences).sum(min_count=1).rename("sentences")
    return counts.rename_axis("indicator").reset_index()
