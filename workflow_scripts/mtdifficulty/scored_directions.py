"""The directions on which a study's conclusions will rest, as far as its config and the user's files tell."""

from pathlib import Path

import pandas as pd

from mtdifficulty.analysis.outcomes import choose_primary, over_seeds
from mtdifficulty.config.finetuning import FinetunedSystem
from mtdifficulty.config.hub import HubSystem
from mtdifficulty.config.study import Study
from mtdifficulty.config.systems import ImportedSystem
from mtdifficulty.difficulty.imported import find_translations, imported_scores
from mtdifficulty.languages import Direction


def scored_directions(study: Study) -> list[Direction]:
    """Those of the primary system. Translations that are not there yet are expected for all directions."""
    name = study.analysis.system or next(iter(study.systems))
    system = study.systems[name]
    if isinstance(system, HubSystem):
        return system.directions(study)
    if isinstance(system, FinetunedSystem):
        return system.directions_in(study)
    if not isinstance(system, ImportedSystem):
        return study.directions
    source = Path(system.source).expanduser()
    if system.kind == "scores":
        return _primary_directions(imported_scores(source, name, study.directions), study)
    return list(find_translations(source, study.directions, name)) if source.exists() else study.directions


def _primary_directions(scores: pd.DataFrame, study: Study) -> list[Direction]:
    primary = choose_primary(scores, study.analysis, (), study.decoding.beams[:1], study.scoring.metrics)
    rows = primary.rows(over_seeds(scores)).dropna(subset="value")
    return list(zip(rows["source"], rows["target"], strict=True))
