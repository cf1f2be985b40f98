"""Language properties against outcomes: correlations as bars, and targets as points."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from mtdifficulty.languages import lookup
from mtdifficulty.report.plots.style import ACCENT, INK, MUTED, PAGE_WIDTH, line_style
from mtdifficulty.report.property_wording import enough, property_name, stars
from mtdifficulty.report.results import records
from mtdifficulty.report.wording import title

_MOST_NAMED = 60


def correlation_bars(by_outcome: Mapping[str, pd.DataFrame], alpha: float) -> Figure:
    """One panel per outcome and one bar per property, with its sample size and its stars by target."""
    names = list(dict.fromkeys(name for rows in by_outcome.values() for name in rows["property"]))
    size = min(PAGE_WIDTH, 2.2 + 1.9 * len(by_outcome)), 0.8 + 0.16 * max(len(names), 3)
    figure = Figure(size, layout="constrained")
    axes = figure.subplots(1, len(by_outcome), sharey=True, squeeze=False)[0]
    for panel, (outcome, rows) in zip(axes, by_outcome.items(), strict=True):
        each = records(rows)
        colours = [
            ACCENT if enough(r.genera) and max(r.p_genus, r.p_target) <= alpha else "#b5d3e7" for r in each
        ]
        panel.barh([names.index(r.property) for r in each], rows["rho"], 0.7, color=colours)
        for row in each:
            text = f" n = {row.n:.0f} {stars(row.p_target, row.targets)} "
            side = "right" if row.rho > 0 else "left"  # across the axis from the bar, where there is room
            panel.text(0, names.index(row.property), text, ha=side, va="center", size=6)
        panel.axvline(0, color=MUTED, linewidth=0.6)
        panel.set(title=outcome, xlim=(-1.05, 1.05), xticks=[-1, 0, 1], xlabel="Spearman's ρ")
        panel.tick_params(axis="y", length=0)
        panel.spines["left"].set_visible(False)
    axes[0].set_yticks(range(len(names)), [title(property_name(name)) for name in names])
    axes[0].set_ylim(len(names) - 0.4, -0.6)
    return figure


def target_scatter(points: pd.DataFrame, outcome: str, languages: Sequence[str]) -> Figure:
    """One panel per property and one point per target. `points` has `value` and the properties."""
    names, many = list(points.columns.drop("value")), len(points) > 16
    figure = Figure((PAGE_WIDTH if many else 4.2, len(names) * (2.6 if many else 1.9)), layout="constrained")
    for panel, name in zip(figure.subplots(len(names), squeeze=False)[:, 0], names, strict=True):
        known = points.dropna(subset=name)
        x, y = known[name], known["value"]
        ends = np.array([x.min(), x.max()])
        panel.plot(ends, np.polynomial.Polynomial.fit(x, y, 1)(ends), color=INK, linewidth=0.8, zorder=0)
        panel.scatter(
            x, y, s=12, c=[line_style(languages, code)["color"] for code in known.index], linewidths=0
        )
        for code, text in _labels(x, y).items():
            position = x[code], y[code]
            panel.annotate(
                text, position, (0, 3), textcoords="offset points", ha="center", size=6, in_layout=False
            )
        panel.set(xlabel=title(property_name(name)), ylabel=outcome, ymargin=0.1)
    return figure


def _labels(x: pd.Series, y: pd.Series) -> dict[str, str]:
    """The codes of the points that have room for one, the outermost first."""
    positions = np.column_stack([(x - x.mean()) / np.ptp(x), (y - y.mean()) / (np.ptp(y) or 1)])
    short = [lookup(code).iso3 if "_" in code else code for code in x.index]
    taken: list[int] = []
    for point in np.argsort(-np.linalg.norm(positions, axis=1))[:_MOST_NAMED]:
        if not (np.abs(positions[taken] - positions[point]) < (0.035, 0.055)).all(axis=1).any():
            taken.append(point)
    return {x.index[i]: short[i] if short.count(short[i]) == 1 else x.index[i] for i in taken}
