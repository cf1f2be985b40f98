import numpy as np
import pytest

from mtdifficulty import WORKFLOW, UserError
from mtdifficulty.difficulty.imported import imported_scores
from mtdifficulty.files import write_lines
from mtdifficulty.pair_tables import read_pair_table
from mtdifficulty.score_scales import require_one_scale
from mtdifficulty.warnings import recorded
from null_studies import SCORES

DIRECTIONS = [(source, "en") for source in ("da", "sv", "fi", "it")]


def warnings_of(folder, metric, values):
    rows = (f"{source},en,{metric},{value}" for (source, _), value in zip(DIRECTIONS, values, strict=True))
    write_lines(folder / "t.csv", ["source,target,metric,value", *rows])
    with recorded() as warnings:
        imported_scores(folder / "t.csv", "mine", DIRECTIONS)
    return [warning.kind for warning in warnings]


@pytest.mark.parametrize(
    ("metric", "values"),
    [
        ("chrF", [61.2, 0.655, 0.48, 57.0]),
        ("chrf", [61.23456789, 0.65512345, 50.1, 57]),
        ("bleu", [31.25, 0.3512, 18.4, 27.5]),
        ("comet", [85.1, 0.86, 0.79, 0.83]),
    ],
)
def test_two_scales_are_refused_with_a_row_of_each(tmp_path, metric, values):
    with pytest.raises(UserError, match=r"below 1 in .*line 3 \(sv to en.*at least .*line 2 \(da to en"):
        warnings_of(tmp_path, metric, values)


@pytest.mark.parametrize(
    ("metric", "values"),
    [
        ("chrf", [0.612, 0.655, 0.48, 0.57]),
        ("chrf", [61.2, 0, 48, 57]),
        ("bleu", [31.25, 0.35, 1.84, 7.5]),
        ("bleu", [31.25, 0.03, 18.4, 27.5]),
        ("delta_loss", [31.25, 0.3512, 18.4, 27.5]),
    ],
)
def test_one_scale_and_truly_low_scores_pass(tmp_path, metric, values):
    assert warnings_of(tmp_path, metric, values) == []


@pytest.mark.parametrize("metric", ["bleu", "chrf"])
def test_what_may_be_a_failed_language_is_only_warned_of(tmp_path, metric):
    assert warnings_of(tmp_path, metric, [31.25, 0.35, 18.4, 27.5]) == ["doubtful_scale"]


def test_no_part_of_flores_101_is_refused(test_data):
    scores = read_pair_table(test_data / "flores101/scores.csv.xz", "metric")
    assert (scores["value"] <= 1).mean() > 0.2
    random, codes = np.random.default_rng(0), scores["source"].unique()
    for size in [3, 4, 8] * 100:
        chosen = random.choice(codes, size, replace=False)
        require_one_scale(scores[scores["source"].isin(chosen) & scores["target"].isin(chosen)], test_data)


def test_correlate_warns_too(cli, tmp_path, caplog):
    scores = SCORES.assign(
        metric="chrf", value=(SCORES["value"] + 0.01).where(SCORES["target"] != "fi", 0.52).round(2)
    )
    scores.to_csv(tmp_path / "scores.csv", index=False)
    result = cli("correlate", tmp_path / "scores.csv", WORKFLOW / "reference/ploeger-similarity.csv")
    assert result.exit_code == 0 and "on a scale of 0 to 1" in caplog.text
