"""MASSIVE, FLORES and NTREX, in their official layouts or as people keep their copies."""

from pathlib import Path

from mtdifficulty import UserError
from mtdifficulty.corpus.archives import is_archive, unpacked
from mtdifficulty.corpus.lines import read_folder
from mtdifficulty.corpus.records import holds_records, read_records
from mtdifficulty.corpus.rows import ParallelText
from mtdifficulty.corpus.table import from_cells, read_table
from mtdifficulty.files import read_lines
from mtdifficulty.files.checksums import visible_files

# NTREX has a second Spanish reference, and further text outside its 128 languages.
_EXTRA = ("newstest2019-ref-2.", "NTREX-additional")


def read_known_corpus(source: Path, languages: list[str] | None) -> ParallelText:
    if not source.is_dir() and not is_archive(source):
        return read_table(source, languages)
    with unpacked(source) as folder:
        paths = [p for p in visible_files(folder) if not any(e in str(p.relative_to(folder)) for e in _EXTRA)]
        if any(map(holds_records, paths)):
            return from_cells(*read_records(folder, paths, languages), source, languages)
        text = read_folder(folder, paths, languages)
        for path in (path for path in paths if path.name.lower() == "document_ids.tsv"):
            if len(documents := read_lines(path)) != len(text.rows):
                raise UserError(f"{path} has {len(documents):,} lines for {len(text.rows):,} sentences.")
            text.rows["document"] = documents
        return text
