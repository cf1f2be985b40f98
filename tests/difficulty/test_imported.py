import math
import random

import pytest

from mtdifficulty import UserError
from mtdifficulty.difficulty.imported import find_translations, import_translations, imported_scores
from mtdifficulty.difficulty.job import ScoringJob
from mtdifficulty.difficulty.surface import score_target
from mtdifficulty.files import write_lines
from mtdifficulty.metrics import cheap_functions
from mtdifficulty.warnings import recorded
from toy_corpus import sentences

DIRECTIONS = [("da", "sv"), ("sv", "da"), ("da", "pt-BR")]


def folder_with(tmp_path, *names):
    for name in names:
        (tmp_path / name).write_text("a\n")
    return tmp_path


def test_translations_are_found_by_any_usual_name(tmp_path):
    found = find_translations(
        folder_with(tmp_path, "dan_swe.hyp.gz", "da-pt-BR.txt", "README.md"), DIRECTIONS
    )
    assert {direction: path.name for direction, path in found.items()} == {
        ("da", "sv"): "dan_swe.hyp.gz",
        ("da", "pt-BR"): "da-pt-BR.txt",
    }


@pytest.mark.parametrize(
    ("names", "cause"), [(["da-sv.txt", "da-sv.old"], "both translate"), (["x"], "such as da-sv.txt")]
)
def test_an_ambiguous_or_empty_folder_is_refused(tmp_path, names, cause):
    with pytest.raises(UserError, match=cause):
        find_translations(folder_with(tmp_path, *names), DIRECTIONS)


def test_a_direction_that_the_table_lacks_is_an_explained_gap(tmp_path):
    path = tmp_path / "scores.csv"
    path.write_text("source,target,metric,value\ndan,swe,chrF,50.5\nsv,da,chrf,40\nde,da,chrf,1\n")
    table = imported_scores(path, "mine", DIRECTIONS)
    assert table["value"].tolist() == pytest.approx([50.5, 40, math.nan], nan_ok=True)
    assert table["note"].fillna("").tolist() == ["", "", "not in scores.csv"]


def test_of_several_systems_the_named_one_is_taken(tmp_path):
    path = tmp_path / "scores.csv"
    path.write_text("system,source,target,metric,value\na,da,sv,chrf,1\nb,da,sv,chrf,2\n")
    assert imported_scores(path, "b", DIRECTIONS[:1])["value"].tolist() == [2]
    with pytest.raises(UserError, match=r"several systems \(a, b\)"):
        imported_scores(path, "c", DIRECTIONS)


def test_a_name_that_fits_two_directions_is_refused(tmp_path):
    with pytest.raises(UserError, match="could be en-zh-Hans or en-zh-Hant"):
        find_translations(folder_with(tmp_path, "en-zh.txt"), [("en", "zh-Hans"), ("en", "zh-Hant")])


REFERENCES = sentences("sv", 200)
POOR = [f"{line.split()[0]} {other}" for line, other in zip(REFERENCES, sentences("it", 200), strict=True)]


@pytest.mark.parametrize(
    ("outputs", "cause"),
    [
        ([POOR], None),
        ([POOR, [""] * 200], None),
        ([[line.replace(" ", "@@ ") for line in REFERENCES]], "da-sv.txt: unlike their references"),
        ([sentences("sv", 200, seed=2)], "another test set"),
        ([REFERENCES[::-1]], "in another order"),
        ([POOR, REFERENCES[:140] + REFERENCES[141:] + ["x"]], "fi-sv.txt: its lines are more like"),
    ],
)
def test_translations_of_other_rows_are_refused_and_poor_ones_are_not(cli, tmp_path, outputs, cause):
    write_lines(tmp_path / "test.sv", REFERENCES)
    for source, lines in zip(["da", "fi"], outputs, strict=False):
        write_lines(tmp_path / f"mine/{source}-sv.txt", lines)
    result = cli(
        *["step", "import-translations", "--directions", "da:sv fi:sv", "--folder", tmp_path / "mine"],
        *["--corpus", tmp_path, "--output", tmp_path / "run"],
    )
    assert cause in result.stderr if cause else result.exit_code == 0


