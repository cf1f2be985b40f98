"""A study's predictors as far as they are known before it runs, and what a design can show of each."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from mtdifficulty.analysis.effects import Floats, Mask, matrices
from mtdifficulty.analysis.planning.power import detectable_r, leading_test_power, pivot_test_power
from mtdifficulty.analysis.similarity import pivot
from mtdifficulty.analysis.similarity.correlations import smallest_p
from mtdifficulty.config.study import Study
from mtdifficulty.languages import Direction, directions_between
from mtdifficulty.measures import EXPLORATORY, MEASURES
from mtdifficulty.predictors import own_tables
from mtdifficulty.predictors.evidence import Evidence, similarities
from mtdifficulty.predictors.similarity import Similarity, as_table, is_constant
from mtdifficulty.predictors.text.word_order import LEAST_ROWS
from mtdifficulty.predictors.typology import databases, grambank_data
from mtdifficulty.predictors.typology.genealogy import genealogy_table

_TO_COME = "to be measured on the test set"
_NEEDS = {"word_order": f", if the corpus has {LEAST_ROWS} rows or more"}


def expected_similarity(study: Study, grambank: grambank_data.Grambank) -> pd.DataFrame:
    """similarity.csv as far as it is known. Random placeholders stand for the measures of the text."""
    settings = study.predictors
    directions = directions_between(study.sources or study.languages, study.targets or study.languages)
    random = np.random.default_rng(0)
    placeholders = {frozenset(pair): random.random() for pair in directions}
    rows: list[Similarity] = []
    for name in settings.measures:
        if MEASURES[name].basis == "codes":
            rows += similarities(name, Evidence(directions))
        elif MEASURES[name].basis == "text" and study.corpus:
            note = _TO_COME + _NEEDS.get(name, "")
            rows += (Similarity(*pair, name, placeholders[frozenset(pair)], note=note) for pair in directions)
    known = databases.similarity_table(directions, settings.uriel_fill, grambank)
    computed = pd.concat([known, as_table(rows)])
    own = own_tables.read_own_tables([Path(path).expanduser() for path in settings.tables], directions)
    return own_tables.combine(computed, own, settings.measures, directions)


@dataclass
class Prospect:
    """What a design can show of one measure."""

    measure: str
    directions: int  # that have a value
    smallest_p: float  # NaN where there is no test
    note: str
    detectable_r: float = math.nan


def prospects(
    similarity: pd.DataFrame, scored: Sequence[Direction], in_use: Collection[Direction], study: Study
) -> list[Prospect]:
    """`in_use` are the study's directions, of which the primary system has the `scored` ones."""
    codes, settings = sorted({code for direction in scored for code in direction}), study.analysis
    pairs, used = (_as_mask(set(directions), codes) for directions in (scored, in_use))
    groups = genealogy_table(codes)
    side = pivot.pivot_side(pairs, groups)
    found, powers = [], {}
    similarity = similarity[~similarity["measure"].isin(EXPLORATORY)]
    for name, predictor in matrices(similarity, "measure", codes).items():
        # What holds for one language only is told with the coverage.
        notes = similarity["note"][similarity["measure"] == name].unique()
        common = sorted(set.intersection(*(set(note.split("; ")) for note in notes)))
        if _is_measured_only_where_used(name, common):
            predictor = np.where(used | used.T, predictor, np.nan)
        values = pd.Series(predictor[pairs])
        if values.isna().all():
            p, why = math.nan, "missing in every direction"
        elif values.count() > 2 and is_constant(values):
            p, why = math.nan, "constant"
        elif side:
            sample = pivot.sample(side, predictor, _any_scores(pairs), "", groups)
            p, why = 0, f"tested across {side.across}"
            if lack := sample.why_untestable():
                p, why = math.nan, f"a test across {side.across} {lack}"
            powers[name] = partial(pivot_test_power, sample)
        else:
            p, why = smallest_p(predictor, pairs, settings)
            powers[name] = partial(leading_test_power, predictor, pairs)
        found.append(Prospect(name, values.count(), p, "; ".join(filter(None, [why, *common]))))
    tested = [one for one in found if not math.isnan(one.smallest_p)]
    for one in tested:
        if one.smallest_p <= (level := settings.alpha / len(tested)):
            one.detectable_r = detectable_r(powers[one.measure](level, settings))
    return found


def _is_measured_only_where_used(name: str, notes: Sequence[str]) -> bool:
    """A measure of the text with a rule of its own is costly. A user's table may stand in for it."""
    return any(note.startswith(_TO_COME) for note in notes) and not MEASURES[name].computed_by


def _as_mask(directions: Collection[Direction], codes: Sequence[str]) -> Mask:
    return np.array([[(source, target) in directions for target in codes] for source in codes])


def _any_scores(pairs: Mask) -> Floats:
    return np.random.default_rng(0).random(pairs.shape)
