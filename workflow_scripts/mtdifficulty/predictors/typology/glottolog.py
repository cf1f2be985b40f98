"""The data files of the installed urielplus package, and Glottolog's codes and lineages among them."""

from collections.abc import Hashable
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import pandas as pd

from mtdifficulty.languages import Language


def installed(name: str) -> Path:
    """A data file of urielplus. None of that package's code is run."""
    return Path(str(distribution("urielplus").locate_file(f"urielplus/database/{name}")))


def _table(name: str, index: str) -> pd.DataFrame:
    return pd.read_csv(installed(f"urielplus_csvs/{name}.csv"), dtype=str, na_filter=False).set_index(index)


@cache
def _glottocodes() -> dict[str, str]:
    codes = _table("uriel_glottocode_map", "iso_code")["glottocode"]
    return {str(iso3): code for iso3, code in codes.items() if code}


@cache
def _dialects() -> dict[Hashable, str]:
    """The dialects of each language or group, the narrowest first."""
    dialects = _table("dialects", "Language Glot")["Dialect(s) Glot"]
    return dialects[dialects != ""].sort_values(key=lambda codes: codes.str.len(), kind="stable").to_dict()


@cache
def languoids() -> pd.DataFrame:
    """`name` and `family` by Glottocode. An isolate's family is empty."""
    table = _table("lang_fam_geo", "language_id")
    return pd.DataFrame({"name": table["language_name"], "family": table["lineage"].str.split(",").str[0]})


def is_isolate(iso3: str) -> bool:
    return languoids()["family"].get(_glottocodes().get(iso3, "")) == ""


def own_glottocode(language: Language) -> str | None:
    return language.glottocode or _glottocodes().get(language.iso3)


def glottocodes(language: Language) -> list[str]:
    """Where a database may hold the language, best first: itself, its stand-ins, what it is a dialect of."""
    found = [language.glottocode, *map(_glottocodes().get, [language.iso3, *language.stand_ins])]
    codes = [code for code in found if code]
    return list(dict.fromkeys(codes + [parent for code in codes for parent in _parents(code)]))


@cache
def _parents(code: str) -> list[str]:
    return [str(parent) for parent, dialects in _dialects().items() if code in dialects]
