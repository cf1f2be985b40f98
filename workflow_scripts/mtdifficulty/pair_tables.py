"""Users' tables with one value per direction: scores (`metric`) and predictors (`measure`)."""

import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import pandas as pd

from mtdifficulty import UserError, languages
from mtdifficulty.files import read_numbers, read_table
from mtdifficulty.metrics import is_ranked
from mtdifficulty.score_scales import require_one_scale


def read_pair_table(
    path: Path, kind: Literal["metric", "measure"], spellings: Sequence[str] = (), with_diagonal: bool = False
) -> pd.DataFrame:
    """`source,target,<kind>,value`, led for scores by `system,seed,beam` (missing where the file has none).

    The index is the line in the file. A language is spelled as in `spellings` (`dan` becomes `da`), or else
    as the file first spells it. Rows from a language to itself are left out, unless `with_diagonal`.
    A pair given twice is an error, and so are scores on two scales.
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
    for column in table.columns.intersection(["system", kind]):
        _refuse_near_names(table[column], path)
    table["value"] = read_numbers(cells, "value", path)
    _refuse_repeats(table, keys, path)
    never = (table["value"].abs() == float("inf")) & ~table[kind].map(is_ranked).astype(bool)
    if never.any():
        raise UserError(f"{path}, line {never.idxmax()}: only epochs_to_bleu can be 'never' or infinite.")
    directions = table[table["source"] != table["target"]]
    if kind == "metric":
        require_one_scale(directions, path)
    return table if with_diagonal else directions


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
    first = {languages.lookup(code).identity: code for code in reversed(spellings)}
    spelled = {}
    for code in dict.fromkeys(codes.to_numpy().ravel()):
        try:
            identity = languages.lookup(code).identity
        except UserError as error:
            raise UserError(f"{path}, line {(codes == code).any(axis=1).idxmax()}: {error}") from error
        spelled[code] = code if code in spellings else first.setdefault(identity, code)
    # `pt` is the study's `pt-BR`, and `cmn_Hans` its `zh`, unless either side tells several kinds apart.
    theirs = set(spelled.values())
    ours = {
        code: found[0]
        for code in theirs - set(spellings)
        if len(found := languages.matching(code, spellings)) == 1
        and languages.matching(found[0], theirs) == [code]
    }
    return codes.map(lambda code: ours.get(spelled[code], spelled[code]))


def _refuse_near_names(names: pd.Series, path: Path) -> None:
    """A typo in one row would make a second system or metric, and take that direction from the first."""
    seen: dict[str, tuple[str, object]] = {}
    for line, name in names.dropna().drop_duplicates().items():
        plain = unicodedata.normalize("NFKC", name).casefold().rstrip(".,;:").replace(" ", "_")
        first, first_line = seen.setdefault(plain, (name, line))
        if first != name:
            raise UserError(
                f"{path}: the {names.name} is '{first}' on line {first_line} and '{name}' on line {line}. "
                "Spell them alike, or give them clearly different names."
            )


def _refuse_repeats(table: pd.DataFrame, keys: list[str], path: Path) -> None:
    repeated = table[table.duplicated(keys, keep=False)]
    if not repeated.empty:
        rows = next(iter(repeated.groupby(keys, dropna=False, sort=False)))[1]
        source, target, name = rows.iloc[0][keys[-3:]]
        raise UserError(
            f"{path}: {name} from {source} to {target} is given twice, "
            f"on lines {rows.index[0]} and {rows.index[1]}."
        )
