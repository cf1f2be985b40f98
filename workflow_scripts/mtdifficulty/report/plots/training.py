"""Training curves."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from mtdifficulty.report.plots.style import (
    MUTED,
    language_legend,
    line_style,
    panels,
)
from mtdifficulty.report.wording import language_name


def curves(
    epochs: pd.DataFrame,
    column: str,
    name: str,
    languages: Sequence[str],
    targets: Sequence[str],
    level: float | None = None,
    span: tuple[int, int] | None = None,
) -> Figure:
    """One panel per target and one line per source, with a level or a span of epochs marked."""
    figure, axes = panels(len(targets), aspect=0.85, sharex=True, sharey=True)
    for panel, target in zip(axes, targets, strict=True):
        for source, rows in epochs[epochs["target"] == target].groupby("source"):
            style = line_style(languages, str(source), markersize=0 if len(rows) > 1 else 3)
            panel.plot(rows["epoch"], rows[column], **style)
        if level is not None:
            panel.axhline(level, color=MUTED, linewidth=0.6, linestyle="--", zorder=0)
        if span is not None:
            panel.axvspan(*span, color="#f0f0f0", zorder=0)
        panel.set_title(f"Into {language_name(target)}")
        panel.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    figure.supxlabel("Epoch")
    figure.supylabel(name)
    drawn = set(epochs["source"][epochs["target"].isin(targets)])
    language_legend(figure, languages, drawn, "Source", lines=True)
    return figure
