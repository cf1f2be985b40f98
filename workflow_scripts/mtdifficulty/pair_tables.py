"""Users' tables with a value a direction: scores (`metric`) and predictors (`measure`)."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import pandas as pd

from mtdifficulty import UserError, languages
from mtdifficulty.files import read_numbers, read_table


def read_pair_table(
    path: Path, kind: Literal["metric", "measure"], spellings: Sequence[str] = ()
) -> pd.DataFrame:
    """`source,target,<kind>,value`, led for scores by `system,seed,beam` (missing where the file has none).

    The index is the line in the file. A language is spelled as in `spellings` (`dan` becomes `da`), or else
    as the file first spells it. Rows from a language to itself are left out. A pair given twice is an error.
    """
    cells = read_table(path, ["source", "target", kind, "value"])
    if cells.empty:
        raise UserError(f"{path} has no rows below its header.")
    for column in ("source", "target", kind):
        if (empty := cells[column] == "").any():
            raise UserError(f"{path}, line {empty.idxmax()}: the {column} is empty.")
    table = _run_columns(cells, path) if kind == "metric" else pd.DataFrame(index=cells.index)
    table[["source", "target"]] = _respell(cells[["source", "target"]], spellings, path)
    table[kind] = cells[kind].str.lower()
    keys = list(table.columns)
    table["value"] = read_numbers(cells, "value", path)
    _refuse_repeats(table, keys, path)
    never = (table["value"].abs() == float("inf")) & (table[kind] != "epochs_to_bleu")
    if never.any():
        raise UserError(f"{path}, line {never.idxmax()}: only epochs_to_bleu can be 'never' or infinite.")
    return table[table["source"] != table["target"]]


def _run_columns(cells: pd.DataFrame, path: Path) -> pd.DataFrame:
    present = cells.reindex(columns=["system", "seed", "beam"], fill_value="")
    table = pd.DataFrame({"system": present["system"].where(present["system"] != "")})
    for column in ("seed", "beam"):
        numbers = read_numbers(present, column, path)
        if (broken := numbers.notna() & (numbers % 1 != 0)).any():
            raise UserError(f"{path}, line {broken.idxmax()}: the {column} should be a whole number.")
        table[column] = numbers.astype("Int64")
    return table


def _respell(codes: pd.DataFrame, spellings: Sequence[str], path: Path) -> pd.DataFrame:
    known = list(spellings)
    spelled = {}
    for code in dict.fromkeys(codes.to_numpy().ravel()):
        try:
            language = languages.lookup(code)
        except UserError as error:
            raise UserError(f"{path}, line {(codes == code).any(axis=1).idxmax()}: {error}") from error
        same = [other for other in known if identity(languages.lookup(other)) == identity(language)]
        spelled[code] = code if code in known or not same else same[0]
        if not same:
            known.append(code)
    # `dan_Latn` is the study's `da`, unless the file tells several kinds of Danish apart.
    for code in set(spelled.values()) - set(spellings):
        language = languages.lookup(code)
        ours = [other for other in spellings if languages.lookup(other).iso3 == language.iso3]
        theirs = {other for other in spelled.values() if languages.lookup(other).iso3 == language.iso3}
        if len(ours) == len(theirs) == 1 and _compatible(language, languages.lookup(ours[0])):
            spelled = {typed: ours[0] if found == code else found for typed, found in spelled.items()}
    return codes.map(spelled.__getitem__)


def identity(language: languages.Language) -> tuple[str | None, ...]:
    """What two spellings of one language have in common."""
    return language.iso3, language.usual_script, language.region, language.glottocode


def _compatible(one: languages.Language, other: languages.Language) -> bool:
    return all(a == b or None in (a, b) for a, b in zip(identity(one), identity(other), strict=True))


def _refuse_repeats(table: pd.DataFrame, keys: list[str], path: Path) -> None:
    repeated = table[table.duplicated(keys, keep=False)]
    if not repeated.empty:
        rows = next(iter(repeated.groupby(keys, dropna=False, sort=False)))[1]
        source, target, name = rows.iloc[0][keys[-3:]]
        raise UserError(
            f"{path}: {name} from {source} to {target} is given twice, "
            f"on lines {rows.index[0]} and {rows.index[1]}."
        )
