import math

import numpy as np
import pandas as pd
import pytest

from mtdifficulty.config import load_study
from mtdifficulty.files import read_result, write_lines, write_rows
from mtdifficulty.metrics import cheap_functions
from mtdifficulty.metrics.measurement import Outputs
from mtdifficulty.metrics.probability import generation_probability


def decoded(log_probabilities, resamples):
    return Outputs([], [], [], "sv", resamples, {"log_probability": log_probabilities})


def test_the_means_of_the_logs_and_of_the_probabilities():
    found = generation_probability(decoded(np.log([1 / 2, 1 / 8]), 100))
    assert found["log_probability"].value == pytest.approx(math.log(1 / 4))
    assert found["probability"].value == pytest.approx(5 / 16)
    assert sorted(set(np.exp(found["log_probability"].resamples).round(9))) == [1 / 8, 1 / 4, 1 / 2]


def test_a_probability_beyond_floating_point_is_a_gap_and_not_zero():
    found = generation_probability(decoded(np.array([-800.0, -900.0]), 0))
    assert math.isnan(found["probability"].value) and "too small" in found["probability"].note


def test_tiny_probabilities_reach_the_tables(cli, tmp_path):
    for name in ("test.da", "test.sv", "run/sv/da.txt"):
        write_lines(tmp_path / name, ["a b", "c d"])
    write_rows(
        tmp_path / "run/sv/da.csv",
        ["log_probability", "cut_off", "several_lines"],
        [(-300, 0, 1), (-500, 1, 1)],
    )
    write_rows(tmp_path / "epochs.csv", ["system", "seed", "source", "target"], [])
    part, outputs = tmp_path / "m/beam3/surface", [tmp_path / f"{name}.csv" for name in "abc"]
    cli(
        *["step", "score-surface", "--directions", "da:sv", "--translations", tmp_path / "run"],
        *["--corpus", tmp_path, "--resamples", 100, "--output", part],
        *["--functions", " ".join(cheap_functions([]))],
    )
    cli(
        *["step", "score-tables", "--part", part, "m", "-", 3, "--epochs", tmp_path / "epochs.csv"],
        *["--settings", load_study().scoring.model_dump_json(), "--output", *outputs],
    )
    scores, sentences, resamples = map(read_result, outputs)
    values = scores.set_index("metric")["value"]
    assert values["probability"] / math.exp(-300) == pytest.approx(0.5)
    assert (values["log_probability"], values["cut_off_rate"], values["several_lines_rate"]) == (-400, 0.5, 1)
    assert pd.isna(scores["seed"]).all() and set(scores["beam"]) == {3}
    assert sentences["log_probability"].tolist() == [-300, -500]
    assert set(resamples["log_probability"]) == {-300, -400, -500}
