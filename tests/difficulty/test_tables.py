import math

import numpy as np
import pandas as pd

from mtdifficulty.config import load_study
from mtdifficulty.difficulty.measurement import Measurement, write_measurements
from mtdifficulty.difficulty.tables import gather_scores


def measured(*sentences):
    return Measurement(float(np.nanmean(sentences)), "a, b", np.array(sentences), np.array([sentences[0]]))


def test_the_jobs_of_a_run_share_rows_and_gaps_stay_empty(tmp_path):
    jobs = {
        "m/seed10/beam5/surface/sv": {("da", "sv"): {"chrf": measured(7, 8)}},
        "m/seed2/xmi/sv": {("nan", "sv"): {"xmi": measured(-1, 1), "unasked": measured(0, 0)}},
        "m/seed2/beam5/surface/sv": {
            ("nan", "sv"): {"chrf": measured(1 / 3, 2)},
            ("da", "sv"): {"chrf": Measurement(math.nan, note="none")},
        },
        "m/seed2/beam5/bertscore": {("nan", "sv"): {"bertscore": measured(0.5, math.nan)}},
    }
    for name, found in jobs.items():
        write_measurements(tmp_path / name, found)
    outputs = [tmp_path / f"{name}.csv" for name in "abc"]
    epochs = pd.DataFrame(columns=["system", "seed", "source", "target"])
    gather_scores([tmp_path / name for name in jobs], tmp_path, epochs, load_study().scoring, outputs)
    scores, sentences, resamples = (path.read_text().splitlines() for path in outputs)
    assert scores[1:3] == ["m,2,5,da,sv,chrf,,,none,corpus", 'm,2,5,nan,sv,bertscore,0.5,"a, b",,corpus']
    assert sentences == [
        "system,seed,beam,source,target,row,chrf,bertscore,xmi,test_set",
        "m,2,5,nan,sv,0,0.33333,0.50000,,corpus",
        "m,2,5,nan,sv,1,2.00000,,,corpus",
        "m,2,,nan,sv,0,,,-1.00000,corpus",
        "m,2,,nan,sv,1,,,1.00000,corpus",
        "m,10,5,da,sv,0,7.00000,,,corpus",
        "m,10,5,da,sv,1,8.00000,,,corpus",
    ]
    assert resamples[1:] == [row for row in sentences if ",sv,0," in row]


def test_directions_may_be_given_as_sources_times_targets(cli, tmp_path):
    for code in ("da", "sv", "fi"):
        (tmp_path / f"test.{code}").write_text("a\n")
    arguments = ["--directions", "da,sv:da,sv fi:sv", "--corpus", tmp_path, "--output", tmp_path / "run"]
    cli("step", "import-translations", *arguments)
    assert {f"{p.stem}:{p.parent.name}" for p in tmp_path.glob("run/*/*")} == {"da:sv", "sv:da", "fi:sv"}
