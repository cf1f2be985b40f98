import pytest

from mtdifficulty.files import read_result
from mtdifficulty.warnings import recorded, warn


def test_the_warnings_of_all_jobs_are_gathered_once_each(cli, tmp_path):
    for job in "one", "two":
        with recorded(tmp_path / f"{job}.csv"):
            warn("shared", "Both jobs say this.")
            warn("own", f"Job {job} says this.", "similarity", language="nan")
    parts = tmp_path / "one.csv", tmp_path / "two.csv"
    own, gathered = tmp_path / "own.csv", tmp_path / "all.csv"
    assert cli("step", "--warnings", own, "gather-warnings", "--output", gathered, *parts).exit_code == 0
    table = read_result(gathered)
    assert list(table["kind"]) == ["shared", "own", "own"]
    assert list(table.iloc[2][["message", "finding", "language"]]) == [
        "Job two says this.",
        "similarity",
        "nan",
    ]
    assert read_result(own).empty


def test_a_failed_step_leaves_no_file_of_warnings(cli, tmp_path):
    assert cli("step", "--warnings", tmp_path / "own.csv", "gather-warnings").exit_code != 0
    with pytest.raises(ValueError), recorded(tmp_path / "own.csv"):
        raise ValueError
    assert not (tmp_path / "own.csv").exists()