def imported(folder, lines):
    """The warnings, and the scores of a Finnish file beside a sound Danish one."""
    for code in ("da", "fi", "sv"):
        write_lines(folder / f"test.{code}", sentences(code, 200))
    write_lines(folder / "out/da-sv.txt", REFERENCES)
    write_lines(folder / "out/fi-sv.txt", lines)
    with recorded() as warnings:
        import_translations(
            directions := [("da", "sv"), ("fi", "sv")], folder, folder / "mine", folder / "out"
        )
    scores = score_target(
        ScoringJob(directions, folder / "mine", folder, 10, folder), cheap_functions(["chrf"]), "sv"
    )
    assert scores["da", "sv"]["chrf"].value == 100
    return warnings, scores["fi", "sv"]


GOOD = [f"{line} ja" for line in REFERENCES]


@pytest.mark.parametrize(
    "lines",
    [
        random.Random(0).sample(GOOD, 200),
        sorted(GOOD, key=len),
        GOOD[5:] + GOOD[:5],
        GOOD[:60][::-1] + GOOD[60:],
    ],
    ids=["shuffled", "sorted", "rotated", "in part"],
)
def test_a_file_out_of_order_has_no_scores(tmp_path, lines):
    (warning,), scores = imported(tmp_path, lines)
    assert (warning.kind, warning.system, warning.source) == ("reordered_output", "mine", "fi")
    for found in scores.values():
        assert math.isnan(found.value) and found.sentences is None and found.resamples is None
        assert found.note == "the lines of fi-sv.txt are not in the order of the test set"
    assert "chrf" in scores and not (tmp_path / "mine/sv/fi.txt").exists()


@pytest.mark.parametrize(
    ("lines", "kinds"),
    [
        (POOR, []),
        (sentences("sv", 200, seed=2), ["unrelated_output"]),
        (REFERENCES[:4] * 50, ["unrelated_output"]),
    ],
    ids=["poor", "fluent but invented", "four sentences"],
)
def test_a_poor_systems_output_keeps_its_scores(tmp_path, lines, kinds):
    warnings, scores = imported(tmp_path, lines)
    assert [warning.kind for warning in warnings] == kinds and 0 < scores["chrf"].value < 50


def test_score_says_that_a_file_is_out_of_order(cli, tmp_path, caplog):
    write_lines(tmp_path / "output", GOOD[::-1])
    write_lines(tmp_path / "reference", REFERENCES)
    cli("score", tmp_path / "output", "--reference", tmp_path / "reference")
    assert "is out of order" in caplog.text


def test_the_length_ratio_counts_characters_without_spaces(tmp_path):
    _, scores = imported(tmp_path, [" ".join(line[:4]) for line in REFERENCES])
    words = sum(len(line.split()) for line in REFERENCES)  # of four letters each
    assert scores["length_ratio"].value == pytest.approx(200 / words)


def test_files_that_are_left_out_are_named(tmp_path):
    (tmp_path / "sv-da").mkdir()
    with recorded() as warnings:
        find_translations(folder_with(tmp_path, "da-sv.txt", "da-se.txt", "README", ".DS_Store"), DIRECTIONS)
    assert [warning.message.partition(": ")[2] for warning in warnings] == ["da-se.txt and sv-da."]


def test_rows_that_are_left_out_are_counted(tmp_path):
    rows = ["a,da,sv,chrf,50", "b,da,sv,chrf,51", ",sv,da,chrf,52", "a,da,se,chrf,53", "a,da,da,chrf,99"]
    write_lines(tmp_path / "t.csv", ["system,source,target,metric,value", *rows, "a,sv,sv,chrf,-"])
    with recorded() as warnings:
        assert imported_scores(tmp_path / "t.csv", "a", DIRECTIONS)["value"].dropna().tolist() == [50]
    unnamed, elsewhere = (warning.message for warning in warnings)
    assert "1 row of t.csv, where no system is named. The first is line 4" in unnamed
    assert "2 rows of t.csv" in elsewhere and "do not include se). The first is line 5" in elsewhere
