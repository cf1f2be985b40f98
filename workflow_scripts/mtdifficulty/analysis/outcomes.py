"""Which scores are analysed, which of them lead, and how seeds become one value."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from mtdifficulty import UserError
from mtdifficulty.config.analysis import Analysis
from mtdifficulty.config.study import COPY
from mtdifficulty.metrics import DIAGNOSTICS, is_ranked

RUN = ["system", "beam"]
DIRECTION = ["source", "target"]


@dataclass(frozen=True)
class Primary:
    """The one system, beam and metric on which the conclusions rest."""

    system: str  # empty for a table that names none
    beam: int | None
    metric: str

    @classmethod
    def from_table(cls, table: pd.DataFrame) -> "Primary":
        system, beam, metric = table.iloc[0][[*RUN, "metric"]]
        return cls("" if pd.isna(system) else system, None if pd.isna(beam) else int(beam), metric)

    def run_rows(self, table: pd.DataFrame) -> pd.DataFrame:
        """This system's rows at this beam, and those of metrics that have no beam."""
        rows = table[table["system"].astype("str").fillna("") == self.system]
        at_beam = rows["beam"].fillna(-1) == self.beam
        return rows[at_beam | (rows["beam"].isna() & ~rows["metric"].isin(rows["metric"][at_beam]))]

    def rows(self, table: pd.DataFrame) -> pd.DataFrame:
        rows = self.run_rows(table)
        return rows[rows["metric"] == self.metric]


def choose_primary(
    scores: pd.DataFrame,
    settings: Analysis,
    systems: Sequence[str] = (),
    beams: Sequence[int] = (),
    metrics: Sequence[str] = (),
) -> Primary:
    """What the settings name; else chrF, and the first of `systems`, `beams` and `metrics` with scores."""
    rows = scores.assign(system=scores["system"].astype("str").fillna("")).dropna(subset="value")
    rows = rows[rows["system"] != COPY]
    if rows.empty:
        raise UserError(f"There are no scores to analyse, other than any of the baseline '{COPY}'.")
    system = _choose("system", settings.system, systems, rows)
    rows = rows[rows["system"] == system]
    difficulties = [metric for metric in rows["metric"].unique() if metric not in DIAGNOSTICS]
    preferred = ["chrf", *metrics, *difficulties]
    metric = _choose("metric", settings.metric and settings.metric.lower(), preferred, rows)
    decoded = rows.dropna(subset="beam")
    if (own := decoded["metric"] == metric).any():
        decoded = decoded[own]
    if decoded.empty:
        return Primary(system, None, metric)
    return Primary(system, int(_choose("beam", settings.beam, beams, decoded)), metric)


def _choose(column: str, named: object, preferred: Sequence[object], rows: pd.DataFrame) -> str:
    present = [str(value) for value in rows[column].unique()]
    if named is not None and str(named) not in present:
        raise UserError(
            f"analysis.{column}: there are no scores for '{named}', only for: {', '.join(present)}."
        )
    return next(
        str(value) for value in (named, *preferred, *present) if value is not None and str(value) in present
    )


def over_seeds(scores: pd.DataFrame) -> pd.DataFrame:
    """One value per run, direction and metric: the mean over seeds, or the median where one can be "never".

    `test_set` is missing where it is unknown.
    """
    keys = [*RUN, *DIRECTION, "metric", "test_set"]
    values = scores.reindex(columns=[*keys, "value"]).groupby(keys, dropna=False, sort=False)["value"]
    table = values.agg(value="mean", median="median", seeds="count").reset_index()
    table["value"] = table["value"].mask(table["metric"].map(is_ranked).astype(bool), table.pop("median"))
    return table
