"""Gains, groups of sentences and their report, on translations with planted differences."""

import statistics

import numpy as np
import pandas as pd
import pytest
import sacrebleu

from mtdifficulty.analysis.comparisons.finetuning import (
    PairedOutputs,
    extremes,
    first_epoch,
    gain_and_similarity,
    gains,
)

LENGTHS = np.array([5 + (7 * row) % 20 for row in range(20)])  # 5 to 24, out of order
REFERENCES = [" ".join(f"w{row}x{n}" for n in range(length)) for row, length in enumerate(LENGTHS)]


def at_most(words):
    return [" ".join(reference.split()[:words]) for reference in REFERENCES]


def bleu(outputs, rows=range(20)):
    return sacrebleu.corpus_bleu([outputs[r] for r in rows], [[REFERENCES[r] for r in rows]]).score


def test_means_deviations_and_the_gain():
    cuts = {"baseline": [6, 7, 8], "finetuned": [16, 18, 20]}
    outputs = {model: dict(enumerate(map(at_most, words))) for model, words in cuts.items()}
    row = next(gains(PairedOutputs("en", REFERENCES, outputs).measure(200), 0.05))
    expected = {model: [bleu(at_most(n)) for n in words] for model, words in cuts.items()}
    for model, values in expected.items():
        assert row[model] == pytest.approx(statistics.mean(values))
        assert row[f"{model}_deviation"] == pytest.approx(statistics.stdev(values))
    assert row["gain"] == pytest.approx(row["finetuned"] - row["baseline"])
    assert 0 < row["low"] < row["gain"] < row["high"] and row["over"] == "sentences and seeds"


def test_one_seed_has_no_deviation_and_japanese_is_scored_by_characters():
    outputs = {"baseline": {1: ["図を示す"]}, "finetuned": {1: ["燃料の図を示す"]}}
    row = next(gains(PairedOutputs("ja", ["燃料の図を示す"], outputs).measure(100), 0.05))
    assert np.isnan(row["baseline_deviation"]) and "tok:char" in row["signature"]
    assert row["baseline"] == pytest.approx(100 * np.exp(1 - 7 / 4))


def test_a_baseline_that_fails_on_long_sentences_is_found_out():
    worse_when_short = [
        "no" if length < 8 else line for line, length in zip(REFERENCES, LENGTHS, strict=True)
    ]
    paired = PairedOutputs(
        "en", REFERENCES, {"baseline": {1: at_most(10)}, "finetuned": {1: worse_when_short}}
    )
    rows, examples = first_epoch(paired, [f"source {n}" for n in LENGTHS], LENGTHS, 3, 1)
    groups = {row["group"]: row for row in rows}
    assert [groups[name]["length"] for name in ("gain_most", "lose_most", "longest", "shortest")] == [
        23,
        6,
        23,
        6,
    ]
    assert (groups["gain_most"]["better"], groups["lose_most"]["worse"]) == (3, 3)
    assert groups["longest"]["baseline"] == pytest.approx(bleu(at_most(10), np.flatnonzero(LENGTHS >= 22)))
    assert (groups["longest"]["finetuned"], groups["shortest"]["finetuned"]) == pytest.approx((100, 0))
    best = examples[0]
    assert (best["sentence"], best["finetuned_output"]) == ("source 24", best["reference"])
    assert best["baseline_bleu"] == pytest.approx(100 * np.exp(1 - 24 / 10))
    assert (examples[-1]["group"], examples[-1]["finetuned_output"]) == ("lose_most", "no")


def test_ties_do_not_follow_the_order_of_the_file():
    top, bottom = extremes(np.zeros(1000), 300, 1)
    assert not set(top) & set(bottom) and abs(top.mean() - bottom.mean()) < 60


def test_gains_are_related_to_similarity_only_over_three_pairs():
    scores = pd.DataFrame(
        [
            ("fr", "en", 0.8, 3),
            ("en", "fr", 0.8, 2),
            ("ja", "en", 0.3, 1),
            ("ko", "ja", 0.7, 4),
            ("xx", "en", None, 9),
        ],
        columns=["source", "target", "syntactic", "gain"],
    ).assign(split="test", beam=5, metric="bleu")
    found = gain_and_similarity(scores).iloc[0]
    assert found["r"] == pytest.approx(statistics.correlation([0.8, 0.8, 0.3, 0.7], [3, 2, 1, 4]))
    assert (found["comparisons"], found["pairs"]) == (4, 3)
    few = gain_and_similarity(scores[:3]).iloc[0]
    assert few["r"] is None and "fewer than 3" in few["note"]
