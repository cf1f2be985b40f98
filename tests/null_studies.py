"""Generated studies with a known truth, on the paper's table and on the levels of real languages.

`python tests/null_studies.py [PART...]` prints the tables of docs/statistics.md.
"""

import itertools
import os
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from mtdifficulty import WORKFLOW
from mtdifficulty.analysis.basis import effects_basis
from mtdifficulty.analysis.effects import as_matrix, known_pairs, languages_in, matrices, pair_part
from mtdifficulty.analysis.planning.power import leading_test_power
from mtdifficulty.analysis.similarity import pivot, verdicts
from mtdifficulty.analysis.similarity.correlations import correlation_tests, outcome_of
from mtdifficulty.analysis.similarity.fitted_scores import fit_outcome
from mtdifficulty.analysis.similarity.leading_test import relations
from mtdifficulty.analysis.similarity.permutation import permutation_tests
from mtdifficulty.analysis.similarity.surface import fit_surface
from mtdifficulty.config import load_study
from mtdifficulty.predictors.typology import databases, grambank_data
from mtdifficulty.predictors.typology.genealogy import genealogy_table

SCORES = pd.read_csv(WORKFLOW / "reference" / "ploeger-scores.csv")
SIMILARITY = pd.read_csv(WORKFLOW / "reference" / "ploeger-similarity.csv")
LANGUAGES = languages_in(SCORES)
MEASURES = matrices(SIMILARITY, "measure", LANGUAGES)
TABLE_2 = as_matrix(SCORES, LANGUAGES)
ALL = known_pairs(TABLE_2)
_LEFT = effects_basis(ALL).remove(TABLE_2[ALL])
NOISE = np.sqrt(_LEFT @ _LEFT / 41)  # 56 directions less 15 effects
SETTINGS = load_study().analysis
QUICK = SETTINGS.model_copy(update={"permutations": 199})
FINE = SETTINGS.model_copy(update={"permutations": 999})  # enough for Holm's correction

DESIGNS = {"8 complete": (8, 7), "20 complete": (20, 19), "50, 6 partners": (50, 6)}


def pair_noise(random, size):
    """Standard noise, of which a pair's two directions share half."""
    own, common = random.normal(size=(2, size, size))
    return (own + (common + common.T) / np.sqrt(2)) / np.sqrt(2)


def table_2_effects(random, spread=0.0):
    """`spread` lets languages differ in noise."""
    scale = np.exp(random.normal(0, spread, 8))
    scores = TABLE_2 + NOISE * pair_noise(random, 8) * np.sqrt(np.outer(scale, scale))
    scores[ALL] -= _LEFT
    return scores


def table_2_product(random):
    """Table 2's levels, spread ten times as wide and multiplied."""
    levels = np.nanmean(TABLE_2, axis=1)[:, None] * np.nanmean(TABLE_2, axis=0) / np.nanmean(TABLE_2) ** 2
    return 30 * levels**10 * np.exp(0.05 * pair_noise(random, 8))


def with_never(random):
    """Epochs that fall as the score rises, the worst fifth of them "never"."""
    epochs = -table_2_effects(random)
    return np.where(epochs > np.nanquantile(epochs, 0.8), np.inf, epochs)


def table_2_rates(null, studies, pairs=ALL, by_rank=False):
    """The share of studies with p ≤ .05, with a row per measure of Table 6."""
    random = np.random.default_rng(1)
    outcomes = [outcome_of(np.where(pairs, null(random), np.nan), by_rank) for _ in range(studies)]
    tests = {
        name: pd.DataFrame(correlation_tests(np.where(pairs, x, np.nan), outcomes, by_rank, LANGUAGES, QUICK))
        for name, x in MEASURES.items()
    }
    columns = ["p", "p_permutation", "p_adjusted"]
    return pd.DataFrame({name: (test[columns] <= 0.05).mean() for name, test in tests.items()}).T


