"""What a study can show, before it runs: coverage, usable predictors, attainable p, and taggers."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from mtdifficulty.analysis.scored_directions import scored_directions
from mtdifficulty.analysis.similarity.correlations import smallest_p
from mtdifficulty.config.analysis import Analysis
from mtdifficulty.config.study import Study
from mtdifficulty.languages import Direction, directions_between
from mtdifficulty.measures import EXPLORATORY, MEASURES
from mtdifficulty.predictors import own_tables
from mtdifficulty.predictors.evidence import Evidence, similarities
from mtdifficulty.predictors.indicators.taggers import choose_taggers
from mtdifficulty.predictors.similarity import Similarity, as_table, is_constant
from mtdifficulty.predictors.text.word_order import LEAST_ROWS
from mtdifficulty.predictors.typology import databases, grambank_data

_NEEDS = {"word_order": f", if the corpus has {LEAST_ROWS} rows or more"}


def describe(study: Study) -> str:
    scored = scored_directions(study)
    source = study.predictors.grambank_source
    grambank = grambank_data.load(Path(source) if source else None)
    used = {code for direction in scored for code in direction}
    codes = [code for code in study.languages if code in used]
    measures = _assess(_expected_similarity(study, grambank), scored, study.analysis)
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
        ]
    )


def _expected_similarity(study: Study, grambank: grambank_data.Grambank) -> pd.DataFrame:
    """similarity.csv as far as it is known. Distinct placeholders stand for the measures of the text."""
    settings = study.predictors
    directions = directions_between(study.source_languages, study.target_languages)
    in_use = set(map(frozenset, study.directions))
    random = np.random.default_rng(0)
    placeholders = {frozenset(pair): random.random() for pair in directions}
    rows: list[Similarity] = []
    for name in settings.measures:
        if MEASURES[name].basis == "codes":
            rows += similarities(name, Evidence(directions))
        elif MEASURES[name].basis == "text" and study.corpus:
            note = "to be measured on the test set" + _NEEDS.get(name, "")
            # One with a rule of its own is costly, and measured only where the study has a direction.
            pairs = [pair for pair in directions if MEASURES[name].computed_by or frozenset(pair) in in_use]
            rows += (Similarity(*pair, name, placeholders[frozenset(pair)], note=note) for pair in pairs)
    known = databases.similarity_table(directions, settings.uriel_fill, grambank)
    computed = pd.concat([known, as_table(rows)])
    own = own_tables.read_own_tables([Path(path).expanduser() for path in settings.tables], directions)
    return own_tables.combine(computed, own, settings.measures, directions)


def _assess(similarity: pd.DataFrame, scored: Sequence[Direction], settings: Analysis) -> pd.DataFrame:
    """A row per measure: its directions with a value, its smallest p after Holm's correction, and a note."""
    codes, wanted = sorted({code for direction in scored for code in direction}), set(scored)
    pairs = np.array([[(source, target) in wanted for target in codes] for source in codes])
    rows = []
    for measure, table in similarity[~similarity["measure"].isin(EXPLORATORY)].groupby("measure", sort=False):
        matrix = table.pivot(index="source", columns="target", values="value")
        predictor = matrix.reindex(index=codes, columns=codes).to_numpy()
        values = pd.Series(predictor[pairs])
        if values.isna().all():
            p, why = math.nan, "missing in every direction"
        elif values.count() > 2 and is_constant(values):
            p, why = math.nan, "constant"
        else:
            p, why = smallest_p(predictor, pairs, settings)
        # What holds for one language only is told with the coverage.
        common = set.intersection(*(set(note.split("; ")) for note in table["note"]))
        rows.append((measure, values.count(), p, "; ".join(filter(None, [why, *sorted(common)]))))
    measures = pd.DataFrame(rows, columns=["measure", "directions", "p", "note"]).astype({"p": float})
    return measures.assign(holm=(measures["p"] * measures["p"].count()).clip(upper=1))


def _coverage(coverage: pd.DataFrame) -> Iterator[str]:
    names = [name.removeprefix("uriel_") for name in coverage["database"].unique()]
    languages = coverage.groupby("language", sort=False)["coverage"]
    yield from _aligned([["", *names], *([str(code), *map("{:.0%}".format, row)] for code, row in languages)])
    notes = (note for joined in coverage["note"] for note in joined.split("; ") if note)
    yield from (f"  {note}" for note in dict.fromkeys(notes))


def _predictors(measures: pd.DataFrame, scored: int) -> Iterator[str]:
    rows = [["", "directions", "smallest p", "after Holm", ""]]
    for measure, directions, p, note, holm in measures.itertuples(index=False):
        limits = ["", ""] if math.isnan(p) else [f"{p:.2g}", f"{holm:.2g}"]
        rows.append([measure, f"{directions} of {scored}", *limits, note])
    return _aligned(rows)


def _taggers(study: Study) -> Iterator[str]:
    languages: dict[str, list[str]] = {}
    for code, tagger in choose_taggers(study).items():
        absent = tagger.kind != "trankit" and tagger.source and not Path(tagger.source).expanduser().exists()
        text = f"{tagger.kind} ({tagger.note})" + (f", but {tagger.source} does not exist" if absent else "")
        languages.setdefault(text, []).append(code)
    return (f"  {', '.join(codes)}: {text}" for text, codes in languages.items())


def _conclusion(measures: pd.DataFrame, alpha: float) -> str:
    tested, best = measures["holm"].count(), measures["holm"].min()
    if not tested:
        return "This study cannot answer its question: no predictor can be tested."
    floor = f"after Holm's correction over {tested} of them, the smallest attainable p is {best:.2g}"
    if best > alpha:
        return (
            f"This study cannot show a relation to any predictor: {floor}, above alpha = {alpha:g}.\n"
            "Add languages, test fewer measures, or raise analysis.permutations if it limits p."
        )
    able = (measures["holm"] <= alpha).sum()
    return f"This study can show a relation to {able} of its predictors: {floor}, against alpha = {alpha:g}."


def _aligned(rows: list[list[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return (f"  {'  '.join(map(str.ljust, row, widths))}".rstrip() for row in rows)
