"""One value per direction as a heat map. Many languages are ordered by family."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mtdifficulty.predictors.typology.genealogy import genealogy_table
from mtdifficulty.report.plots.style import INK, PAGE_WIDTH, shaded_cells
from mtdifficulty.report.wording import digits_for

MOST_WITH_NUMBERS = 12
_MOST_WITH_GAPS = 60  # with more, the white lines between cells would hide them
_LEAST_NAMED_SHARE = 0.035  # of the languages, for a family whose name has room


def heat_map(values: pd.DataFrame, name: str, darker_is_lower: bool = False) -> Figure:
    """`values` has one row per source and one column per target."""
    down, across = values.shape
    wide = max(down, across) > MOST_WITH_NUMBERS
    if wide:
        sources, targets = _families(values.index), _families(values.columns)
        values = values.loc[sources.index, targets.index]
    width = min(PAGE_WIDTH, 1.6 + 0.36 * across)
    step = (width - 1.6) / across
    height = min(9, max(1.8, 0.7 + down * max(0.8 * step, 0.12 if down != across else step)))
    figure = Figure((width, height + (0.8 if wide else 0)), layout="constrained")
    panel = figure.subplots()
    matrix = values.to_numpy(float)
    image = shaded_cells(panel, matrix, None if wide else digits_for(matrix.ravel()))
    if darker_is_lower:
        image.set_cmap(image.get_cmap().reversed())
    if max(down, across) > _MOST_WITH_GAPS:
        image.set(linewidth=0, rasterized=True)
    size = min(7, 66 * step)
    slanted = 90 if 0.07 * max(map(len, values.columns)) > step else 0
    panel.set_xticks(np.arange(across) + 0.5, values.columns, rotation=slanted, size=size)
    panel.set_yticks(np.arange(down) + 0.5, values.index, size=min(7, 66 * (height - 0.7) / down))
    panel.set(xlabel="Target", ylabel="Source", ylim=(down, 0))
    if wide:
        _mark_families(panel, sources, targets)
    figure.colorbar(image, label=name, location="bottom" if wide else "right", aspect=50 if wide else 20)
    return figure


def _families(codes: pd.Index) -> pd.Series:
    """Each language's family, with the largest first and the languages of a genus together."""
    table = genealogy_table(list(codes)).set_index("language")
    table["rank"] = -table.groupby("family")["family"].transform("size")
    return table.sort_values(["rank", "family", "genus"], kind="stable")["family"]


def _mark_families(panel: Axes, sources: pd.Series, targets: pd.Series) -> None:
    for families, line in (sources, panel.axhline), (targets, panel.axvline):
        sizes = families.groupby(families, sort=False).size()
        for end in sizes.cumsum()[(sizes > 1) & (sizes.cumsum() < len(families))]:
            line(end, color=INK, linewidth=0.4)
    sizes = sources.groupby(sources, sort=False).size()
    middles = (sizes.cumsum() - sizes / 2)[(sizes > 1) & (sizes >= _LEAST_NAMED_SHARE * len(sources))]
    names = panel.secondary_yaxis("right")
    names.set_yticks(middles.to_numpy(), list(middles.index), size=6.5)
    names.tick_params(length=0)
    names.spines[:].set_visible(False)
