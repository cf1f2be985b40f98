"""How typologically diverse a sample of languages is: footnote 4 and Figure 3 of Ploeger et al. (2025).

The statistics are those of typdiv, on Grambank's languages with over 25 % of their features known.
"""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from mtdifficulty.predictors.similarity import join_notes
from mtdifficulty.predictors.typology.grambank import LEAST_COVERAGE, LEAST_SHARED_FEATURES, distances, find
from mtdifficulty.predictors.typology.grambank_data import Grambank


def mean_pairwise_distance(sample: pd.DataFrame, world: pd.DataFrame) -> float:
    """The mean distance within the sample, over the largest between any two languages of the world.

    The largest is only a unit, the same for every sample, so it is typdiv's: from any number of features.
    """
    largest = np.nanmax(distances(world.to_numpy(), least_shared=1))
    return _mean_over_pairs(distances(sample.to_numpy())) / largest


def feature_value_overlap(sample: pd.DataFrame) -> float:
    """The share of features known for two languages on which they agree, averaged over pairs."""
    return _mean_over_pairs(1 - distances(sample.to_numpy()) ** 2)


def feature_value_inclusion(sample: pd.DataFrame) -> float:
    """The share of a feature's two values that occur in the sample, averaged over features."""
    return float(sample.nunique().mean()) / 2


def mean_entropy(sample: pd.DataFrame) -> float:
    """The entropy in bits of a feature's known values, averaged over the features that have any."""
    present = sample.mean().dropna()
    shares = np.concatenate([present, 1 - present])
    shares = shares[shares > 0]
    return float(shares @ np.log2(1 / shares)) / len(present)


def principal_components(world: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Each language on the first two components, and their shares of the variance.

    An unknown value counts as the feature's mean. Each axis points the way of its largest loading.
    """
    centred = (world - world.mean()).fillna(0).to_numpy()
    variances, axes = np.linalg.eigh(centred.T @ centred)
    axes = axes[:, [-1, -2]]
    axes *= np.sign(axes[np.abs(axes).argmax(axis=0), [0, 1]])
    return centred @ axes, variances[[-1, -2]] / variances.sum()


def _mean_over_pairs(matrix: np.ndarray) -> float:
    return float(pd.Series(_pairs(matrix)).mean())


def _pairs(matrix: np.ndarray) -> np.ndarray:
    return matrix[np.triu_indices(len(matrix), 1)]


def _sample(codes: Sequence[str], grambank: Grambank) -> tuple[pd.DataFrame, dict[str, str]]:
    """The well-described languages, and the Glottocodes of the study's among them."""
    features = grambank.features
    world = features[features.notna().mean(axis=1) > LEAST_COVERAGE]
    entries = {code: find(code, grambank).glottocode for code in codes}
    return world, {code: entry for code, entry in entries.items() if entry in world.index}


def diversity_table(codes: Sequence[str], grambank: Grambank) -> pd.DataFrame:
    world, entries = _sample(codes, grambank)
    sample = world.loc[list(dict.fromkeys(entries.values()))]
    left_out = ", ".join(code for code in codes if code not in entries)
    enough = len(sample) >= 2
    note = join_notes(
        "" if enough else "Grambank describes fewer than two of the languages",
        f"without {left_out}, for lack of Grambank data" if left_out else "",
    )
    statistics = {
        "mean_pairwise_distance": lambda sample: mean_pairwise_distance(sample, world),
        "feature_value_overlap": feature_value_overlap,
        "feature_value_inclusion": feature_value_inclusion,
        "mean_entropy": mean_entropy,
    }
    values = [statistic(sample) if enough else math.nan for statistic in statistics.values()]
    pair_note = note
    if sparse := np.isnan(_pairs(distances(sample.to_numpy()))).sum():
        pair_note = join_notes(
            note, f"pairs with under {LEAST_SHARED_FEATURES} shared features, left out: {sparse}"
        )
    notes = [pair_note, pair_note, note, note]
    return pd.DataFrame({"statistic": list(statistics), "value": values, "note": notes})


def pca_table(codes: Sequence[str], grambank: Grambank) -> pd.DataFrame:
    """One row per language of Grambank, or several where several of the study's languages share its entry."""
    world, entries = _sample(codes, grambank)
    points, shares = principal_components(world)
    table = grambank.languages.loc[world.index].assign(
        pc1=points[:, 0], pc2=points[:, 1], pc1_share=shares[0], pc2_share=shares[1]
    )
    ours = pd.DataFrame({"language": list(entries), "glottocode": list(entries.values())}, dtype=str)
    table = table.reset_index(names="glottocode").merge(ours, how="left", on="glottocode")
    return table[["glottocode", "name", "family", "language", "pc1", "pc2", "pc1_share", "pc2_share"]]
