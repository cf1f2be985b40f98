import numpy as np
import pytest

from mtdifficulty.analysis.row_scores import mean_over_seeds, read_in_parts
from mtdifficulty.files import write_lines

HEADER = "system,seed,beam,source,target,row,chrf,bertscore"


def test_seeds_are_averaged_across_parts_and_gaps_stay_gaps(tmp_path):
    # "nan" is Min Nan, and "007" a system's name.
    write_lines(tmp_path / "a", [HEADER, "007,1,5,nan,en,0,10,", "copy,,,nan,en,0,1,"])
    write_lines(
        tmp_path / "b", [HEADER, "007,1,5,nan,en,1,20,0.5", "007,2,5,nan,en,1,40,", "007,2,5,nan,en,0,20,"]
    )
    scores = mean_over_seeds([*read_in_parts(tmp_path / "a"), *read_in_parts(tmp_path / "b")], "row")
    assert scores.keys() == {("007", 5, "nan", "en"), ("copy", None, "nan", "en")}
    assert list(scores["007", 5, "nan", "en"]["chrf"]) == [15, 30]
    assert list(scores["007", 5, "nan", "en"]["bertscore"]) == pytest.approx([np.nan, 0.5], nan_ok=True)
    assert list(mean_over_seeds(read_in_parts(tmp_path / "a", "copy"), "row")) == [
        ("copy", None, "nan", "en")
    ]
