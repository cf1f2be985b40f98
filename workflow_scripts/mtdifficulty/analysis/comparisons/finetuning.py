"""What pre-training gains over the baseline (Kim and Komachi, section 4.1).

`Outputs` hold a model's translations by seed.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mtdifficulty.analysis.intervals import Estimate
from mtdifficulty.metrics.measurement import Measurement
from mtdifficulty.metrics.surface import SurfaceScorer, corpus_bleu

Outputs = Mapping[int, Sequence[str]]
Measured = Mapping[str, Mapping[int, Mapping[str, Measurement]]]  # by model, seed and metric
MODELS = ("baseline", "finetuned")
METRICS = ("bleu", "chrf")
_EXAMPLES = 2  # at each end
_LEAST_SIMILARITIES = 3


@dataclass(frozen=True)
class PairedOutputs:
    """One direction's held-out sentences, and both models' translations of them."""

    target: str
    references: Sequence[str]
    outputs: Mapping[str, Outputs]  # by the names in MODELS

    def measure(self, resamples: int = 0) -> Measured:
        scorer = SurfaceScorer(self.references, self.target)
        return {
            model: {seed: scorer.measure(lines, resamples) for seed, lines in self.outputs[model].items()}
            for model in MODELS
        }


def gains(measured: Measured, alpha: float) -> Iterator[dict[str, Any]]:
    """Table 3: each model's mean and sample deviation over seeds, and the gain with its paired interval."""
    for metric in METRICS:
        row: dict[str, Any] = {"metric": metric}
        estimates = []
        for model in MODELS:
            found = {seed: scores[metric] for seed, scores in measured[model].items()}
            values = pd.Series({seed: score.value for seed, score in found.items()})
            draws = np.mean([np.asarray(score.resamples) for score in found.values()], axis=0)
            estimates.append(Estimate(values.mean(), dict(zip(found, values, strict=True)), draws))
            row |= {model: values.mean(), f"{model}_deviation": values.std()}
        gain = estimates[1] - estimates[0]
        bounds = {key: gain.bounds(alpha)[key] for key in ("low", "high", "over")}
        signature = next(iter(found.values())).signature
        yield row | {"gain": gain.value} | bounds | {"seeds": len(found), "signature": signature}


def extremes(values: np.ndarray, size: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The rows of the highest and of the lowest values, most extreme first. Ties fall at random."""
    order = np.lexsort((np.random.default_rng(seed).permutation(len(values)), values))
    return order[::-1][:size], order[:size]


def first_epoch(
    paired: PairedOutputs, sources: Sequence[str], lengths: np.ndarray, size: int, seed: int
) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """Four groups of sentences (Figure 3, Table 4), and examples from the first seed (Tables 5 and 6).

    A sentence's gain is its sentence BLEU under the fine-tuned model less the baseline's, over seeds.
    """
    bleu = {
        model: np.array([scores["bleu"].sentences for scores in by_seed.values()])
        for model, by_seed in paired.measure().items()
    }
    by_seed = bleu["finetuned"] - bleu["baseline"]
    gain = by_seed.mean(0)
    chosen = (*extremes(gain, size, seed), *extremes(lengths, size, seed))
    groups = [
        {"group": group, "sentences": len(rows), "length": lengths[rows].mean()}
        | {"better": (gain[rows] > 0).sum(), "worse": (gain[rows] < 0).sum()}
        | {model: _subset_bleu(paired, model, rows) for model in MODELS}
        for group, rows in zip(("gain_most", "lose_most", "longest", "shortest"), chosen, strict=True)
    ]
    examples = [
        {"group": group, "row": row, "length": lengths[row], "sentence": sources[row]}
        | {"reference": paired.references[row]}
        | {f"{model}_output": next(iter(paired.outputs[model].values()))[row] for model in MODELS}
        | {f"{model}_bleu": bleu[model][0, row] for model in MODELS}
        for group, rows in zip(("gain_most", "lose_most"), extremes(by_seed[0], _EXAMPLES, seed), strict=True)
        for row in rows
    ]
    return groups, examples


def _subset_bleu(paired: PairedOutputs, model: str, rows: np.ndarray) -> float:
    references = [paired.references[row] for row in rows]
    subsets = ([lines[row] for row in rows] for lines in paired.outputs[model].values())
    return float(np.mean([corpus_bleu(subset, references, paired.target) for subset in subsets]))


def with_similarity(scores: pd.DataFrame, similarity: pd.DataFrame) -> pd.DataFrame:
    syntactic = similarity.loc[similarity["measure"] == "syntactic", ["source", "target", "value"]]
    return scores.merge(syntactic.rename(columns={"value": "syntactic"}), how="left", on=["source", "target"])


def gain_and_similarity(scores: pd.DataFrame) -> pd.DataFrame:
    """Pearson's r over the comparisons. It has no p: those of one language pair are not independent."""
    rows = []
    for keys, own in scores.groupby(["split", "beam", "metric"], dropna=False, sort=False):
        own = own.dropna(subset="syntactic")
        pairs = len({frozenset(pair) for pair in zip(own["source"], own["target"], strict=True)})
        r, note = None, None
        if own["syntactic"].round(9).nunique() < _LEAST_SIMILARITIES:
            note = f"fewer than {_LEAST_SIMILARITIES} language pairs differ in syntactic similarity"
        elif own["gain"].nunique() == 1:
            note = "the gain is the same everywhere"
        else:
            r = own["gain"].corr(own["syntactic"])
        rows.append((*keys, len(own), pairs, r, note))
    columns = ["split", "beam", "metric", "comparisons", "pairs", "r", "note"]
    return pd.DataFrame(rows, columns=columns).astype({"beam": "Int64"})