class RealLanguages:
    """The languages of a real table of scores: their levels, database measures and families."""

    def __init__(self, folder):
        scores = pd.read_csv(Path(folder) / "flores101" / "scores.csv.xz")
        self.codes = languages_in(scores)
        self.scores = as_matrix(scores, self.codes)
        directions = list(itertools.permutations(self.codes, 2))
        similarity = databases.similarity_table(directions, False, grambank_data.load(None))
        self.measures = matrices(similarity, "measure", self.codes)
        self.groups = genealogy_table(self.codes)

    def studies(self, design, count):
        random = np.random.default_rng(1)
        return (Study(self, random, *DESIGNS[design]) for _ in range(count))

    @cache  # noqa: B019
    def surface(self):
        """The real table's expected scores, its noise, and its residuals in units of that noise."""
        surface, parts = fit_surface(self.scores), np.zeros((3, *self.scores.shape))
        expected = self.scores[surface.pairs] - surface.residual
        parts[:, surface.pairs] = expected, surface.noise, surface.residual / surface.noise
        return parts


class Study:
    """Some of the languages at random, each the source and the target of `partners` directions."""

    def __init__(self, real, random, size, partners):
        self.real, self.random = real, random
        self.chosen = random.choice(len(real.codes), size, replace=False)
        offsets = 1 + random.choice(size - 1, partners, replace=False)
        self.pairs = np.isin((np.arange(size) - np.arange(size)[:, None]) % size, offsets)
        self.measures = {name: x[np.ix_(self.chosen, self.chosen)] for name, x in real.measures.items()}
        self.noise = pair_noise(random, size)

    def scores(self, null, planted=0):
        """`planted` is added to the standard noise."""
        sources, targets = (np.nanmean(self.real.scores, axis) for axis in (1, 0))
        a, b, e = sources[self.chosen, None], targets[self.chosen], self.noise + planted
        product = a * b / sources.mean()
        z = (a - sources.mean()) / sources.std() + (b - targets.mean()) / targets.std()
        nulls = {
            "additive": lambda: 20 + a + b + 0.8 * e,
            "product": lambda: product * np.exp(0.1 * e),
            "floored": lambda: np.maximum(product + 0.3 * e, 0),
            "logistic": lambda: 70 / (1 + np.exp(-z - 0.12 * e)),
            "weaker side": lambda: np.minimum(1.5 * a, b) * np.exp(0.1 * e),
            "slight bend": lambda: (a + 60) * (b + 60) / 120 + 0.8 * e,
            "error rate": lambda: 100 - 2 * product * np.exp(0.1 * e),
            "cut sum": lambda: np.maximum(a + b - 12 + 0.8 * e, 0),
            "real residuals": self._with_real_residuals,
        }
        return np.where(self.pairs, nulls[null](), np.nan)

    def _with_real_residuals(self):
        """The real table, in which each language takes the residuals of another."""
        expected, noise, residuals = self.real.surface()
        others = self.random.choice(len(expected), len(self.chosen), replace=False)
        own = np.ix_(self.chosen, self.chosen)
        return np.maximum(expected[own] + noise[own] * residuals[np.ix_(others, others)], 0)

    def effect(self, measure, size):
        """To plant: `size` standard deviations of noise per standard deviation of the measure's pair part."""
        part = np.nan_to_num(pair_part(self.measures[measure]))
        return size * part / (part[self.pairs].std() or np.inf)

    def blocks(self, group):
        """To plant: noise that all pairs of two genera, or of two families, share."""
        labels, names = pd.factorize(self.real.groups[group].to_numpy()[self.chosen])
        draws = self.random.normal(0, 0.5, (len(names), len(names)))
        return (np.triu(draws) + np.triu(draws, 1).T)[np.ix_(labels, labels)]

    def outliers(self, size, count=1):
        """To plant: the genetically closest pairs depart by `size` standard deviations."""
        closeness = np.where(self.pairs, pair_part(self.measures["genetic"]), np.nan)
        planted = np.zeros(self.pairs.shape)
        for _ in range(count):
            planted.flat[np.nanargmax(np.where(planted + planted.T, np.nan, closeness))] = size
        return planted + planted.T

    def relations(self, scores, settings=QUICK, measures=None):
        outcome = fit_outcome(scores)
        found = {
            name: relations(self.measures[name], [outcome], settings)[0] for name in measures or self.measures
        }
        return {name: relation for name, relation in found.items() if relation}

    def additive_p(self, scores, measure):
        """The same test with additive source and target effects alone."""
        pairs = known_pairs(scores, self.measures[measure])
        outcome = scores[pairs], effects_basis(pairs)
        return permutation_tests(self.measures[measure], pairs, [outcome], QUICK.permutations, 1)[0].p

    def verdicts(self, scores):
        """By measure: whether it is related among these languages, and across families."""
        found = self.relations(scores, FINE)
        among = [row["verdict"] for row in verdicts.among_languages(list(found.values()), 0.05)]
        families = list(self.real.groups["family"].to_numpy()[self.chosen])
        across = verdicts.across_families(list(found.values()), among, families, 0.05)
        table = pd.DataFrame(
            {"among": among, "across": [row["across_families"] for row in across]}, list(found)
        )
        return table == verdicts.RELATED


