"""Scores by beam size, and one system against another."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from mtdifficulty.report.plots.style import MUTED, language_legend, line_style, panels
from mtdifficulty.report.wording import count, label, title

_MOST_NAMED = 16


def relative_increase(values: pd.DataFrame, metric: str, languages: Sequence[str]) -> Figure:
    """`values` is targets by beams. Each beam's panel shows the targets that score best at it."""
    beams = list(map(int, values.columns))
    increase, best = 100 * (values.div(values[beams[0]], axis=0) - 1), values.idxmax(axis=1)
    figure, axes = panels(len(beams), aspect=1.15 if len(beams) > 2 else 0.7, sharey=True)
    few = len(values) <= _MOST_NAMED
    for panel, beam in zip(axes, beams, strict=True):
        panel.axhline(0, color=MUTED, linewidth=0.6, zorder=0)
        for target, row in increase[best == beam].iterrows():
            thin = {} if few else {"marker": "", "linestyle": "-", "linewidth": 0.6, "alpha": 0.7}
            panel.plot(beams, row, **line_style(languages, str(target), markersize=3, **thin))
        panel.set_title(f"Best at beam {beam}\n{count((best == beam).sum(), 'target')}")
        panel.set(xticks=beams, xlim=(beams[0] - 0.3, beams[-1] + 0.3))
    figure.supxlabel("Beam size")
    axes[0].set_ylabel(f"{title(metric)} over\nbeam {beams[0]}, %")
    if few:
        language_legend(figure, languages, values.index, "Target", lines=True)
    return figure


def beam_curves(means: Mapping[str, pd.DataFrame], languages: Sequence[str]) -> Figure:
    """One panel per metric and one line per source. Each table is sources by beams."""
    figure, axes = panels(len(means), most_across=3 if len(means) > 4 else 4, aspect=0.85)
    for panel, (metric, values) in zip(axes, means.items(), strict=True):
        for source, row in values.iterrows():
            panel.plot(list(row.index), row, **line_style(languages, str(source), markersize=3))
        panel.set(title=title(metric), xticks=list(values.columns))
    figure.supxlabel("Beam size")
    drawn = {source for values in means.values() for source in values.index}
    language_legend(figure, languages, drawn, "Source", lines=True)
    return figure


def system_against_system(
    both: pd.DataFrame, names: tuple[str, str], metric: str, languages: Sequence[str]
) -> Figure:
    """One point per direction, from `value_x`, `value_y` and `covered`, in its source's colour."""
    figure = Figure((4.6, 4.6), layout="constrained")
    panel = figure.subplots()
    size = float(np.clip(60 / len(both) ** 0.5, 2.5, 5))
    for (source, covered), rows in both.groupby(["source", "covered"]):
        style = line_style(languages, str(source), linestyle="", markersize=size, markeredgewidth=0.7)
        style |= {"marker": "v" if covered else "o"}
        panel.plot(rows["value_x"], rows["value_y"], mfc=style["color"] if covered else "none", **style)
    low, high = np.min([panel.get_xlim(), panel.get_ylim()]), np.max([panel.get_xlim(), panel.get_ylim()])
    panel.fill([low, low, high], [low, high, high], color="#f4f4f4", zorder=0)
    panel.plot([low, high], [low, high], color=MUTED, linewidth=0.6, zorder=1)
    panel.text(0.03, 0.97, f"{names[1]} is higher", transform=panel.transAxes, va="top")
    panel.text(0.97, 0.03, f"{names[0]} is higher", transform=panel.transAxes, ha="right")
    panel.set(xlim=(low, high), ylim=(low, high))
    panel.set(xlabel=f"{names[0]}, {label(metric)}", ylabel=f"{names[1]}, {label(metric)}")
    language_legend(figure, languages, set(both["source"]), "Source", lines=False)
    return figure
