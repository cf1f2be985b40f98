import math

import pytest

from mtdifficulty import UserError
from mtdifficulty.difficulty.imported import find_translations, imported_scores
from mtdifficulty.files import write_lines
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
