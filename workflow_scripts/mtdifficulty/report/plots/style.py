"""One style for all figures: a page's width at most, and one colour per language."""

import io
import math
from collections.abc import Callable, Collection, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from mtdifficulty.analysis.effects import Floats
from mtdifficulty.report.wording import number

PAGE_WIDTH = 6.9  # inches: two columns of an ACL paper
DPI = 200
INK, MUTED, ACCENT = "#222222", "#8c8c8c", "#0072b2"

# Okabe and Ito's colour-blind-safe palette, with grey for its yellow.
# Each further eight languages change marker and dashes.
_COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#222222", "#999999"]
_MARKERS = "o^sDv"
_DASHES = ["-", "--", ":", "-.", (0, (5, 1, 1, 1, 1, 1))]
_STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": 8,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "figure.labelsize": 8.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "lines.linewidth": 1.1,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "text.parse_math": False,
}


def render(draw: Callable[[], Figure]) -> dict[str, bytes]:
    """The figure as PNG and PDF, whatever the user's own Matplotlib settings."""
    files = {}
    with matplotlib.rc_context():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE)
        figure = draw()
        figure.set_dpi(DPI)
        if engine := figure.get_layout_engine():
            engine.execute(figure)
        figure.set_layout_engine(None)  # with any engine, even "none", each saving draws the figure twice
        for kind, metadata in ("png", None), ("pdf", {"CreationDate": None}):
            figure.savefig(buffer := io.BytesIO(), format=kind, dpi=DPI, metadata=metadata)
            files[kind] = buffer.getvalue()
    return files


def panels(count: int, most_across: int = 4, aspect: float = 0.9, **shared: Any) -> tuple[Figure, list[Axes]]:
    """A grid as even as can be. A single panel has a column's width."""
    down = math.ceil(count / most_across)
    across = math.ceil(count / down)
    width = min(PAGE_WIDTH, 0.9 + 2.5 * across)
    figure = Figure((width, 0.7 + down * aspect * (width - 0.5) / across), layout="constrained")
    axes = list(figure.subplots(down, across, squeeze=False, **shared).ravel())
    for index in range(count, len(axes)):
        axes[index].remove()
        axes[index - across].tick_params(labelbottom=True)
    for panel in axes[:count]:
        panel.locator_params(nbins=4)
    return figure, axes[:count]


def line_style(languages: Sequence[str], code: str, **changes: Any) -> dict[str, Any]:
    round_, colour = divmod(languages.index(code), len(_COLOURS))
    round_ %= len(_MARKERS)
    return {"color": _COLOURS[colour], "marker": _MARKERS[round_], "linestyle": _DASHES[round_]} | changes


def shaded_cells(
    panel: Axes, matrix: Floats, digits: int | None, size: float = 6.5, **limits: Any
) -> QuadMesh:
    """A heat map in which darker is higher, with each cell's value unless `digits` is None."""
    image = panel.pcolormesh(matrix, cmap="YlGnBu", edgecolors="white", linewidth=0.5, **limits)
    if digits is not None:
        for row, column in np.argwhere(np.isfinite(matrix)):
            value = matrix[row, column]
            colour = "white" if np.asarray(image.norm(value)) > 0.55 else INK
            place: Any = {"ha": "center", "va": "center", "in_layout": False}
            panel.text(column + 0.5, row + 0.5, number(value, digits), color=colour, size=size, **place)
    panel.tick_params(length=0)
    panel.spines[:].set_visible(False)
    return image


def language_legend(
    figure: Figure, languages: Sequence[str], drawn: Collection[str], role: str, lines: bool
) -> None:
    """Above the panels; left out where there are more languages than styles."""
    shown = [code for code in languages if code in drawn]
    if not shown or len(languages) > len(_COLOURS) * len(_MARKERS):
        return
    without: dict[str, Any] = {"marker": ""} if lines else {"linestyle": ""}
    handles = [Line2D([], [], markersize=4, **line_style(languages, code, **without)) for code in shown]
    per_row = max(int(figure.get_figwidth() / (0.42 + 0.06 * max(map(len, shown)))), 1)
    rows = math.ceil(len(shown) / per_row)
    columns = math.ceil(len(shown) / rows)
    figure.set_figheight(figure.get_figheight() + 0.16 * (rows - 1))  # so that the panels keep their size
    spacing: dict[str, Any] = {"columnspacing": 1, "handletextpad": 0.4, "handlelength": 1.8, "borderpad": 0}
    figure.legend(handles, shown, loc="outside upper center", ncols=columns, title=role, **spacing)
