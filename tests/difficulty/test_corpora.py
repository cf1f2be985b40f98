"""A system whose directions are scored on several test sets."""

import numpy as np
import pandas as pd
import pytest

from mtdifficulty.analysis import intervals
from mtdifficulty.analysis.outcomes import Primary, over_seeds
from mtdifficulty.analysis.row_scores import mean_over_seeds, read_in_parts
from mtdifficulty.analysis.sentence_groups import sentence_scores
from mtdifficulty.config import load_study
from mtdifficulty.files import read_result, write_lines
from mtdifficulty.metrics.bootstrap import mean_measurement
from mtdifficulty.metrics.measurement import write_measurements

LEVELS = {"da": 40, "sv": 45, "nan": 90}


@pytest.fixture(scope="module")
def gathered(tmp_path_factory, cli):
    """Danish takes the study's corpus, Swedish one with the same test set, and Min Nan another."""
    folder = tmp_path_factory.mktemp("results")
    rows = {"corpus": 50, "own/sv": 50, "own/nan": 30}
    for name, size in rows.items():
        for code in (*LEVELS, "en"):
            write_lines(folder / name / f"test.{code}", map(str, range(size)))
    parts = [folder / "scores" / run / "surface/en" for run in ("bart/seed1/beam5", "copy")]
    ours = {code: np.full(rows.get(f"own/{code}", 50), float(level)) for code, level in LEVELS.items()}
    for part, scores in zip(parts, [ours, dict.fromkeys(LEVELS, np.full(50, 10.0))], strict=True):
        write_measurements(part, {(s, "en"): {"chrf": mean_measurement(scores[s], "", 100)} for s in scores})
    write_lines(folder / "theirs.csv", ["system,source,target,metric,value", "theirs,da,en,chrf,50"])
    write_lines(folder / "epochs.csv", ["system,seed,source,target"])
    result = cli(
        *["step", "score-tables", "--part", parts[0], "bart", 1, 5, "--part", parts[1], "copy", "-", "-"],
        *["--imported", folder / "theirs.csv", "--corpus", folder / "corpus"],
        *(
            w
            for s in ("sv", "nan")
            for w in ("--own-corpora", "bart", s, "en", folder / "own" / s, f"own/{s}")
        ),
        *["--epochs", folder / "epochs.csv", "--settings", load_study().scoring.model_dump_json()],
        *["--output", *(folder / f"{name}.csv" for name in ("scores", "sentences", "resamples"))],
    )
    assert result.exit_code == 0, result.stderr
    return folder


def test_scores_name_their_test_set(gathered):
    scores = over_seeds(read_result(gathered / "scores.csv")).set_index(["system", "source"])["test_set"]
    assert scores["bart"].to_dict() == {"da": "corpus", "sv": "corpus", "nan": "own/nan"}
    assert set(scores["copy"]) == {"corpus"} and pd.isna(scores["theirs", "da"])


def test_a_table_without_the_column_has_unknown_test_sets(gathered):
    scores = over_seeds(read_result(gathered / "scores.csv").drop(columns="test_set"))
    assert len(scores) == 7 and scores["test_set"].isna().all()


def test_gains_and_extremes_stay_within_one_test_set(gathered):
    resamples = mean_over_seeds(read_in_parts(gathered / "resamples.csv"), "resample")
    estimates = intervals.estimate_scores(read_result(gathered / "scores.csv"), resamples)
    gains = intervals.gains_over_copying(estimates, 0.05)
    assert gains.set_index("source")["value"].to_dict() == {"da": 30, "sv": 35}
    extremes = intervals.extreme_sources(estimates, 0.05)
    assert extremes.set_index("end")["source"].to_dict() == {"highest": "sv", "lowest": "da"}
    assert estimates["bart", 5, "nan", "en", "chrf"].bounds(0.05)["over"] == "sentences"


def test_only_the_studys_sentences_are_joined_by_row(gathered):
    sentences = mean_over_seeds(read_in_parts(gathered / "sentences.csv"), "row")
    table = sentence_scores(sentences, Primary("bart", 5, "chrf"))["chrf"]
    assert list(table.columns) == [("da", "en"), ("sv", "en")] and len(table) == 50
