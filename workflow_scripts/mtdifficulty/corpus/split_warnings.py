"""Which faults of a prepared corpus undermine the results.

It reads the splits as they were stored, so it also serves a study that an earlier release prepared.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from mtdifficulty.corpus.checks import Finding, check_sentences
from mtdifficulty.corpus.rows import SPLITS, ParallelText, describe_rows
from mtdifficulty.files import read_lines, read_result
from mtdifficulty.warnings import warn

_NAMED = 3  # findings in one warning
_OF_SOURCE = ("shifted", "unrelated", "added")  # these do not show in the stored splits
_MISALIGNED = "Where rows do not translate each other, the language looks harder than it is."
# By kind: the least share of a split's rows that matters, and what follows for the reader.
_CONSEQUENCES = {
    "placeholders": (
        0.0,
        "These rows were used as if they were sentences. To drop them, run once with "
        "--forcerun {rule}, which trains and translates again wherever the text changes.",
    ),
    "wrong_script": (0.0, "The report and the databases go by the code, so they may not describe this text."),
    "mixed_script": (0.0, "An output in the other script scores near zero, however good it is."),
    "mojibake": (0.01, "Garbled letters change that language's scores and subword overlap."),
    "untranslated": (0.1, "Copying scores well there, so those directions look easier than they are."),
    "shifted": (0.0, _MISALIGNED),
    "unrelated": (0.0, _MISALIGNED),
    "added": (0.0, "With less training text, a language looks somewhat harder than it is."),
}


def check_splits(pairs: Sequence[tuple[str, str, Path]], corpus: Path | None = None) -> None:
    """Warns of faults in the study's corpus, and in each system's own corpus for a language."""
    if corpus:
        _warn_of_corpus(corpus, "the corpus", of_pair=False)
    for system, language, folder in pairs:
        _warn_of_corpus(folder, f"the {language} corpus of {system}", of_pair=True)


def _warn_of_corpus(folder: Path, name: str, of_pair: bool) -> None:
    findings = [*check_sentences(_read_splits(folder)), *_of_source(folder)]
    for kind, (least, consequence) in _CONSEQUENCES.items():
        if not (found := [one for one in findings if one.kind == kind and one.share >= least]):
            continue
        place = "source" if kind in _OF_SOURCE else "splits"
        parts = [f"In the {place} of {name}: " + " Also: ".join(one.message for one in found[:_NAMED])]
        if more := found[_NAMED:]:
            others = ", ".join(one.language for one in more if one.language)
            parts.append(f"Likewise {others}." if others else f"findings.csv has {len(more)} more.")
        parts.append(consequence.format(rule="split_pair_corpus" if of_pair else "split_corpus"))
        language = found[0].language if len(found) == 1 else ""
        warn(kind, " ".join(parts), "finetuning" if of_pair else "difficulty", language=language)


def _read_splits(folder: Path) -> ParallelText:
    summary = read_result(folder / "summary.csv")
    sizes = summary.groupby("split")["rows"].max()
    rows = [
        describe_rows([f"{split} line {row + 1}" for row in range(sizes[split])], split=split)
        for split in SPLITS
    ]

    def sentences(language: str) -> list[str]:
        return [line for split in SPLITS for line in read_lines(folder / f"{split}.{language}")]

    return ParallelText(list(summary["language"].unique()), sentences, pd.concat(rows, ignore_index=True))


def _of_source(folder: Path) -> Iterator[Finding]:
    for kind, rows, message in read_result(folder / "findings.csv").itertuples(index=False):
        if kind in _OF_SOURCE:
            yield Finding(kind, rows, message)
