"""From a source to the files of results/<name>/corpus/."""

import logging
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from mtdifficulty import files
from mtdifficulty.config.corpus import Corpus
from mtdifficulty.corpus.added import add_languages
from mtdifficulty.corpus.checks import check
from mtdifficulty.corpus.costep.extract import read_extracted
from mtdifficulty.corpus.given_test_set import LEFT_OUT
from mtdifficulty.corpus.homeassistant import read_homeassistant
from mtdifficulty.corpus.known import read_known_corpus
from mtdifficulty.corpus.lines import read_line_files
from mtdifficulty.corpus.pairs import read_pairs
from mtdifficulty.corpus.splits import Splits, make_splits
from mtdifficulty.corpus.table import read_table
from mtdifficulty.files.checksums import verified_checksum

READERS = {
    "homeassistant": read_homeassistant,
    "lines": read_line_files,
    "pairs": read_pairs,
    "table": read_table,
}

log = logging.getLogger(__name__)


def split_corpus(
    source: Path,
    languages: Sequence[str],
    /,
    settings: Corpus,
    seed: int,
    output: Path,
    aligned: Path | None = None,
    trains: bool = True,
) -> None:
    """Checks a corpus, and writes its train, valid and test sets.

    `aligned` is what align-costep made of a CoStEP source. With `trains`, train and valid must have rows.
    """
    sha256 = verified_checksum(source, settings.sha256)
    read = read_known_corpus if settings.name else {"costep": read_extracted, **READERS}[settings.format]
    chosen_by = [code for code in languages if code not in settings.added]
    text = read(aligned or source, settings.row_languages(chosen_by))
    findings = check(read(source, settings.row_languages(list(languages))) if settings.added else text)
    log.info("\n".join([*text.notes, *map(str, findings)]))
    splits, added = make_splits(text, settings, seed, trains), dict[str, list[str]]()
    if settings.added:
        splits, added = add_languages(text, splits, {code: read(source, [code]) for code in settings.added})
    log.info("\n".join([*map(str, splits.findings), str(text.steps)]))
    columns = ((code, added[code] if code in added else text.sentences(code)) for code in languages)
    files.write_table(output / "summary.csv", _write_splits(splits, columns, output))
    files.write_table(output / "steps.csv", text.steps.table())
    found = [(finding.kind, finding.rows, finding.message) for finding in findings + splits.findings]
    files.write_rows(output / "findings.csv", ["kind", "count", "message"], found)
    provenance = {
        "format": settings.format,
        "source": settings.source,
        "sha256": sha256,
        "credit": settings.credit or text.credit,
        "limiting_language": splits.limiting_language,
        LEFT_OUT: splits.test_rows_left_out,
    }
    files.write_json(output / "provenance.json", provenance)


def _write_splits(splits: Splits, columns: Iterable[tuple[str, list[str]]], output: Path) -> pd.DataFrame:
    """Returns the rows and words of each file; words are what `wc -w` counts, as in Ploeger et al."""
    for split, rows in splits.rows.items():
        files.write_table(output / f"{split}.meta.csv", rows[["id", "original_language"]])
    summary = []
    for language, sentences in columns:
        for split, rows in splits.rows.items():
            chosen = [sentences[position] for position in rows.index.tolist()]
            files.write_lines(output / f"{split}.{language}", chosen)
            summary.append((language, split, len(chosen), sum(len(line.split()) for line in chosen)))
    return pd.DataFrame(summary, columns=["language", "split", "rows", "words"])
