"""The text of `mtdifficulty plan`: coverage, predictors and their power, taggers, and other designs."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from mtdifficulty import UserError
from mtdifficulty.analysis.planning.designs import AS_GOOD, candidates, recommended
from mtdifficulty.analysis.planning.power import POWER
from mtdifficulty.analysis.planning.predictors import Prospect, expected_similarity, prospects
from mtdifficulty.analysis.planning.scored_directions import scored_directions
from mtdifficulty.config.study import Study
from mtdifficulty.phrases import count
from mtdifficulty.predictors.indicators.taggers import choose_taggers
from mtdifficulty.predictors.typology import databases, grambank_data


def describe(study: Study, models: int | None = None) -> str:
    """With `models`, it also compares the designs that so many allow."""
    if models and (study.sources or study.targets):
        raise UserError(
            "--models compares designs in which every language is both a source and a target. Remove "
            "`sources` and `targets` from the config, or plan without --models."
        )
    scored = scored_directions(study)
    source = study.predictors.grambank_source
    grambank = grambank_data.load(Path(source) if source else None)
    used = {code for direction in scored for code in direction}
    codes = [code for code in study.languages if code in used]
    similarity = expected_similarity(study, grambank)
    measures = prospects(similarity, scored, study.directions, study)
    size = f"{study.name}: {len(codes)} languages, {len(scored)} directions"
    if lacking := len(study.directions) - len(scored):
        size += f" (the primary system lacks the other {lacking})"
    return "\n".join(
        [
            size,
            "\nShare of each database's features that are known",
            *_coverage(databases.coverage_table(codes, study.predictors.uriel_fill, grambank)),
            "\nPredictors",
            *_predictors(measures, len(scored)),
            "\nTaggers for the translatability indicators",
            *_taggers(study),
            "",
            _conclusion(measures, study.analysis.alpha),
            *(_designs(study, similarity, models) if models else []),
        ]
    )


def _coverage(coverage: pd.DataFrame) -> Iterator[str]:
    names = [name.removeprefix("uriel_") for name in coverage["database"].unique()]
    languages = coverage.groupby("language", sort=False)["coverage"]
    yield from _aligned([["", *names], *([str(code), *map("{:.0%}".format, row)] for code, row in languages)])
    notes = (note for joined in coverage["note"] for note in joined.split("; ") if note)
    yield from (f"  {note}" for note in dict.fromkeys(notes))


def _after_holm(measures: Sequence[Prospect]) -> pd.Series:
    p = pd.Series([one.smallest_p for one in measures], dtype=float)
    return (p * p.count()).clip(upper=1)


def _hundredths(r: float) -> str:
    return f"{r:.2f}" if r < 1 else "none"


def _predictors(measures: Sequence[Prospect], scored: int) -> Iterator[str]:
    rows = [["", "directions", "smallest p", "after Holm", "detectable r", ""]]
    for one, holm in zip(measures, _after_holm(measures), strict=True):
        limits = [f"{p:.2g}" if p else "-" for p in (one.smallest_p, holm)] + [_hundredths(one.detectable_r)]
        rows.append(
            [
                one.measure,
                f"{one.directions} of {scored}",
                *([""] * 3 if math.isnan(holm) else limits),
                one.note,
            ]
        )
    return _aligned(rows)


def _designs(study: Study, similarity: pd.DataFrame, models: int) -> Iterator[str]:
    seeds, codes = len(study.seeds), study.languages
    yield f"\nDesigns with at most {count(models, 'model')} and {count(seeds, 'seed')}"
    designs = candidates(study, similarity, models // seeds)
    rows = [
        [*map(str, (d.languages, d.partners, d.directions * seeds)), _hundredths(d.detectable_r)]
        for d in designs
    ]
    if rows:
        yield from _aligned([["languages", "partners", "models", "detectable r (mean)"], *rows])
    if not (best := recommended(designs)):
        yield "No design detects any effect. More models or more languages are needed."
        return
    which = (
        f"all {len(codes)} languages"
        if best.languages == len(codes)
        else f"the first {best.languages} languages"
    )
    design = (
        "all directions"
        if best.partners == best.languages - 1
        else f"`directions: {{partners: {best.partners}}}`"
    )
    yield (
        f"Recommended: {which}, with {design}. It has the most languages of the designs whose detectable r "
        f"is within {AS_GOOD - 1:.0%} of the smallest."
    )
    if (len(codes) + 1) * len(codes) * seeds <= models:
        yield "These languages cannot use all the models. List more under `languages`, and plan again."


def _taggers(study: Study) -> Iterator[str]:
    languages: dict[str, list[str]] = {}
    for code, tagger in choose_taggers(study).items():
        absent = tagger.kind != "trankit" and tagger.source and not Path(tagger.source).expanduser().exists()
        text = f"{tagger.kind} ({tagger.note})" + (f", but {tagger.source} does not exist" if absent else "")
        languages.setdefault(text, []).append(code)
    return (f"  {', '.join(codes)}: {text}" for text, codes in languages.items())


def _conclusion(measures: Sequence[Prospect], alpha: float) -> str:
    holm = _after_holm(measures)
    tested, best = holm.count(), holm.min()
    if not tested:
        return "This study cannot answer its question: no predictor can be tested."
    floor = f"after Holm's correction over {tested} of them, the smallest attainable p is {best:.2g}"
    if best > alpha:
        return (
            f"This study cannot show a relation to any predictor: {floor}, above alpha = {alpha:g}.\n"
            "Add languages, test fewer measures, or raise analysis.permutations if it limits p."
        )
    said = f"This study can show a relation to {(holm <= alpha).sum()} of its predictors: {floor}, "
    said += f"against alpha = {alpha:g}."
    if not best:  # only the test across languages has no smallest p
        said = (
            f"This study can test {tested} of its predictors across languages. With a pivot language, "
            "it cannot tell similarity from a language's own difficulty."
        )
    return (
        f"{said}\nThe detectable r is the smallest true correlation "
        f"that the corrected test finds in {POWER:.0%} of simulated studies."
    )


def _aligned(rows: list[list[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return (f"  {'  '.join(map(str.ljust, row, widths))}".rstrip() for row in rows)
