"""The measures that need no text: URIEL's six and Grambank's."""

from collections.abc import Sequence

import pandas as pd

from mtdifficulty.languages import Direction
from mtdifficulty.measures import based_on
from mtdifficulty.predictors.similarity import Similarity, as_table
from mtdifficulty.predictors.typology import grambank, uriel
from mtdifficulty.predictors.typology.grambank_data import Grambank


def similarity_table(directions: Sequence[Direction], fill: bool, data: Grambank) -> pd.DataFrame:
    rows: list[Similarity] = []
    for measure in based_on("uriel"):
        rows += uriel.similarities(directions, measure, fill)
    return as_table([*rows, *grambank.similarities(directions, data)])


def coverage_table(codes: Sequence[str], fill: bool, data: Grambank) -> pd.DataFrame:
    return pd.DataFrame(
        [row for code in codes for row in (*uriel.coverage(code, fill), grambank.coverage(code, data))]
    )
