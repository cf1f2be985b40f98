"""The designs that a number of models allows, and the one to recommend."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from mtdifficulty.analysis.planning.predictors import prospects
from mtdifficulty.config.design import Partners
from mtdifficulty.config.study import Study

_PARTNERS = (3, 4, 6, 10, 20)
_LEAST_LANGUAGES = 4
AS_GOOD = 1.1  # a design whose detectable r is within this factor of the smallest


@dataclass(frozen=True)
class Candidate:
    languages: int  # the first so many of the study's
    partners: int
    detectable_r: float  # the mean over the measures; one that cannot be detected counts as 1

    @property
    def directions(self) -> int:
        return self.languages * self.partners


def candidates(study: Study, similarity: pd.DataFrame, directions: int) -> list[Candidate]:
    """From the widest complete design to the sparsest, each with at most so many directions."""
    complete = max(size for size in range(len(study.languages) + 1) if size * (size - 1) <= directions)
    sizes = {complete, *(min(len(study.languages), max(complete, directions // k)) for k in _PARTNERS)}
    seed, found = (study.chosen.seed if isinstance(study.chosen, Partners) else 1), []
    for size in sorted(size for size in sizes if size >= _LEAST_LANGUAGES):
        partners = min(size - 1, directions // size)
        chosen = sorted(Partners(partners=partners, seed=seed).directions(study.languages[:size]))
        r = pd.Series({one.measure: one.detectable_r for one in prospects(similarity, chosen, chosen, study)})
        found.append((size, partners, r))
    # Designs are compared on the same measures: those that any of them can detect.
    means = pd.DataFrame([r for *_, r in found], dtype=float).dropna(axis=1, how="all").fillna(1).mean(axis=1)
    return [
        Candidate(size, partners, r) for (size, partners, _), r in zip(found, means.fillna(1), strict=True)
    ]


def recommended(designs: Sequence[Candidate]) -> Candidate | None:
    """More languages make a finding more general, so they decide among designs of about the same power."""
    best = min((design.detectable_r for design in designs), default=1)
    good = [design for design in designs if design.detectable_r <= AS_GOOD * best and design.detectable_r < 1]
    return max(good, key=lambda design: design.languages, default=None)
