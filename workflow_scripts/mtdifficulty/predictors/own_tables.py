"""Predictors from users' own tables, and how they combine with the computed ones."""

import math
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

import pandas as pd

from mtdifficulty import UserError
from mtdifficulty.languages import Direction
from mtdifficulty.measures import reported
from mtdifficulty.pair_tables import read_pair_table
from mtdifficulty.predictors.similarity import Similarity, as_table, first_few, join_notes
from mtdifficulty.warnings import warn


def read_own_tables(paths: Sequence[Path], directions: Sequence[Direction]) -> pd.DataFrame:
    """Every measure of these tables, for every one of these directions. `correlate` reads with it too."""
    codes = list(dict.fromkeys(code for pair in directions for code in pair))
    wanted = {*directions, *(pair[::-1] for pair in directions)}
    given: dict[str, dict[Direction, tuple[float, Path]]] = {}
    for path in paths:
        table = read_pair_table(path, "measure", codes)
        pairs = list(zip(table["source"], table["target"], strict=True))
        if wanted.isdisjoint(pairs):
            raise UserError(f"{path} has no value for any of the study's directions ({', '.join(codes)}).")
        _warn_of_other_languages(table, codes, path)
        for line, pair, measure, value in zip(
            table.index, pairs, table["measure"], table["value"], strict=True
        ):
            if pair in given.setdefault(measure, {}):
                raise UserError(
                    f"{path}, line {line}: {measure} from {pair[0]} to {pair[1]} is given twice; "
                    f"it is also in {given[measure][pair][1]}."
                )
            given[measure][pair] = value, path
    return as_table(row for measure, values in given.items() for row in _rows(measure, values, directions))


def _warn_of_other_languages(table: pd.DataFrame, codes: Sequence[str], path: Path) -> None:
    others = sorted({*table["source"], *table["target"]} - set(codes))
    if others:
        rows = table[["source", "target"]].isin(others).any(axis=1).sum()
        warn(
            "predictor_rows_left_out",
            f"Rows of {path.name} for languages that are not studied were left out ({rows} of {len(table)}): "
            f"{first_few(others)}.",
            "similarity",
        )


def _rows(
    measure: str, given: dict[Direction, tuple[float, Path]], directions: Sequence[Direction]
) -> Iterator[Similarity]:
    """A pair in one order only stands for both, unless another pair shows that the order matters."""
    known = {pair: value for pair, (value, _) in given.items() if not math.isnan(value)}
    symmetric = all(known.get((target, source), value) == value for (source, target), value in known.items())
    files = ", ".join(dict.fromkeys(path.name for _, path in given.values()))
    for source, target in directions:
        if (source, target) in known:
            value, note = known[source, target], f"from {files}"
        elif symmetric and (target, source) in known and (source, target) not in given:
            value, note = known[target, source], f"from {files}, as given for the opposite direction"
        else:
            value, note = math.nan, f"no value in {files}"
        yield Similarity(source, target, measure, value, note=note)


def warn_of_gaps(own: pd.DataFrame) -> None:
    """For the rows of `read_own_tables` that are used. Measures with the same gaps share a warning."""
    measures: dict[tuple[str, ...], list[str]] = {}
    for measure, rows in own[own["value"].isna()].groupby("measure", sort=False):
        measures.setdefault(tuple(rows["source"] + " to " + rows["target"]), []).append(str(measure))
    for gaps, names in measures.items():
        warn(
            "predictor_values_missing",
            f"Your values of {first_few(names)} lack {len(gaps)} of the directions ({first_few(gaps)}), "
            "which the tests therefore leave out.",
            "similarity",
            measure=names[0] if len(names) == 1 else "",
        )


def combine(
    computed: pd.DataFrame, own: pd.DataFrame, measures: Collection[str], directions: Sequence[Direction]
) -> pd.DataFrame:
    """What the study computes of `measures`, and from users' tables every other measure, each one whole.

    A measure that neither gives is a text measure in a study with no corpus.
    """
    names = reported(measures)
    computed = computed[computed["measure"].isin(names)]
    unused = sorted(set(own["measure"]) & set(computed["measure"]))
    if unused:
        warn(
            "predictor_values_unused",
            f"The study computes {', '.join(unused)} itself, so the values in your tables are not used. "
            "To use yours, take a measure out of predictors.measures.",
            "similarity",
        )
    own = own[~own["measure"].isin(unused)]
    warn_of_gaps(own)
    notes = [
        join_notes(note, "computed here, not taken from your table" if measure in unused else "")
        for note, measure in zip(computed["note"].fillna(""), computed["measure"], strict=True)
    ]
    given = {*computed["measure"], *own["measure"]}
    absent = as_table(
        Similarity(*pair, measure, note="the study has no corpus, and no table gives this measure")
        for measure in measures
        if measure not in given
        for pair in directions
    )
    table = pd.concat([computed.assign(note=notes), own, absent])
    order = [name for name in dict.fromkeys([*names, *own["measure"]]) if name in given or name in measures]
    rows = pd.MultiIndex.from_tuples(
        [(*pair, measure) for measure in order for pair in directions], names=["source", "target", "measure"]
    )
    table = table.set_index(["source", "target", "measure"])
    unmeasured = "measured only between languages that share a direction of the study"
    found = table.reindex(rows)
    return found.assign(note=found["note"].where(rows.isin(table.index), unmeasured)).reset_index()
