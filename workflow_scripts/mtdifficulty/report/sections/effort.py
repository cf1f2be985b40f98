"""Difficulty as training effort, and as cross-mutual information."""

from dataclasses import replace
from functools import partial

import pandas as pd

from mtdifficulty import languages
from mtdifficulty.analysis.outcomes import DIRECTION
from mtdifficulty.config.systems import ScratchSystem
from mtdifficulty.report.blocks import Block, Folded, Gap, Heading, Plot, Section
from mtdifficulty.report.cells import as_grid
from mtdifficulty.report.plots import training
from mtdifficulty.report.plots.matrices import heat_map
from mtdifficulty.report.results import Results
from mtdifficulty.report.sections.accuracy import score_matrix
from mtdifficulty.report.wording import language_name, title

_MOST_PANELS = 24


def section(results: Results) -> Section:
    blocks = [*_curves(results), *_epochs_to_bleu(results), *_loss_slopes(results), *_xmi(results)]
    if not blocks and results.primary.system not in results.study.systems_of(ScratchSystem):
        blocks = [Gap("This system was not trained here, so it has no curves, loss slopes or XMI.")]
    return Section("Training effort and information", blocks)


def _mean_curves(epochs: pd.DataFrame) -> pd.DataFrame:
    """Only epochs that every seed reached, or the mean would jump where one stops."""
    seeds = epochs.groupby(DIRECTION)["seed"].transform("nunique")
    reached = epochs.groupby([*DIRECTION, "epoch"])["seed"].transform("nunique") == seeds
    return (
        epochs[reached]
        .groupby([*DIRECTION, "epoch"])[["train_loss", "valid_loss", "valid_bleu"]]
        .mean()
        .reset_index()
    )


def _curves(results: Results) -> list[Block]:
    study = results.study
    epochs = results.where("epochs", system=results.primary.system)
    if epochs.empty:
        return []
    targets = results.in_order(epochs["target"])
    draw = partial(
        training.curves, _mean_curves(epochs), languages=study.languages, targets=targets[:_MOST_PANELS]
    )
    bleu = partial(draw, "valid_bleu", "Validation BLEU", level=study.scoring.bleu_threshold)
    span = study.scoring.early_epoch, study.scoring.late_epoch
    seeds = (
        " Lines are means over seeds, until the first of them stopped."
        if epochs["seed"].nunique() > 1
        else ""
    )
    which = f" Only the first {_MOST_PANELS} targets are drawn." if len(targets) > _MOST_PANELS else ""
    one = next((code for code in targets if languages.lookup(code).iso3 == "por"), targets[0])
    return [
        Plot(
            "validation_bleu",
            f"Validation BLEU by epoch. The dashed line is the threshold.{seeds}{which}",
            bleu,
            "Figure 9",
        ),
        Plot(
            "training_loss",
            "Label-smoothed training loss by epoch. The shaded span is the slope that is "
            f"measured.{seeds}{which}",
            partial(draw, "train_loss", "Training loss (bits per subword)", span=span),
            "Figure 10",
        ),
        Folded(
            "Validation loss, and one target at column width",
            [
                Plot(
                    "validation_loss",
                    f"Validation cross-entropy by epoch.{seeds}{which}",
                    partial(draw, "valid_loss", "Validation loss (bits per subword)", span=span),
                ),
                Plot(
                    "validation_bleu_one_target",
                    f"Validation BLEU into {language_name(one)}.{seeds}",
                    partial(bleu, targets=[one]),
                    "Figure 1",
                ),
            ],
        ),
    ]


def _matrix(results: Results, metric: str, about: str, counterpart: str = "") -> list[Block]:
    """The primary metric's table stands in the first section too, so this one needs a name of its own."""
    if metric not in results.metrics:
        return []
    table = score_matrix(results, metric, counterpart, about)
    return [replace(table, name=metric) if metric == results.primary.metric else table]


def _trained_here(results: Results, own: str, imported: str) -> str:
    """The study's thresholds say nothing about how imported values were found."""
    return own if results.primary.system in results.study.systems_of(ScratchSystem) else imported


def _epochs_to_bleu(results: Results) -> list[Block]:
    threshold = _trained_here(results, f"{results.study.scoring.bleu_threshold:g}", "the threshold")
    about = (
        f"The first epoch with a validation BLEU of {threshold} or more; with several seeds, their median. "
        "Fewer is easier, within a target only. “Never” ranks worst in every analysis."
    )
    table = _matrix(results, "epochs_to_bleu", about, "Table 3")
    return [Heading("Epochs to a BLEU threshold"), *table] if table else []


def _loss_slopes(results: Results) -> list[Block]:
    if "delta_loss" not in results.metrics:
        return []
    scoring, rows = results.study.scoring, results.of("intervals", "delta_loss")
    span = _trained_here(
        results, f"epoch {scoring.early_epoch} to epoch {scoring.late_epoch}", "an early to a late epoch"
    )
    caption = (
        f"The fall in training loss from {span}. Ploeger et al. read a larger fall as easier; a direction "
        "that is learnt before the first of those epochs also has a small one."
    )
    tables = [
        *_matrix(results, "delta_loss", f"The fall in training loss from {span}."),
        *_matrix(results, "delta_valid_loss", f"The fall in validation loss from {span}."),
    ]
    return [
        Heading("Loss slopes"),
        Plot(
            "delta_loss", caption, partial(heat_map, as_grid(results, rows), title("delta_loss")), "Figure 4"
        ),
        Folded("The fall in training and validation loss, as tables", tables),
    ]


def _xmi(results: Results) -> list[Block]:
    if "xmi" not in results.metrics:
        return []
    entropies = [
        *_matrix(
            results,
            "h_lm",
            "Cross-entropy of the references under the target's language model, in bits per sentence.",
        ),
        *_matrix(results, "h_mt", "Cross-entropy of the references given the source, in bits per sentence."),
    ]
    return [
        Heading("Cross-mutual information"),
        "XMI (Bugliarello et al., 2020) is how many bits the source saves in predicting the reference; "
        "higher is easier. It is meant to compare across targets, which holds only if their language "
        "models are equally well trained: a weak one inflates every score into its target.",
        *_matrix(
            results,
            "xmi",
            "XMI in bits per sentence: the language model's entropy minus the translation model's.",
        ),
        *([Folded("The two entropies", entropies)] if entropies else []),
    ]
