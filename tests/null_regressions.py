"""Studies of the design of Hirak et al. in which a target's property has no effect.

Run as a script, this prints the error rates of docs/properties.md: with the path of the released table
of properties, those of its second table.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import t

from mtdifficulty import WORKFLOW
from mtdifficulty.analysis.cluster_jackknife import cluster_jackknife
from mtdifficulty.analysis.properties.joining import spread
from mtdifficulty.analysis.properties.regression import in_rare_category, leading_p, regress
from mtdifficulty.config import load_study, read_config
from mtdifficulty.config.properties import COVERED, PAPER_TERMS, Properties
from mtdifficulty.predictors.properties.steps import PropertyJob, gather_properties
from mtdifficulty.predictors.typology.genealogy import genealogy_table

# The sizes of the genera among the paper's regression languages.
GENERA = np.repeat(np.arange(20), [11, 7, 7, 4, 3, 3, 3, 2, 2, *[1] * 11])
SCENARIOS = {"directions": (0, 0), "targets": (1, 0), "genera": (1, 1)}  # noise of a target, and of a genus


def rejection_rates(target_noise, genus_noise, studies, sources=7):
    """The share of p ≤ .05. Targets of one genus are alike in the property, as they are in head-finality."""
    random = np.random.default_rng(0)
    targets = np.repeat(np.arange(len(GENERA)), sources)
    genera, by_source = GENERA[targets], np.tile(np.eye(sources), (len(GENERA), 1))
    found = []
    for _ in range(studies):
        shared, own = (random.normal(size=(2, len(GENERA)))[:, index] for index in (genera, targets))
        design = np.column_stack([shared[0] + own[0] / 2, by_source])
        y = genus_noise * shared[1] + target_noise * own[1] + random.normal(size=len(targets))
        coefficients, squares = np.linalg.lstsq(design, y)[:2]
        freedom = len(y) - design.shape[1]
        error = np.sqrt(squares[0] / freedom * np.linalg.inv(design.T @ design)[0, 0])
        clustered = (cluster_jackknife(design, y, clusters).p([0]) for clusters in (targets, genera))
        found.append((2 * t.sf(abs(coefficients[0] / error), freedom), *clustered))
    return (pd.DataFrame(found, columns=["ordinary", "by target", "by genus"]) <= 0.05).mean()


def claim_rates(table, studies):
    """The share of false claims per term, in the paper's directions with the released table and its gaps."""
    study, features = load_study(read_config(WORKFLOW / "configs/pretrained.yaml")), ["81a", "26a"]
    terms = [term for term in (*PAPER_TERMS, *features) if term != COVERED]
    settings = Properties(source="released", terms=terms)
    values = gather_properties(
        PropertyJob(
            sources=study.source_languages,
            targets=study.target_languages,
            settings=settings,
            table=table,
            texts={},
            treebanks={},
            fertility=[],
            covers={},
        )
    )
    data = spread(values, "", pd.DataFrame(study.directions, columns=["source", "target"]), terms)[0]
    genera = genealogy_table(study.target_languages).set_index("language")["genus"]
    data = data.assign(genus=data["target"].map(genera), value=0)
    data = data.assign(**{term: data[term].mask(in_rare_category(data, term)) for term in features})
    random, found = np.random.default_rng(0), []
    for _ in range(studies):
        groups = data.index, pd.factorize(data["target"])[0], pd.factorize(data["genus"])[0]
        data["value"] = sum(random.normal(size=len(data))[group] for group in groups)
        rows = regress(data, terms, None)
        found.append({row["term"]: leading_p(row) <= 0.05 for row in rows if "level" not in row})
    return pd.DataFrame(found).mean()


if __name__ == "__main__":
    if sys.argv[1:]:
        print(100 * claim_rates(Path(sys.argv[1]), 500))
    else:
        print(
            100 * pd.DataFrame({name: rejection_rates(*noise, 2000) for name, noise in SCENARIOS.items()}).T
        )
