"""What is wrong or suspicious in a corpus that could be read."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import ftfy
import numpy as np
import pandas as pd

from mtdifficulty.corpus import scripts
from mtdifficulty.corpus.placeholders import RANGE, mark_in
from mtdifficulty.corpus.rows import COPY_CHARACTERS, EMPTY, SPLITS, ParallelText, by_language
from mtdifficulty.corpus.shifts import shifted_blocks, unrelated_blocks
from mtdifficulty.languages import lookup, with_script

_EXAMPLES = 5
_SAMPLE = 2000  # rows of a split, for the checks that read every letter
# Fewer lines in another script are names and quotations.
_LEAST_FOREIGN_SHARE, _LEAST_FOREIGN_LINES = 0.05, 3


class Finding(NamedTuple):
    kind: str
    rows: int
    message: str
    share: float = 1.0  # of the rows, in the split and language that have most
    language: str = ""  # where it concerns only one

    def __str__(self) -> str:
        return f"{self.kind}: {self.message}"


def check(text: ParallelText) -> list[Finding]:
    checks = [_empty, _duplicates, _leakage, check_sentences]
    if text.by_position:
        checks.append(_shifted)
    return [finding for one in checks for finding in one(text) if finding.rows] if len(text.rows) else []


def check_sentences(text: ParallelText) -> list[Finding]:
    """The checks that do not depend on the order of the rows, or on their splits' overlap."""
    findings = [*_placeholders(text), *_untranslated(text)]
    splits = text.rows.groupby("split").indices.values()
    sample = np.sort(np.concatenate([rows[:: -(-len(rows) // _SAMPLE)] for rows in splits]))
    for language in text.languages:
        sentences = text.sentences(language)
        filled = sample[text.keys[language].to_numpy()[sample] != EMPTY]
        lines = pd.Series([sentences[row] for row in filled], index=filled, dtype=object, name=language)
        findings += [*_other_script(text, lines), *_mojibake(text, lines)]
    return [finding for finding in findings if finding.rows]


def _flagged(kind: str, text: ParallelText, flags: pd.DataFrame | pd.Series, what: str) -> Finding:
    rows = flags.any(axis=1) if isinstance(flags, pd.DataFrame) else flags
    places = text.rows["place"].loc[rows.index[rows]]
    languages = f": {by_language(flags)}" if isinstance(flags, pd.DataFrame) else ""
    examples = ", ".join(places.iloc[:_EXAMPLES]) + (" and more" if len(places) > _EXAMPLES else "")
    count = f"{len(places):,} {'row' if len(places) == 1 else 'rows'}"
    share = flags.groupby(text.rows["split"]).mean().to_numpy().max() if len(places) else 0.0
    return Finding(kind, len(places), f"{count} {what}{languages}. See {examples}.", share)


def _empty(text: ParallelText) -> Iterator[Finding]:
    yield _flagged("empty", text, (text.keys == EMPTY) & ~text.placeholders, "with an empty sentence")


def _placeholders(text: ParallelText) -> Iterator[Finding]:
    marks: dict[str, None] = {}
    for language, flags in text.placeholders.items():
        if flags.any():
            sentences = text.sentences(str(language))
            marks |= {mark: None for row in flags.index[flags] if (mark := mark_in(sentences[row]))}
    what = f"with a placeholder for missing text ({', '.join(list(marks)[:_EXAMPLES])})"
    if RANGE in marks:
        what += f", or with the joined verses above a {RANGE}"
    yield _flagged("placeholders", text, text.placeholders, what)


def _other_script(text: ParallelText, lines: pd.Series) -> Iterator[Finding]:
    """Checked per split, since a large training set would hide a test file in another script."""
    code = str(lines.name)
    found = lines.map(scripts.line_script).dropna()
    foreign = found.map(lambda script: scripts.is_foreign(script, code)).astype(bool)
    counts = foreign.groupby(text.rows["split"]).agg(["sum", "mean"])
    if not ((counts["sum"] >= _LEAST_FOREIGN_LINES) & (counts["mean"] >= _LEAST_FOREIGN_SHARE)).any():
        return
    other = Counter(found[foreign]).most_common(1)[0][0]
    usual = scripts.script_name(lookup(code).usual_script or "Zzzz")
    what = f"of the {len(lines):,} checked in {code} are in {scripts.script_name(other)} script, not {usual}"
    if scripts.main_script(found.tolist()) == other:
        finding = _flagged("wrong_script", text, foreign, what)
        advice = f"Is it another language's text? If not, its code is {with_script(code, other)}."
        yield finding._replace(message=f"{finding.message} {advice}", language=code)
    else:
        yield _flagged("mixed_script", text, foreign, what)._replace(language=code)


def _mojibake(text: ParallelText, lines: pd.Series) -> Iterator[Finding]:
    """Text that was once read in the wrong encoding. U+FFFD stands for a letter that was lost that way."""
    lines = lines.str.replace("Â ", "")  # a word of Sango, which ftfy takes for a garbled space
    garbled = lines.map(lambda line: "\ufffd" in line or ftfy.fix_encoding(line) != line).astype(bool)
    what = f"of the {len(lines):,} checked in {lines.name} with letters garbled by a wrong encoding"
    yield _flagged("mojibake", text, garbled, what)._replace(language=str(lines.name))


def _duplicates(text: ParallelText) -> Iterator[Finding]:
    filled = text.keys != EMPTY
    whole = text.keys.duplicated() & filled.any(axis=1)
    yield _flagged("duplicates", text, whole, "repeating an earlier row in every language")
    partly = (text.keys.apply(pd.Series.duplicated) & filled)[~whole]
    yield _flagged("repeated", text, partly, "repeating an earlier sentence in some language")


def _leakage(text: ParallelText) -> Iterator[Finding]:
    split, documents = text.rows["split"], text.rows["document"]
    for earlier, later in combinations(SPLITS, 2):
        keys = text.keys[split == later]
        shared = keys.isin(np.unique(text.keys[split == earlier].to_numpy())) & (keys != EMPTY)
        yield _flagged("leakage", text, shared, f"of {later} with a sentence that is also in {earlier}")
        divided = documents[split == later].isin(set(documents[split == earlier]) - {""})
        yield _flagged("leakage", text, divided, f"of {later} from a document that is also in {earlier}")


def _untranslated(text: ParallelText) -> Iterator[Finding]:
    keys = text.keys.to_numpy()
    ordered = np.sort(keys, axis=1)
    suspects = np.flatnonzero((ordered[:, 1:] == ordered[:, :-1]).any(axis=1))
    copies = np.zeros(keys.shape, bool)
    for column, own in enumerate(keys[suspects].T):
        copies[suspects, column] = (keys[suspects] == own[:, None]).sum(axis=1) > 1
    long = text.lengths >= COPY_CHARACTERS
    yield _flagged("untranslated", text, long & copies, "with the same text in two languages")


def _shifted(text: ParallelText) -> Iterator[Finding]:
    places = text.rows["place"]
    others = text.languages[0] if len(text.languages) == 2 else "the other languages"
    shifts = shifted_blocks(text.lengths)
    for language, first, last, offset in shifts:
        yield Finding(
            "shifted",
            last - first + 1,
            f"{language} looks shifted against {others} from about {places[first]} to {places[last]}: "
            f"its sentences seem to stand {abs(offset)} too {'late' if offset > 0 else 'early'}.",
        )
    # Per split, since a large training set would hide a test file that is in another order.
    for _, lengths in text.lengths.groupby(text.rows["split"], sort=False):
        for language, first, last in unrelated_blocks(lengths):
            if not any(s.language == language and s.first <= last and first <= s.last for s in shifts):
                yield Finding(
                    "unrelated",
                    len(lengths.loc[first:last]),
                    f"the sentence lengths of {language} hardly follow those of {others} from about "
                    f"{places[first]} to {places[last]}. Are they in one order?",
                )
