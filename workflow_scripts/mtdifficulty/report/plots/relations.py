"""Similarity against difficulty: scatter plots with bands, and all correlations at a glance."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from mtdifficulty.analysis.effects import Floats, Mask
from mtdifficulty.analysis.similarity.verdicts import RELATED
from mtdifficulty.report.plots.style import ACCENT, INK, MUTED, language_legend, line_style, panels
from mtdifficulty.report.wording import number, title

MOST_POINTS, MOST_COLOURED = 1000, 16  # directions, and languages
_DENSITY = LinearSegmentedColormap.from_list("density", ["#cfe5f3", ACCENT, "#002a42"])


@dataclass(frozen=True)
class Cloud:
    """One measure's panel. `x` and `y` have a value for each of `pairs`."""

    pairs: Mask
    x: Floats
    y: Floats
    r: float
    slope: float
    intercept: float = 0
    verdict: str = ""
    band: tuple[float, float] = (np.nan, np.nan)  # the slopes of its edges
    ringed: Mask | None = None  # among `pairs`


def scatter(clouds: Mapping[str, Cloud], x_label: str, y_label: str, languages: Sequence[str]) -> Figure:
    """A panel per measure, with a point per direction or, if they are many, their density."""
    across, aspect = (4, 1.25) if len(clouds) % 3 else (3, 0.95)
    figure, axes = panels(len(clouds), across, aspect, sharey=True)
    heights, drawn = [], set()
    for panel, (measure, cloud) in zip(axes, clouds.items(), strict=True):
        x, y, targets = cloud.x, cloud.y, np.nonzero(cloud.pairs)[1]
        if len(x) > MOST_POINTS:
            panel.hexbin(x, y, gridsize=35, bins="log", cmap=_DENSITY, linewidths=0.1, rasterized=True)
        else:
            size = float(np.clip(24 / len(targets) ** 0.5, 1.6, 4))
            point: dict[str, Any] = {"linestyle": "", "markersize": size, "markeredgewidth": 0, "alpha": 0.85}
            if len(languages) > MOST_COLOURED:
                panel.plot(x, y, marker="o", color=ACCENT, **point)
            else:
                for target in np.unique(targets):
                    own = targets == target
                    panel.plot(x[own], y[own], **line_style(languages, languages[target], **point))
                    drawn.add(languages[target])
        if cloud.ringed is not None:
            panel.plot(x[cloud.ringed], y[cloud.ringed], "o", mfc="none", color=INK, markersize=7, mew=0.6)
        ends = np.linspace(x.min(), x.max(), 101)
        panel.plot(ends, cloud.intercept + cloud.slope * ends, color=INK, linewidth=0.9)
        if not np.isnan(cloud.band).any():
            panel.axhline(0, color=MUTED, linewidth=0.6, linestyle="--")
            panel.fill_between(ends, *np.outer(cloud.band, ends), color="#e0e0e0", lw=0, zorder=0)
        heights += [y.min(), y.max()]
        figures = f"r = {number(cloud.r)}, n = {len(x):,}"
        if cloud.verdict:
            figures = f"{figures}\n{cloud.verdict}"
        panel.set_title(f"{title(measure)}\n{figures}")
    room = 0.12 * np.ptp(heights)  # the points set the scale, since a wide band would shrink them to nothing
    axes[0].set_ylim(min(heights) - room, max(heights) + room)
    figure.supxlabel(x_label)
    figure.supylabel(y_label, ma="center")
    language_legend(figure, languages, [code for code in languages if code in drawn], "Target", lines=False)
    return figure


def overview(correlations: pd.DataFrame, left_out: pd.DataFrame, metric: str) -> Figure:
    """A row per measure: its adjusted r, the same without each language, and the pooled r."""
    figure = Figure((5.4, 1.25 + 0.26 * len(correlations)), layout="constrained")
    panel = figure.subplots()
    rows = pd.Series(range(len(correlations)), index=correlations["measure"])
    related = (correlations["verdict"] == RELATED).to_numpy()
    left_out = left_out[left_out["measure"].isin(rows.index)]
    adjusted = correlations["r_adjusted"].to_numpy()
    panel.axvline(0, color=MUTED, linewidth=0.6)
    panel.plot(adjusted[related], rows[related], "o", color=ACCENT, zorder=4, label="Adjusted: related")
    panel.plot(
        adjusted[~related], rows[~related], "o", color=ACCENT, mfc="white", zorder=4, label="Adjusted: other"
    )
    panel.plot(
        left_out["r_adjusted"],
        rows[left_out["measure"]],
        "|",
        color=ACCENT,
        alpha=0.5,
        label="One language out",
    )
    panel.plot(correlations["r"], rows, "x", color=INK, markersize=4.5, zorder=5, label="Pooled")
    panel.set_yticks(rows, map(title, rows.index), size=8)
    panel.set(xlim=(-1.05, 1.05), ylim=(len(rows) - 0.5, -0.5), xlabel=f"Correlation with {title(metric)}")
    panel.grid(axis="y", color="#eeeeee")
    figure.legend(loc="outside upper center", ncols=4, columnspacing=1, handletextpad=0.1, fontsize=7.5)
    return figure