def rejection_rates(real, design, null, count, measures=None):
    """By measure, over the studies in which it can be tested."""
    rows = [
        {name: relation.p for name, relation in study.relations(study.scores(null), QUICK, measures).items()}
        for study in real.studies(design, count)
    ]
    p = pd.DataFrame(rows)
    return (p <= 0.05).sum() / p.count()


def power_and_coverage(real, design, null, measure, size, count):
    """How often this test and the additive one find a planted effect, and the interval holds its slope."""
    rows = []
    for study in real.studies(design, count):
        planted = study.effect(measure, size)
        scores = study.scores(null, planted)
        if relation := study.relations(scores, QUICK, [measure]).get(measure):
            pairs = relation.whole.partial.pairs
            # The true slope: the mean over directions of the score's rise per standard deviation.
            rise = (study.scores(null, planted + 1e-4) - scores)[pairs].mean() / 1e-4
            per_unit = np.abs(planted).max() / np.nanmax(np.abs(pair_part(study.measures[measure])))
            low, high = relation.interval(0.05)
            missed = rise * per_unit * relation.deviation < low or rise * per_unit * relation.deviation > high
            rows.append((relation.p <= 0.05, study.additive_p(scores, measure) <= 0.05, not missed))
    return pd.DataFrame(rows, columns=["power", "additive", "coverage"]).mean()


def verdict_rates(real, design, plant, count, null="additive"):
    """The share of studies in which some measure is related, among these languages and across families."""
    rows = [study.verdicts(study.scores(null, plant(study))).any() for study in real.studies(design, count)]
    return pd.DataFrame(rows).mean()


def pivot_rates(real, size, shared, count, effect=0.0):
    """Of tables into one language, the share in which some measure is related, also across families.

    The scores are real ones into English, dealt out at random; the languages of a `shared` group have half
    of their variance in common. With "real" they are each language's own mean as a source.
    """
    random, english, rows = np.random.default_rng(1), real.codes.index("eng"), []
    others = np.delete(np.arange(len(real.codes)), english)
    for _ in range(count):
        chosen = random.choice(others, size, replace=False)
        own, common = random.choice(real.scores[others, english], (2, len(real.codes)))
        groups = pd.factorize(real.groups[shared if shared != "real" else "language"])[0]
        scores = np.nanmean(real.scores, axis=1) if shared == "real" else own + common[groups]
        near = real.measures["geographic"][:, english]
        scores = scores + effect * scores.std() * near / np.nanstd(near[chosen])
        pairs = np.zeros(real.scores.shape, bool)
        pairs[chosen, english] = True
        table = np.where(pairs, scores[:, None], np.nan)
        samples = (
            pivot.sample(pivot.pivot_side(pairs, real.groups), x, table, "m", real.groups)
            for x in real.measures.values()
        )
        found = pivot.judge([own for own in samples if not own.why_untestable()], 0.05)
        rows.append(
            [any(row[key] == verdicts.RELATED for row in found) for key in ("verdict", "across_families")]
        )
    return pd.DataFrame(rows).mean()


def _passes(relation):
    return bool(relation) and np.fmax(relation.p, relation.p_without) <= 0.05


