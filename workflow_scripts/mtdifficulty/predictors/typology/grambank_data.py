"""Grambank (Skirgård et al., 2023) as binary features, from the installed data or a user's CLDF copy."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pandas as pd

from mtdifficulty import UserError
from mtdifficulty.files import read_table
from mtdifficulty.predictors import grambank_values
from mtdifficulty.predictors.typology import glottolog

# Word-order features: 1 is one order, 2 the other, 3 both, and 0 neither.
_MANY_VALUED = ("GB024", "GB025", "GB065", "GB130", "GB193", "GB203")


@dataclass(frozen=True)
class Grambank:
    """Tables with one row per Glottocode. Unknown values are NaN."""

    binary: pd.DataFrame
    orders: pd.DataFrame  # the many-valued features, as two bits each
    languages: pd.DataFrame  # name, family

    @property
    def features(self) -> pd.DataFrame:
        return pd.concat([self.binary, self.orders], axis=1)


@cache
def load(source: Path | None) -> Grambank:
    return _installed() if source is None else _from_cldf(source)


def _installed() -> Grambank:
    """urielplus's conversion of Grambank 1.0.3, with the many-valued features set apart again.

    It also merged nine features into four by logical or. That cannot be undone, so the four stay.
    """
    table = pd.read_csv(glottolog.installed("urielplus_csvs/grambank_data.csv"), index_col=0, na_values="-1")
    mappings = json.loads(glottolog.installed("urielplus_csvs/feature_mappings.json").read_bytes())
    orders = [
        column
        for mapping in mappings
        if mapping["database"] == "GRAMBANK" and mapping["source_features"][0]["id"] in _MANY_VALUED
        for column in mapping["bundled_columns"]
    ]
    return Grambank(table.drop(columns=orders), table[orders], glottolog.languoids().reindex(table.index))


def _from_cldf(source: Path) -> Grambank:
    path = grambank_values(source)
    if not path.is_file():
        raise UserError(f"{source} is not an unpacked CLDF copy of Grambank: there is no {path}.")
    wide = _read_values(path)
    many = wide.columns.intersection(list(_MANY_VALUED))
    orders = pd.concat([(wide[many] % 2).add_suffix("a"), (wide[many] // 2).add_suffix("b")], axis=1)
    return Grambank(wide.drop(columns=many), orders, glottolog.languoids().reindex(wide.index))


def _read_values(path: Path) -> pd.DataFrame:
    """One row per language and one column per feature."""
    keys = ["language_id", "parameter_id"]
    rows = read_table(path, [*keys, "value"])
    values = rows["value"].map({"0": 0.0, "1": 1.0, "2": 2.0, "3": 3.0})
    highest = rows["parameter_id"].isin(_MANY_VALUED) * 2 + 1
    faults = {
        "the language's ID is not a Glottocode": ~rows["language_id"].str.fullmatch(r"[a-z0-9]{4}\d{4}"),
        "the feature is not one of Grambank's, such as GB020": ~rows["parameter_id"].str.fullmatch(r"GB\d+"),
        "the feature cannot have this value": ~(values.le(highest) | rows["value"].isin(["", "?"])),
        "this language and feature were given before": rows.duplicated(keys),
    }
    for fault, lines in faults.items():
        if lines.any():
            raise UserError(f"{path}, line {lines.idxmax()}: {fault}.")
    if values.isna().all():
        raise UserError(f"{path} has no values below its header.")
    return rows[keys].assign(value=values).pivot(index=keys[0], columns=keys[1], values="value")
