"""What every measure of similarity gives, and the table that holds them all."""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import pandas as pd


class Similarity(NamedTuple):
    source: str
    target: str
    measure: str
    value: float = math.nan  # raw; higher is more similar
    coverage: float = math.nan  # the share of features, or of test rows, that the value rests on
    spread: float = math.nan  # the standard deviation over repeated runs
    note: str = ""


class Coverage(NamedTuple):
    language: str
    database: str
    coverage: float  # the share of the database's features that are known
    note: str
    entry: str  # the language's code in the database


@lru_cache(maxsize=4096)  # a wide table repeats a few notes
def join_notes(*notes: str) -> str:
    return "; ".join(dict.fromkeys(note for note in notes if note))


def first_few(names: Sequence[str], most: int = 6) -> str:
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def as_table(rows: Iterable[Similarity]) -> pd.DataFrame:
    table = pd.DataFrame(list(rows), columns=Similarity._fields)
    return table.astype({"value": float, "coverage": float, "spread": float, "note": str})


def is_constant(values: pd.Series) -> bool:
    """Whether there are values, and they differ by no more than rounding."""
    return math.isclose(values.min(), values.max(), rel_tol=1e-9)


def min_max(values: pd.Series) -> pd.Series:
    """(x - min) / (max - min), as in Ploeger et al. (2025); missing where all values are equal."""
    return (values - values.min()) / (math.nan if is_constant(values) else values.max() - values.min())


def with_scaled(table: pd.DataFrame) -> pd.DataFrame:
    """The table as similarity.csv has it, each measure also scaled over the directions that it holds."""
    scaled = table.groupby("measure")["value"].transform(min_max)
    constant = table["value"].notna() & scaled.isna()
    notes = [
        join_notes(note, "the same in every direction, so it cannot be scaled" if same else "")
        for note, same in zip(table["note"].fillna(""), constant, strict=True)
    ]
    columns = ["source", "target", "measure", "value", "scaled", "coverage", "spread", "note"]
    return table.assign(scaled=scaled, note=notes)[columns]
