"""The gains from a wider beam, and how two systems compare (Hirak et al.)."""

from functools import partial
from typing import Any

import pandas as pd

from mtdifficulty.analysis.outcomes import DIRECTION
from mtdifficulty.analysis.properties.beams import (
    LOG_PROBABILITY,
    PROBABILITY,
    PROBABILITY_GAIN,
    SCORE,
    by_beam,
)
from mtdifficulty.config.properties import COVERED
from mtdifficulty.report.blocks import Block, Folded, Gap, Heading, Plot, Row, Section, Table
from mtdifficulty.report.cells import MISSING, by_direction, figure
from mtdifficulty.report.plots import beams as plots
from mtdifficulty.report.property_wording import (
    analysed_systems,
    outcome_name,
    outcome_rows,
    outcomes_of,
    reference,
)
from mtdifficulty.report.results import Results
from mtdifficulty.report.wording import (
    count,
    digits_for,
    file_name,
    hirak,
    label,
    language_name,
    listed,
    title,
    with_code,
)


def section(results: Results) -> Section | None:
    if results.study.properties is None:
        return None
    first, *others = systems = analysed_systems(results)
    metric = outcome_rows(results, first, SCORE)["metric"].iloc[0]
    blocks: list[Block] = []
    for system in systems:
        if others:
            blocks.append(Heading(f"System “{system}”"))
        if outcomes_of(results, system) == [SCORE]:
            blocks.append(Gap("This system has one beam size, so it has no gains."))
        else:
            blocks += [
                *_gains(results, system),
                *_curves(results, system, metric),
                *_best(results, system, metric),
            ]
    for other in others:
        blocks += _against(results, first, other, metric)
    return Section("Beam size and systems" if others else "Beam size", blocks)


def _palette(results: Results) -> list[str]:
    """Among many languages, the few sources would share colours."""
    study = results.study
    return study.languages if len(study.languages) <= 8 else study.source_languages


def _scores(results: Results, system: str, metric: str, table: str = "intervals") -> pd.DataFrame:
    return results.where(table, system=system, metric=metric)


def _gains(results: Results, system: str) -> list[Block]:
    rows: list[Row] = []
    for outcome in outcomes_of(results, system)[1:]:
        gains = outcome_rows(results, system, outcome)
        values, (metric, beam, narrow) = gains["value"], gains.iloc[0][["metric", "beam", "from_beam"]]
        noise = _scores(results, system, metric, "beam_gains").dropna(subset="low")
        noise = noise[noise["beam"] == beam]
        known = len(noise) and narrow == _scores(results, system, metric)["beam"].min()
        clear = [figure(n.sum(), 0) if known else MISSING for n in (noise["low"] > 0, noise["high"] < 0)]
        spread = [
            figure(v, digits_for(values), signed=True) for v in (values.mean(), values.min(), values.max())
        ]
        counts = [figure(len(values), 0), figure((values > 0).sum(), 0)]
        rows.append([title(outcome_name(results, system, outcome)), *spread, *counts, *clear])
    caption = (
        f"Gains of “{system}” from the wider beam. A clear gain or loss has a paired {results.confidence} "
        "interval that excludes zero. The log-probability gain, in nats per sentence, is the main one: the "
        "mean probability is dominated by a few short sentences."
    )
    header = ["Gain", "Mean", "Lowest", "Highest", "Directions", "Positive", "Clear gain", "Clear loss"]
    blocks: list[Block] = [Table(f"beam_gains_{file_name(system)}", caption, header, rows)]
    if len(lost := outcome_rows(results, system, PROBABILITY_GAIN).query("value <= 0")):
        which = listed(f"{source} to {target}" for source, target in lost[DIRECTION].to_numpy())
        blocks.append(
            Gap(
                f"The probability gain is not positive in {count(len(lost), 'direction')}: {which}. Having "
                "no logarithm, such a gain is absent from the regression of the probability gain, and from "
                "nothing else."
            )
        )
    return blocks


