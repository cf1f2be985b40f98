"""Everything that the report shows, read once."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from mtdifficulty import WORKFLOW
from mtdifficulty.analysis.outcomes import Primary
from mtdifficulty.config.study import Study
from mtdifficulty.files import read_lines, read_result, read_text
from mtdifficulty.files.checksums import checksum
from mtdifficulty.measures import EXPLORATORY
from mtdifficulty.metrics import easier_end


@dataclass(frozen=True)
class Results:
    study: Study
    tables: dict[str, pd.DataFrame]  # by file name, without .csv
    provenance: dict[str, str | None]  # empty where there is no corpus
    checksums: dict[str, str]
    test_sentences: dict[str, list[str]]
    example_run: str
    translations: dict[tuple[str, str], list[str]]

    def __getitem__(self, table: str) -> pd.DataFrame:
        return self.tables[table]

    @cached_property
    def primary(self) -> Primary:
        return Primary.from_table(self["primary"])

    @cached_property
    def metrics(self) -> list[str]:
        """Those of the primary system, the primary one first."""
        present = list(self.primary.run_rows(self["intervals"])["metric"].unique())
        return [
            m
            for m in dict.fromkeys([self.primary.metric, *self.study.scoring.metrics, *present])
            if m in present
        ]

    @cached_property
    def measures(self) -> list[str]:
        """In the table's order, but with the directed word order after the averaged one."""
        names = list(self["similarity"]["measure"].unique())
        return sorted(
            names, key=lambda n: (names.index(b if (b := n.removesuffix("_directed")) in names else n), n)
        )

    @cached_property
    def varying_measures(self) -> list[str]:
        """Those worth drawing."""
        distinct = self["similarity"].groupby("measure")["value"].nunique()
        return [name for name in self.measures if distinct[name] > 1 and name not in EXPLORATORY]

    @cached_property
    def pivot(self) -> str | None:
        """The language that is in every direction, if the tests are across the others."""
        return next(iter(self.of("correlations")["pivot"].dropna()), None)

    def tests(self, metric: str | None = None, of_all_runs: bool = False) -> pd.DataFrame:
        """One metric's correlations. A pivot's test takes the columns of the adjusted one."""
        rows = self.where("correlations", metric=metric or self.primary.metric)
        rows = rows if of_all_runs else self.primary.run_rows(rows)
        across = rows[["r_across", "p_across", "n_across"]].set_axis(
            ["r_adjusted", "p_adjusted", "n"], axis=1
        )
        return rows.assign(**{str(name): across[name].astype(float).fillna(rows[name]) for name in across})

    @property
    def confidence(self) -> str:
        return f"{100 * (1 - self.study.analysis.alpha):g}%"

    def of(self, table: str, metric: str | None = None) -> pd.DataFrame:
        """A table's rows for the primary system and one metric, by default the primary one."""
        rows = self.primary.run_rows(self[table])
        return rows[rows["metric"] == (metric or self.primary.metric)]

    def easier(self, metric: str) -> str | None:
        return easier_end(metric, self.study.analysis.easier)

    def extremes(self, metric: str) -> dict[str, str]:
        """What to call each `end` of extreme_sources.csv, the easy one first where that is known."""
        return {
            "higher": {"highest": "easiest", "lowest": "hardest"},
            "lower": {"lowest": "easiest", "highest": "hardest"},
            None: {"highest": "highest", "lowest": "lowest"},
        }[self.easier(metric)]

    def where(self, table: str, **values: object) -> pd.DataFrame:
        """A table's rows with these values in these columns."""
        rows = self[table]
        for column, value in values.items():
            rows = rows[rows[column] == value]
        return rows

    def in_order(self, codes: pd.Series) -> list[str]:
        present = set(codes)
        return [code for code in self.study.languages if code in present]


def records(table: pd.DataFrame) -> list[Any]:
    """Its rows, with one attribute per column."""
    return list(table.itertuples())


def read_results(study: Study, paths: Sequence[Path], run: str = "") -> Results:
    """`paths` are the tables, the corpus's files, and some folders of the translations of `run`."""
    examples = [path for path in paths if path.is_dir()]
    splits = [path for path in paths if path.name.partition(".")[0] in ("train", "valid", "test")]
    files = [path for path in paths if path not in (*examples, *splits)]
    tables = {path.stem: read_result(path) for path in files if path.suffix == ".csv"}
    for name in "scores", "correlations":
        tables[f"published_{name}"] = read_result(WORKFLOW / "reference" / f"ploeger-{name}.csv")
    provenance: dict[str, str | None] = next(
        (json.loads(read_text(path)) for path in files if path.name == "provenance.json"), {}
    )
    summed = [*(path for path in files if path.stem in ("scores", "similarity")), *splits]
    checksums = {f"{path.parent.name}/{path.name}": checksum(path) for path in summed}
    tests = {path.suffix[1:]: read_lines(path) for path in splits if path.stem == "test"}
    translations = {
        (source, folder.name): read_lines(path)
        for folder in examples
        for source in study.languages
        if (path := folder / f"{source}.txt").exists()
    }
    return Results(study, tables, provenance, checksums, tests, run, translations)
