"""Systems made elsewhere: a folder of translations, or a table of scores."""

import re
from collections.abc import Collection, Mapping, Sequence
from itertools import product
from pathlib import Path

import pandas as pd

from mtdifficulty import UserError, languages
from mtdifficulty.arguments import Directions
from mtdifficulty.corpus.given_test_set import read_given_translation
from mtdifficulty.difficulty.job import LEFT_OUT
from mtdifficulty.difficulty.row_check import check_rows
from mtdifficulty.files import atomic_folder, read_lines, write_lines, write_table
from mtdifficulty.languages import Direction
from mtdifficulty.pair_tables import read_pair_table
from mtdifficulty.phrases import count, listed
from mtdifficulty.score_scales import warn_of_two_scales
from mtdifficulty.warnings import warn

_NO_TRANSLATION = re.compile(r"\..*|(readme|licen[cs]e).*|.*\.md|thumbs\.db|desktop\.ini", re.IGNORECASE)


def import_translations(
    directions: Directions, corpus: Path, output: Path, folder: Path | None = None
) -> None:
    """Lays a user's files out as those of any other system. With no folder, each source is copied."""
    copies = {(source, target): corpus / f"test.{source}" for source, target in directions}
    files = find_translations(folder, directions, output.name) if folder else copies
    lines = {pair: read_given_translation(path, corpus / f"test.{pair[1]}") for pair, path in files.items()}
    out_of_order = _out_of_order(files, lines, corpus, output.name) if folder else []
    with atomic_folder(output) as temporary:
        for _, target in directions:
            (temporary / target).mkdir(exist_ok=True)
        for (source, target), translations in lines.items():
            if (source, target) in out_of_order:
                reason = f"the lines of {files[source, target].name} are not in the order of the test set"
                write_lines(temporary / target / f"{source}{LEFT_OUT}", [reason])
            else:
                write_lines(temporary / target / f"{source}.txt", translations)


def _out_of_order(
    files: Mapping[Direction, Path], lines: Mapping[Direction, list[str]], corpus: Path, system: str
) -> list[Direction]:
    """Also warns of them, and of files that may be."""
    references = {target: read_lines(corpus / f"test.{target}") for target in {pair[1] for pair in files}}
    misplaced, unrelated = check_rows({files[pair]: (lines[pair], references[pair[1]]) for pair in files})

    def warn_of(paths: Collection[Path], kind: str, fault: str) -> list[Direction]:
        pairs = [pair for pair, path in files.items() if path in paths]
        if pairs:
            names = listed((files[pair].name for pair in pairs), most=6)
            source, target = pairs[0] if len(pairs) == 1 else ("", "")
            warn(
                kind,
                f"The lines of {names}, from {system}, {fault}",
                system=system,
                source=source,
                target=target,
            )
        return pairs

    warn_of(
        unrelated,
        "unrelated_output",
        "are no more like their own references than like other rows'. They are scored as very poor "
        "translations, which is wrong if they are out of order or translate another text.",
    )
    return warn_of(
        misplaced,
        "reordered_output",
        "are out of order: many of them translate another row of the test set. They are not scored, and no "
        "finding rests on them.",
    )


def find_translations(
    folder: Path, directions: Sequence[Direction], system: str = ""
) -> dict[Direction, Path]:
    """Files named <source>-<target>, with any ending, in the study's codes or their ISO forms."""
    if not folder.is_dir():
        raise UserError(f"{folder} is not a folder of translations.")
    # The study's own spellings come last and win, so that `pt` stays `pt` beside `pt-BR`.
    names = _names(directions, "iso3") | _names(directions, "short") | _names(directions, "code")
    found: dict[Direction, Path] = {}
    left_out = []
    for path in sorted(folder.iterdir()):
        if not (fitting := names.get(path.name.split(".")[0].lower())) or not path.is_file():
            if not _NO_TRANSLATION.fullmatch(path.name):
                left_out.append(path.name)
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
    if left_out:
        message = (
            f"In the folder {folder.name}, what is not a file named after one of the study's directions was "
            f"left out: {listed(left_out, most=6)}."
        )
        warn("files_left_out", message, system=system)
    return found


def _names(directions: Sequence[Direction], form: str) -> dict[str, list[Direction]]:
    """The directions that each file name fits, where the codes have this form."""
    names: dict[str, list[Direction]] = {}
    for direction, joint in product(directions, "-_2"):
        name = joint.join(getattr(languages.lookup(code), form) for code in direction)
        names.setdefault(name.lower(), []).append(direction)
    return names


def import_scores(table: Path, /, system: str, directions: Directions, output: Path) -> None:
    """Reads a user's table of scores."""
    write_table(output, imported_scores(table, system, directions))


def imported_scores(path: Path, system: str, directions: Sequence[Direction]) -> pd.DataFrame:
    """The table's rows for the study's directions. Of a table with several systems, those named `system`."""
    codes = list(dict.fromkeys(code for pair in directions for code in pair))
    table = read_pair_table(path, "metric", codes, with_diagonal=True)
    if table["system"].nunique(dropna=False) > 1:
        if system not in (names := sorted(table["system"].dropna().unique())):
            raise UserError(
                f"{path} holds several systems ({', '.join(names)}). Name '{system}' after one of them."
            )
        _warn_of_rows(table[table["system"].isna()], "no system is named", path, system)
        table = table[table["system"] == system]
    wanted = pd.DataFrame(directions, columns=["source", "target"])
    is_wanted = pd.MultiIndex.from_frame(table[["source", "target"]]).isin(directions)
    ours, others = table[is_wanted], table[~is_wanted]
    if ours.empty:
        raise UserError(f"{path} has none of the study's directions.")
    unknown = sorted({*others["source"], *others["target"]} - set(codes))
    why = "the direction is not one of the study's"
    if unknown:
        why += f" (its languages do not include {listed(unknown, most=6)})"
    _warn_of_rows(others, why, path, system)
    warn_of_two_scales(ours, path, system)
    complete = (
        ours[["seed", "beam", "metric"]].drop_duplicates().merge(wanted, how="cross").merge(ours, how="left")
    )
    note = pd.Series(f"not in {path.name}", index=complete.index).where(complete["value"].isna())
    return complete.assign(system=system, note=note)


def _warn_of_rows(left_out: pd.DataFrame, why: str, path: Path, system: str) -> None:
    if len(rows := left_out.dropna(subset="value")):
        source, target = rows.iloc[0][["source", "target"]]
        message = (
            f"The analysis of {system} leaves out {count(len(rows), 'row')} of {path.name}, where {why}. "
            f"The first is line {rows.index[0]}, from {source} to {target}."
        )
        warn("rows_left_out", message, system=system)
