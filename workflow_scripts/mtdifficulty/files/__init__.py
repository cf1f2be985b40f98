"""How every stage reads and writes its files."""

from mtdifficulty.files.formulas import refuse_formula
from mtdifficulty.files.tables import read_numbers, read_result, read_table
from mtdifficulty.files.text import LONGEST_LINE, clean_sentence, read_lines, read_text, read_translation
from mtdifficulty.files.writing import (
    RUN_VARIABLE,
    atomic_folder,
    atomic_write,
    is_superseded,
    remove,
    remove_leftovers,
    write_json,
    write_lines,
    write_rows,
    write_table,
    write_text,
)

__all__ = [
    "LONGEST_LINE",
    "RUN_VARIABLE",
    "atomic_folder",
    "atomic_write",
    "clean_sentence",
    "is_superseded",
    "read_lines",
    "read_numbers",
    "read_result",
    "read_table",
    "read_text",
    "read_translation",
    "refuse_formula",
    "remove",
    "remove_leftovers",
    "write_json",
    "write_lines",
    "write_rows",
    "write_table",
    "write_text",
]
