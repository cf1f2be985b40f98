"""Training curves, and one value per direction as a heat map."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from mtdifficulty.report.plots.style import (
    MUTED,
    PAGE_WIDTH,
    language_legend,
    line_style,
    panels,
    shaded_cells,
)
from mtdifficulty.report.wording import digits_for, language_name

_MOST_WITH_NUMBERS = 12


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


def heat_map(values: pd.DataFrame, name: str) -> Figure:
    """`values` has one row per source and one column per target. Darker is higher."""
    down, across = values.shape
    width = min(PAGE_WIDTH, 1.6 + 0.36 * across)
    step = (width - 1.6) / across
    figure = Figure((width, min(9, max(1.8, 0.7 + down * max(0.8 * step, 0.12)))), layout="constrained")
    panel = figure.subplots()
    matrix = values.to_numpy(float)
    digits = digits_for(matrix.ravel()) if max(down, across) <= _MOST_WITH_NUMBERS else None
    image = shaded_cells(panel, matrix, digits)
    size = min(7, 60 * step)
    slanted = 90 if 0.07 * max(map(len, values.columns)) > step else 0
    panel.set_xticks(np.arange(across) + 0.5, values.columns, rotation=slanted, size=size)
    panel.set_yticks(np.arange(down) + 0.5, values.index, size=min(7, 500 / down))
    panel.set(xlabel="Target", ylabel="Source", ylim=(down, 0))
    figure.colorbar(image, label=name)
    return figure
