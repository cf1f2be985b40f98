"""The directions on which a study's conclusions will rest, as far as its config and the user's files tell."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from mtdifficulty.analysis.outcomes import choose_primary, over_seeds
from mtdifficulty.config.study import Study
from mtdifficulty.config.systems import ImportedScores, ImportedTranslations
from mtdifficulty.difficulty.imported import find_translations, imported_scores
from mtdifficulty.languages import Direction


def scored_directions(study: Study) -> Sequence[Direction]:
    """Those of the primary system. Translations that are not there yet are expected for all directions."""
    name = study.primary_system
    system = study.systems[name]
    if isinstance(system, ImportedScores):
        scores = imported_scores(Path(system.source).expanduser(), name, study.directions)
        return _primary_directions(scores, study)
    if isinstance(system, ImportedTranslations) and (folder := Path(system.source).expanduser()).exists():
        return list(find_translations(folder, study.directions, name))
    return system.directions_in(study)


def _primary_directions(scores: pd.DataFrame, study: Study) -> list[Direction]:
    primary = choose_primary(scores, study.analysis, (), [study.primary_beam], study.scoring.metrics)
    rows = primary.rows(over_seeds(scores)).dropna(subset="value")
    return list(zip(rows["source"], rows["target"], strict=True))
