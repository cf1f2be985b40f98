"""A table with one row per language: that of Hirak et al., or a user's."""

import math
import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from mtdifficulty import UserError
from mtdifficulty.config.properties import TABLE_PROPERTIES, wals_feature
from mtdifficulty.files import read_numbers, read_table
from mtdifficulty.files.tables import _MISSING
from mtdifficulty.languages import lookup

_RELEASED_NAMES = {
    "language": "lang",
    "ttr_flores": "text_ttr",
    "rttr_flores": "rttr",
    "mattr_flores": "mattr",
    "ttr": "treebank_ttr",
    "-ia": "negative_ia",
    "so_prop": "negative_so",
}


def read_property_table(path: Path, own_columns: Sequence[str] = ()) -> pd.DataFrame:
    """The known properties and `own_columns`, by the table's own language codes. Categories are text."""
    cells = read_table(path).rename(columns=lambda name: _usual_name(name, own_columns))
    if len(twice := cells.columns[cells.columns.duplicated()]):
        raise UserError(f"{path}: two columns give {twice[0]}.")
    if missing := [name for name in ("lang", *own_columns) if name not in cells]:
        raise UserError(
            f"{path} has no column '{missing[0]}'. Its first row names: {', '.join(cells.columns)}."
        )
    names = [name for name in (*TABLE_PROPERTIES, *own_columns) if name in cells]
    if not names or cells.empty:
        raise UserError(f"{path} holds no property. Name a column of your own in properties.terms.")
    table = pd.DataFrame({name: _read_column(cells, name, path) for name in names})
    if (infinite := table.isin([math.inf, -math.inf]).any(axis=1)).any():
        raise UserError(f"{path}, line {infinite.idxmax()}: a property cannot be infinite.")
    lines: dict[object, object] = {}
    for line, code in cells["lang"].items():
        try:
            language = lookup(code)
        except UserError as error:
            raise UserError(f"{path}, line {line}: {error}") from error
        first = lines.setdefault(language.identity, line)
        if first != line:
            raise UserError(f"{path}: {code} is given twice, on lines {first} and {line}.")
    for name in {"negative_ia", "negative_so"} & set(names):
        table[name] = -table[name].abs()  # a share, with or without its minus
    return table.set_axis(list(cells["lang"]))


def _read_column(cells: pd.DataFrame, name: str, path: Path) -> pd.Series:
    """Categories for a WALS feature, and for a user's column of words; otherwise numbers."""
    text = cells[name].mask(cells[name].str.lower().isin([*_MISSING, "?"]))
    feature = wals_feature(name)
    # In another column, "12 %" is a number to be refused. WALS writes a category as "1 SOV" or "81A-1".
    words = text.dropna().str.contains(r"[^\W\d]" if feature else r"^[^\W\d]")
    if len(words) and words.all() and name not in TABLE_PROPERTIES:
        return text.groupby(text.str.casefold()).transform("first").reindex(text.index)
    numbers = read_numbers(cells.assign(**{name: text.fillna("")}), name, path)
    if feature is None:
        return numbers
    if (broken := numbers.notna() & (numbers % 1 != 0)).any():
        raise UserError(f"{path}, line {broken.idxmax()}: a category of {feature} should be a whole number.")
    return numbers.map(lambda code: f"{feature}-{code:.0f}", na_action="ignore")  # as WALS names them


def _usual_name(column: str, own_columns: Sequence[str]) -> str:
    """`wiki_size` for "wiki size", since a column that names no property is ignored."""
    name = re.sub(r"\b[ -]\b", "_", column)
    return column if column in own_columns else _RELEASED_NAMES.get(name, name)