def planned_and_real_power(real, design, measure, count):
    """On subsamples of the real table: the power that `plan` simulates for the table's r, and the test's own.

    `planted` is the test's power where that r is planted in each subsample, on the table's own residuals.
    """
    r = fit_outcome(real.scores).partials(real.measures[measure])[0].line.r
    rows = []
    for study in real.studies(design, count):
        own = np.ix_(study.chosen, study.chosen)
        if relation := study.relations(np.where(study.pairs, real.scores[own], np.nan), QUICK, [measure]):
            planned = leading_test_power(study.measures[measure], study.pairs, 0.05, QUICK)(abs(r))
            _, noise, residuals = real.surface()
            effect = study.effect(measure, residuals.std() * r / np.sqrt(1 - r * r))
            planted = study.relations(study.scores("real residuals") + noise[own] * effect, QUICK, [measure])
            rows.append((r, planned, _passes(planted.get(measure)), _passes(relation[measure])))
    return pd.DataFrame(rows, columns=["r", "planned", "planted", "real"]).mean()


def _row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def _range(shares):
    return f"{100 * shares.min():.1f}–{100 * shares.max():.1f}"


def print_levels(real):
    for null in "additive", "product", "floored", "logistic", "weaker side":
        _row(null, *(_range(rejection_rates(real, design, null, 1000)) for design in DESIGNS))


def print_other_levels(real):
    for null in "slight bend", "error rate", "cut sum", "real residuals":
        _row(null, *(_range(rejection_rates(real, design, null, 500)) for design in DESIGNS))


def print_power(real):
    for (design, size), null, measure in itertools.product(
        zip(DESIGNS, (0.5, 0.2, 0.2), strict=True), ("additive", "product"), ("geographic", "genetic")
    ):
        rates = power_and_coverage(real, design, null, measure, size, 500)
        _row(design, null, measure, *(f"{100 * rate:.0f}" for rate in rates))


def print_verdicts(real):
    plants = {
        "nothing": lambda study: 0,
        "one pair, by 3": lambda study: study.outliers(3),
        "one pair, by 10": lambda study: study.outliers(10),
        "two pairs, by 10": lambda study: study.outliers(10, 2),
        "genus blocks": lambda study: study.blocks("genus"),
        "family blocks": lambda study: study.blocks("family"),
        "a geographic effect": lambda study: study.effect("geographic", 0.5),
    }
    for name, plant in plants.items():
        rates = (verdict_rates(real, design, plant, 500) for design in DESIGNS)
        _row(name, *(f"{100 * rate['among']:.1f} / {100 * rate['across']:.1f}" for rate in rates))


def print_pivot(real):
    for shared, effect in ("language", 0), ("genus", 0), ("family", 0), ("real", 0), ("genus", 0.5):
        rates = (100 * pivot_rates(real, size, shared, 500, effect) for size in (12, 30, 100))
        _row(f"{shared}, {effect}", *("{:.1f} / {:.1f}".format(*rate) for rate in rates))


def print_plan(real):
    for design in DESIGNS:
        rates = [100 * planned_and_real_power(real, design, name, 100) for name in ("genetic", "geographic")]
        _row(design, *(f"{one.planned:.0f} / {one.planted:.0f} / {one.real:.0f}" for one in rates))


def print_table_2(_):
    gaps = ALL.copy()
    gaps.flat[np.random.default_rng(1).choice(np.flatnonzero(ALL), 8, replace=False)] = False
    for name, null, options in (
        ("Table 2's own source and target effects", table_2_effects, {}),
        ("… languages differ in noise", lambda random: table_2_effects(random, 0.5), {}),
        ("… 8 directions missing", table_2_effects, {"pairs": gaps}),
        ("… only 4 sources", table_2_effects, {"pairs": ALL & (np.arange(8) % 2 == 0)[:, None]}),
        ("… ranks, a fifth “never”", with_never, {"by_rank": True}),
    ):
        _row(name, *(_range(column) for _, column in table_2_rates(null, 1000, **options).items()))


if __name__ == "__main__":
    languages = RealLanguages(os.environ["MTDIFFICULTY_TEST_DATA"])
    for part in sys.argv[1:] or ("levels", "other_levels", "power", "verdicts", "pivot", "plan", "table_2"):
        print(f"\n{part}")
        globals()[f"print_{part}"](languages)