def _curves(results: Results, system: str, metric: str) -> list[Block]:
    languages, source = results.study.languages, reference(results, system)
    tables = {
        name: table
        for name in dict.fromkeys([metric, "bleu", "comet", LOG_PROBABILITY, PROBABILITY])
        if (table := by_beam(_scores(results, system, name))).shape[1] > 1 and len(table)
    }
    if metric not in tables:
        return [Gap("No direction has a score at every beam size.")]
    means = {name: table.groupby("source").mean() for name, table in tables.items()}
    caption = f"Scores of “{system}” by beam size, averaged over each source's targets."
    draw = partial(plots.beam_curves, means, _palette(results))
    blocks: list[Block] = [Plot(f"beam_curves_{file_name(system)}", caption, draw, hirak("Figure 4"))]
    own = tables[metric].loc[lambda t: t.index.get_level_values("source") == source].droplevel("source")
    if len(positive := own[own.iloc[:, 0] > 0]):
        caption = f"Relative increase in {label(metric)} from {language_name(source)}, one line per target."
        if len(positive) < len(own):
            caption += f" It leaves out {count(len(own) - len(positive), 'target')} with a score of zero."
        increase = partial(plots.relative_increase, positive, metric, languages)
        blocks.append(Plot(f"beam_increase_{file_name(system)}", caption, increase, hirak("Figure 2")))
    return blocks


def _best(results: Results, system: str, metric: str) -> list[Block]:
    best = _scores(results, system, metric, "best_beams")
    if best.empty:
        return []
    overall: Any = best[best["source"].isna()].set_index("target")
    rows: list[Row] = [
        [
            with_code(code),
            figure(overall["best_beam"][code], 0),
            *map(figure, overall.loc[code, ["value", "gain"]]),
        ]
        for code in results.in_order(best["target"])
    ]
    caption = (
        f"The beam with each target's highest {label(metric)}, averaged over its sources. It is chosen on "
        "the test set, so its gain over the narrowest beam is too high, and close beams win by chance."
    )
    each = by_direction(results, best.dropna(subset="source"), lambda row: figure(row.best_beam, 0))
    tables = [
        Table(
            f"best_beams_{file_name(system)}", caption, ["Target", "Best beam", title(metric), "Gain"], rows
        ),
        Table(f"direction_best_beams_{file_name(system)}", "The best beam in each direction.", *each),
    ]
    return [Folded("Each language's best beam", tables)]


def _against(results: Results, first: str, other: str, metric: str) -> list[Block]:
    """At the widest beam that both have, or else at the beam of each one's regression."""
    sides = [_scores(results, system, metric) for system in (first, other)]
    beam = max(set(sides[0]["beam"].dropna()) & set(sides[1]["beam"].dropna()), default=None)
    sides = (
        [s[s["beam"] == beam] for s in sides]
        if beam
        else [outcome_rows(results, s, SCORE) for s in (first, other)]
    )
    both = sides[0].merge(sides[1], on=DIRECTION)
    if both.empty:
        return []
    covers = results.where("properties", system=other, property=COVERED)
    both["covered"] = both["target"].isin(covers.loc[covers["value"] == 1, "target"])
    higher = both["value_y"] > both["value_x"]
    said = f"“{other}” is higher in {higher.sum()} of {count(len(both), 'shared direction')}"
    at_beam = f" at beam {beam}" if beam else ""
    caption = f"{title(metric)} of the two systems{at_beam}, one point per direction."
    if both["covered"].any():
        caption += f" Triangles are targets that “{other}” officially covers."
        said += (
            f": {higher[both['covered']].sum()} of the {both['covered'].sum()} into targets that it covers"
        )
    draw = partial(plots.system_against_system, both, (first, other), metric, _palette(results))
    plot = Plot(f"systems_against_{file_name(other)}", caption, draw, hirak("Figure 3"))
    return [Heading(f"“{other}” against “{first}”"), f"{said}.", plot]
