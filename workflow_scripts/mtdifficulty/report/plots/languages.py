"""The languages themselves: where they lie in Grambank, how alike they are, and as originals."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from mtdifficulty.analysis.effects import Floats
from mtdifficulty.report.plots.style import (
    ACCENT,
    INK,
    MUTED,
    PAGE_WIDTH,
    language_legend,
    line_style,
    panels,
)
from mtdifficulty.report.wording import percent, title

MOST_FULLY_JOINED, LINES_PER_LANGUAGE = 10, 2  # with more languages, all lines would fill the circle
_MOST_IN_A_COLUMN = 40


def grambank_pca(points: pd.DataFrame, languages: Sequence[str]) -> Figure:
    figure = Figure((4.6, 3.9), layout="constrained")
    panel = figure.subplots()
    panel.scatter(points["pc1"], points["pc2"], s=4, color="#d6d6d6", linewidths=0)
    shown = [code for code in languages if (points["language"] == code).any()]
    for code in shown:
        own = points[points["language"] == code]
        style = line_style(languages, code, linestyle="")
        panel.plot(
            own["pc1"], own["pc2"], markersize=5.5, markeredgecolor="white", markeredgewidth=0.4, **style
        )
    first, second = (percent(points[f"pc{n}_share"].iloc[0]) for n in (1, 2))
    panel.set(xlabel=f"First component ({first} of variance)", ylabel=f"Second component ({second})")
    language_legend(figure, languages, shown, "", lines=False)
    return figure


def ranked(effects: Mapping[str, pd.DataFrame]) -> Figure:
    """One panel per role, with each language's effect and interval. A single long one is cut in two."""
    parts = list(effects.items())
    if len(parts) == 1 and len(rows := parts[0][1]) > _MOST_IN_A_COLUMN:
        half = (len(rows) + 1) // 2
        parts = [(parts[0][0], rows[:half]), (parts[0][0], rows[half:])]
    height = 0.7 + 0.125 * max(len(rows) for _, rows in parts)
    figure = Figure((PAGE_WIDTH * len(parts) / 2, height), layout="constrained")
    axes = figure.subplots(1, len(parts), squeeze=False, sharex=len(effects) == 1)[0]
    for panel, (role, rows) in zip(axes, parts, strict=True):
        lines = np.arange(len(rows))
        panel.axvline(0, color=MUTED, linewidth=0.6)
        panel.hlines(lines, rows["low"], rows["high"], color=ACCENT, linewidth=0.9)
        panel.plot(rows["effect"], lines, "o", color=ACCENT, markersize=3)
        panel.set_yticks(lines, rows["name"])
        panel.set(ylim=(len(rows) - 0.4, -0.6), title=f"As {role}")
        panel.set_xlabel(f"{title(rows['metric'].iloc[0])}, minus the average")
    return figure


def networks(similarities: Mapping[str, Floats], languages: Sequence[str]) -> Figure:
    """Languages on a circle, joined by lines that grow with their scaled similarity."""
    n = len(languages)
    figure, axes = panels(
        len(similarities), most_across=4 if n <= 10 else 2, aspect=0.75 if n <= 10 else 0.92
    )
    angles = np.pi / 2 - 2 * np.pi * np.arange(n) / n
    positions = np.column_stack([np.cos(angles), np.sin(angles)])
    ends = np.column_stack(np.triu_indices(n, 1))
    for panel, (measure, matrix) in zip(axes, similarities.items(), strict=True):
        both_ways = pd.DataFrame({"there": matrix[*ends.T], "back": matrix.T[*ends.T]}).mean(axis=1)
        strength = both_ways.dropna().sort_values()
        if n > MOST_FULLY_JOINED:
            strength = strength.nlargest(LINES_PER_LANGUAGE * n, keep="all").sort_values()
        weight = strength.to_numpy() ** (1 if n <= MOST_FULLY_JOINED else 3)
        colours = [(ACCENT, 0.1 + 0.8 * w) for w in weight]
        lines = list(positions[ends[strength.index]])
        panel.add_collection(
            LineCollection(lines, linewidths=0.15 + min(2.8, 50 / n) * weight, colors=colours)
        )
        panel.scatter(
            positions[:, 0],
            positions[:, 1],
            c=[line_style(languages, code)["color"] for code in languages],
            s=min(24, 900 / n),
            zorder=3,
        )
        for code, (x, y), angle in zip(languages, positions, np.degrees(angles), strict=True):
            radial = n > 24 or max(map(len, languages)) > 3
            turn = (angle + 90) % 180 - 90 if radial else 0
            reach = 1.2 + 0.015 * max(map(len, languages)) if radial else 1.22 if n <= 10 else 1.13
            panel.text(
                reach * x, reach * y, code, ha="center", va="center", size=min(7, 400 / n), rotation=turn
            )
        panel.set(xlim=(-1.4, 1.4), ylim=(-1.4, 1.4), aspect="equal", title=title(measure))
        panel.set_axis_off()
    return figure


def original_language(directions: pd.DataFrame) -> Figure:
    """One panel per metric: each direction's two means, joined, over their boxes."""
    groups = list(directions.groupby("metric", sort=False))
    figure, axes = panels(len(groups), aspect=0.8)
    for panel, (metric, rows) in zip(axes, groups, strict=True):
        means = rows[["source_original", "target_original"]].to_numpy()
        lines = [[(1.22, before), (1.78, after)] for before, after in means]
        panel.add_collection(
            LineCollection(lines, colors=MUTED, linewidths=0.5, alpha=min(0.8, 4 / len(rows) ** 0.5))
        )
        panel.boxplot(
            means,
            widths=0.3,
            tick_labels=["Source-original", "Target-original"],
            patch_artist=True,
            boxprops={"facecolor": "#cfe5f3"},
            medianprops={"color": INK},
            flierprops={"markersize": 2},
        )
        panel.set_ylabel(f"Mean sentence {title(str(metric))}")
    return figure
