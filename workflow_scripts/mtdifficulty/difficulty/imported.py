"""Systems made elsewhere: a folder of translations, or a table of scores."""

import logging
from collections.abc import Sequence
from itertools import product
from pathlib import Path

import pandas as pd

from mtdifficulty import UserError, languages
from mtdifficulty.languages import Direction
from mtdifficulty.pair_tables import read_pair_table

log = logging.getLogger(__name__)


def find_translations(folder: Path, directions: Sequence[Direction]) -> dict[Direction, Path]:
    """Files named <source>-<target>, with any ending, in the study's codes or their ISO forms."""
    if not folder.is_dir():
        raise UserError(f"{folder} is not a folder of translations.")
    # The study's own spellings come last and win, so that `pt` stays `pt` beside `pt-BR`.
    names = _names(directions, "iso3") | _names(directions, "short") | _names(directions, "code")
    found: dict[Direction, Path] = {}
    for path in sorted(folder.iterdir()):
        if not (fitting := names.get(path.name.split(".")[0].lower())) or not path.is_file():
            log.info("%s names no direction of the study, and is left out.", path)
        elif len(fitting) > 1:
            raise UserError(f"{path} could be {' or '.join(map('-'.join, fitting))}. Use one of these names.")
        elif found.setdefault(direction := fitting[0], path) != path:
            raise UserError(
                f"{found[direction]} and {path} both translate {direction[0]} into {direction[1]}."
            )
    if not found:
        raise UserError(
            f"{folder} has no file named after a direction, such as {'-'.join(directions[0])}.txt."
        )
    return found


def _names(directions: Sequence[Direction], form: str) -> dict[str, list[Direction]]:
    """The directions that each file name fits, where the codes have this form."""
    names: dict[str, list[Direction]] = {}
    for direction, joint in product(directions, "-_2"):
        name = joint.join(getattr(languages.lookup(code), form) for code in direction)
        names.setdefault(name.lower(), []).append(direction)
    return names


def imported_scores(path: Path, system: str, directions: Sequence[Direction]) -> pd.DataFrame:
    """The table's rows for the study's directions. Of a table with several systems, those named `system`."""
    table = read_pair_table(path, "metric", list(dict.fromkeys(code for pair in directions for code in pair)))
    if table["system"].nunique(dropna=False) > 1:
        if system not in (names := sorted(table["system"].dropna().unique())):
            raise UserError(
                f"{path} holds several systems ({', '.join(names)}). Name '{system}' after one of them."
            )
        table = table[table["system"] == system]
    wanted = pd.DataFrame(directions, columns=["source", "target"])
    ours = table.merge(wanted)
    if ours.empty:
        raise UserError(f"{path} has none of the study's directions.")
    log.info("%s: %d of %d rows belong to the study's directions.", path, len(ours), len(table))
    complete = (
        ours[["seed", "beam", "metric"]].drop_duplicates().merge(wanted, how="cross").merge(ours, how="left")
    )
    note = pd.Series(f"not in {path.name}", index=complete.index).where(complete["value"].isna())
    return complete.assign(system=system, note=note)
