"""A table with a row a language: that of Hirak et al., or a user's."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from mtdifficulty import UserError
from mtdifficulty.config.properties import TABLE_PROPERTIES
from mtdifficulty.files import read_numbers, read_table
from mtdifficulty.languages import lookup
from mtdifficulty.pair_tables import identity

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
    """The known properties and `own_columns`, as numbers, by the table's own language codes."""
    cells = read_table(path).rename(columns=_RELEASED_NAMES)
    if len(twice := cells.columns[cells.columns.duplicated()]):
        raise UserError(f"{path}: two columns give {twice[0]}.")
    if missing := [name for name in ("lang", *own_columns) if name not in cells]:
        raise UserError(
            f"{path} has no column '{missing[0]}'. Its first row names: {', '.join(cells.columns)}."
        )
    names = [name for name in (*TABLE_PROPERTIES, *own_columns) if name in cells]
    if not names or cells.empty:
        raise UserError(f"{path} holds no property. Name a column of your own in properties.terms.")
    table = pd.DataFrame({name: read_numbers(cells, name, path) for name in names})
    if (infinite := table.abs().eq(float("inf")).any(axis=1)).any():
        raise UserError(f"{path}, line {infinite.idxmax()}: a property cannot be infinite.")
    lines: dict[object, object] = {}
    for line, code in cells["lang"].items():
        try:
            language = lookup(code)
        except UserError as error:
            raise UserError(f"{path}, line {line}: {error}") from error
        first = lines.setdefault(identity(language), line)
        if first != line:
            raise UserError(f"{path}: {code} is given twice, on lines {first} and {line}.")
    for name in {"negative_ia", "negative_so"} & set(names):
        table[name] = -table[name].abs()  # a share, with or without its minus
    return table.set_axis(list(cells["lang"]))


def script_of(code: str) -> str | None:
    """Locale data calls Korean's script Kore, and FLORES+ calls it Hang."""
    script = lookup(code).usual_script
    return "Hang" if script == "Kore" else script


def rows_for(code: str, listed: Sequence[str]) -> list[str]:
    """The codes among `listed` that may mean this language in this script: its own, or else a stand-in's."""
    language = lookup(code)
    for iso3 in (language.iso3, *language.stand_ins):
        same = [
            other
            for other in map(lookup, listed)
            if other.iso3 == iso3 and script_of(other.code) == script_of(code)
        ]
        varieties = {other.code: (other.region, other.glottocode) for other in same}
        own = language.region, language.glottocode
        exact = [other for other, variety in varieties.items() if variety == own]
        compatible = [
            other
            for other, variety in varieties.items()
            if all(a == b or None in (a, b) for a, b in zip(own, variety, strict=True))
        ]
        if compatible:
            return exact or compatible
    return []
