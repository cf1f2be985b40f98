"""The figures of Kim and Komachi. A table's column `comparison` names system and direction."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from mtdifficulty.report.plots.style import ACCENT, MUTED, PAGE_WIDTH, line_style, panels, shaded_cells

PARTS = {
    "encoder": "Encoder",
    "decoder": "Decoder",
    "decoder_self_attention": "Decoder, up to self-attention",
}
_MODELS = {"finetuned": ("Fine-tuned", ACCENT, "-"), "baseline": ("Baseline", MUTED, "--")}


def _legend(figure: Figure) -> None:
    handles, labels = figure.axes[0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside upper center", ncols=min(len(labels), 4))


def bleu_by_epoch(epochs: pd.DataFrame) -> Figure:
    """One panel per comparison. Seeds stop at different epochs, so each has its own line."""
    figure, axes = panels(epochs["comparison"].nunique(), aspect=0.7)
    for panel, (name, own) in zip(axes, epochs.groupby("comparison", sort=False), strict=True):
        for model, (label, colour, dashes) in _MODELS.items():
            for index, (_, rows) in enumerate(own[own["model"] == model].groupby("seed")):
                (line,) = panel.plot(rows["epoch"], rows["valid_bleu"], label=None if index else label)
                line.set(color=colour, linestyle=dashes, marker="o", markersize=3 if len(rows) < 10 else 0)
        panel.set_title(str(name))
        panel.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    figure.supxlabel("Epoch")
    figure.supylabel("Dev BLEU")
    _legend(figure)
    return figure


def lengths(groups: pd.DataFrame) -> Figure:
    names = list(groups["comparison"].unique())
    figure = Figure((4.2, 1 + 0.36 * len(names)), layout="constrained")
    panel = figure.subplots()
    for shift, group, label, colour in (
        (-0.2, "gain_most", "Gain most", ACCENT),
        (0.2, "lose_most", "Lose most", MUTED),
    ):
        values = groups[groups["group"] == group]["length"]
        bars = panel.barh(np.arange(len(names)) + shift, values, 0.38, color=colour, label=label)
        panel.bar_label(bars, fmt="%.1f", size=6.5, padding=2)
    panel.set_yticks(range(len(names)), names)
    panel.set_xlabel("Mean source length in subwords")
    panel.margins(x=0.1)
    panel.invert_yaxis()
    _legend(figure)
    return figure


def gains_by_similarity(scores: pd.DataFrame, splits: Mapping[str, str]) -> Figure:
    """One panel per split, and one style per comparison."""
    figure, axes = panels(len(splits), aspect=0.75, sharex=True)
    names = list(scores["comparison"].unique())
    for panel, (split, title) in zip(axes, splits.items(), strict=True):
        for row in scores[scores["split"] == split].to_dict("records"):
            style = line_style(names, row["comparison"], linestyle="", markersize=4, elinewidth=0.7)
            errors = [[row["gain"] - row["low"]], [row["high"] - row["gain"]]]
            panel.errorbar(row["syntactic"], row["gain"], errors, label=row["comparison"], **style)
        panel.axhline(0, color=MUTED, linewidth=0.6, zorder=0)
        panel.margins(x=0.15)
        panel.set_title(title)
    figure.supxlabel("Syntactic similarity (URIEL)")
    figure.supylabel("Gain in BLEU")
    _legend(figure)
    return figure


def layer_name(layer: int) -> str:
    return f"L{layer}" if layer else "Emb"


def cka_maps(rows: Mapping[str, pd.DataFrame], directions: Sequence[str]) -> Figure:
    """A row of maps for each table of `rows`, which has one `value` per part, layer and `direction`."""
    layers = max(table["layer"].max() for table in rows.values()) + 1
    size = PAGE_WIDTH, 0.5 + len(rows) * (0.25 + 0.17 * layers)
    figure = Figure(size, layout="constrained")
    axes = figure.subplots(len(rows), len(PARTS), squeeze=False, sharex=True)
    for line, (name, table) in zip(axes, rows.items(), strict=True):
        for panel, part in zip(line, PARTS, strict=True):
            values = table[table["part"] == part].pivot(index="layer", columns="direction", values="value")
            matrix = values[list(directions)].to_numpy(float)
            image = shaded_cells(panel, matrix, 2, min(6.5, 36 / len(directions)), vmin=0, vmax=1)
            panel.set_xticks(
                np.arange(len(directions)) + 0.5, directions, rotation=90 if len(directions) > 4 else 0
            )
            panel.set_yticks(np.arange(len(matrix)) + 0.5, list(map(layer_name, values.index)))
        line[0].set_ylabel(name)
    for panel, title in zip(axes[0], PARTS.values(), strict=True):
        panel.set_title(title)
    figure.colorbar(image, ax=axes, label="CKA with the pretrained model", aspect=15 * len(rows))
    return figure
