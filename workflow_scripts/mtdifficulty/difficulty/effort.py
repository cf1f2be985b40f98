"""Difficulty as training effort (Ploeger et al., section 5.3). `epochs` is one model's table."""

import math

import pandas as pd

from mtdifficulty.config.analysis import Scoring


def epochs_to_bleu(epochs: pd.DataFrame, threshold: float) -> float:
    """The first epoch whose validation BLEU is at least the threshold; infinity for "never"."""
    reached = epochs.loc[epochs["valid_bleu"] >= threshold, "epoch"]
    return float(reached.min()) if len(reached) else math.inf


def loss_drop(epochs: pd.DataFrame, column: str, early: int, late: int) -> float:
    """The loss at the early epoch minus that at the late one; NaN where the run was shorter."""
    losses = dict(zip(epochs["epoch"], epochs[column], strict=True))
    return float(losses.get(early, math.nan) - losses.get(late, math.nan))


def effort_scores(epochs: pd.DataFrame, settings: Scoring) -> pd.DataFrame:
    """From the table of all models' epochs, rows for scores.csv."""
    keys = ["system", "seed", "source", "target"]
    early, late, threshold = settings.early_epoch, settings.late_epoch, settings.bleu_threshold
    rows = []
    for model, own in epochs.groupby(keys, sort=False):
        for metric, column in (("delta_loss", "train_loss"), ("delta_valid_loss", "valid_loss")):
            drop = loss_drop(own, column, early, late)
            note = f"training.max_epochs ends training before epoch {late}" if math.isnan(drop) else None
            rows.append((*model, metric, drop, f"epoch {early} minus epoch {late}, in bits", note))
        rows.append((*model, "epochs_to_bleu", epochs_to_bleu(own, threshold), f"BLEU {threshold:g}", None))
    return pd.DataFrame(rows, columns=[*keys, "metric", "value", "signature", "note"])
