"""Each language's effect, and the scores that are predicted for directions with none."""

from collections.abc import Iterator
from functools import partial

from mtdifficulty.report.blocks import Block, Folded, Heading, Plot, Row, Section, Table
from mtdifficulty.report.cells import with_interval
from mtdifficulty.report.language_effects import ranked_effects
from mtdifficulty.report.plots.languages import ranked
from mtdifficulty.report.results import Results, records
from mtdifficulty.report.wording import count, digits_for, label, language_name, number, with_code


def section(results: Results) -> Section:
    return Section("Hard and easy languages", [*_effects(results), *_predicted(results)])


def _effects(results: Results) -> Iterator[Block]:
    if not (effects := ranked_effects(results)):
        return
    caption = (
        "How far each language lies from the average one, with its partners' effects held fixed, and "
        f"{results.confidence} intervals."
    )
    named = {role: rows.assign(name=rows["language"].map(language_name)) for role, rows in effects.items()}
    yield Plot("language_effects", caption, partial(ranked, named))
    rows: list[Row] = []
    for role, own in effects.items():
        digits = digits_for(own["effect"])
        rows += [
            [
                with_code(r.language),
                role,
                label(r.metric),
                with_interval(r.effect, r.low, r.high, digits, True),
            ]
            for r in records(own)
        ]
    table = Table("language_effects", caption, ["Language", "Role", "Metric", "Effect"], rows)
    yield Folded("The same as a table", [table])


def _predicted(results: Results) -> Iterator[Block]:
    metric = results.primary.metric
    predicted, errors = (results.where(name, metric=metric) for name in ("predicted", "prediction_errors"))
    if predicted.empty:
        return
    (error,) = records(errors)
    digits = digits_for([error.rmse, error.rmse_additive])
    yield Heading("Predicted scores")
    basis = "the languages' effects" + (" and the measures of similarity" if error.uses_measures else "")
    yield (
        f"tables/predicted.csv has a predicted {label(metric)} with a {results.confidence} interval for "
        f"{count(len(predicted), 'direction')} with no score. These are not measurements, and no test uses "
        f"them. They come from {basis}. When each of {count(error.checked, 'scored direction')} is predicted "
        f"from the others, the root mean square error is {number(error.rmse, digits)}, against "
        f"{number(error.rmse_additive, digits)} for the sum of the two effects alone. That holds for the "
        "other directions if the scored ones were drawn at random."
    )
