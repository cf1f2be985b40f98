import gzip

import pytest
from xopen import xopen

from mtdifficulty import UserError
from mtdifficulty.files import (
    atomic_folder,
    atomic_write,
    read_lines,
    read_numbers,
    read_result,
    read_table,
    read_text,
    read_translation,
)


@pytest.mark.parametrize(
    ("data", "lines"),
    [
        (b"", []),
        (b"\n", [""]),
        (b"a\n\nb\n\n", ["a", "", "b", ""]),
        ("\ufeffe\u0301 \r\nb".encode(), ["é", "b"]),
        ("a\u2028b\x85c\fd\re\nf\n".encode(), ["a b c d e", "f"]),
        (gzip.compress(b"a\nb\n", mtime=0), ["a", "b"]),  # the workers must agree on the id
    ],
)
def test_only_a_line_feed_ends_a_line(tmp_path, data, lines):
    (tmp_path / "text").write_bytes(data)
    assert read_lines(tmp_path / "text") == lines


def test_a_translation_keeps_its_empty_last_output_and_loses_blank_lines_past_it(tmp_path):
    (tmp_path / "reference").write_text("a\nb\n")
    (tmp_path / "output").write_text("x\n\n \n\n")
    assert read_translation(tmp_path / "output", tmp_path / "reference") == ["x", ""]
    (tmp_path / "output").write_text("x\n\ny\n")
    with pytest.raises(UserError, match="has 3 lines"):
        read_translation(tmp_path / "output", tmp_path / "reference")


@pytest.mark.parametrize("ending", ["gz", "bz2", "xz", "zst"])
def test_a_cut_or_damaged_file_is_an_error_naming_it(tmp_path, ending):
    path = tmp_path / f"text.{ending}"
    with xopen(path, "wb", threads=0) as stream:
        stream.write(b"a\nb\n" * 99)
    whole = path.read_bytes()
    for content in (whole[:-12], whole[:4] + b"\xff" * 12 + whole[16:]):
        path.write_bytes(content)
        with pytest.raises(UserError, match=f"Cannot read .*text.{ending}"):
            read_lines(path)


@pytest.mark.parametrize("end", ["\n", ""])
def test_a_line_may_have_100000_characters_and_no_more(tmp_path, end):
    (tmp_path / "text").write_text("a\n" * 400_000 + "語" * 100_000 + end)
    assert len(read_lines(tmp_path / "text")[-1]) == 100_000
    (tmp_path / "text").write_text("a\n" + "語" * 100_001 + end)
    with pytest.raises(UserError, match="line 2: longer than 100,000 characters"):
        read_lines(tmp_path / "text")


@pytest.mark.parametrize("before", [0, 1, 499_999, 500_000])
def test_any_line_may_have_a_million_bytes_and_no_more(tmp_path, before):
    text = "a\n" * before + "b" * 1_000_000 + "\r" + "c" * 1_000_000
    (tmp_path / "text").write_text(text)
    assert read_text(tmp_path / "text") == text
    (tmp_path / "text").write_text("a\n" * before + "b" * 1_000_001 + "\nc\n")
    with pytest.raises(UserError, match=f"line {before + 1}: longer than 1,000,000 bytes"):
        read_text(tmp_path / "text")


def test_an_endless_compressed_line_is_refused_before_its_end_is_read(tmp_path):
    (tmp_path / "text.gz").write_bytes(gzip.compress(b"a" * 10**6) * 5 + b"not gzip")
    with pytest.raises(UserError, match="line 1: longer than"):
        read_lines(tmp_path / "text.gz")


@pytest.mark.parametrize("large", ["1.687,2", "1,687.2"])
def test_the_number_with_a_thousands_separator_takes_the_blame(tmp_path, large):
    (tmp_path / "t.csv").write_text(f"name;value\na;35,37\nb;{large}\n")
    with pytest.raises(UserError, match=f"line 3: the value '{large}' has a thousands separator"):
        read_numbers(read_table(tmp_path / "t.csv"), "value", tmp_path / "t.csv")


def test_the_language_nan_is_not_missing(tmp_path):
    (tmp_path / "t.csv").write_text("system,source,value\n1,nan,\n")
    assert read_result(tmp_path / "t.csv").astype(object).fillna("gap").values.tolist() == [
        ["1", "nan", "gap"]
    ]


def test_a_failed_write_leaves_the_old_output_and_nothing_else(tmp_path):
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder/file").write_text("old")
    with pytest.raises(ZeroDivisionError), atomic_write(tmp_path / "folder/file") as aside:
        aside.write_text("new")
        raise ZeroDivisionError
    with pytest.raises(ZeroDivisionError), atomic_folder(tmp_path / "folder") as aside:
        (aside / "file").write_text("new")
        raise ZeroDivisionError
    assert [path.name for path in tmp_path.rglob("*")] == ["folder", "file"]
    assert (tmp_path / "folder/file").read_text() == "old"


@pytest.mark.parametrize(
    ("first", "delimiter"),
    [("sep=,", ","), ("\ufeffsep=;", ";"), ('"sep=|"', "|"), ("SEP=\t", "\t"), ("sep=;;;", ";")],
)
def test_excels_sep_line_names_the_delimiter(tmp_path, first, delimiter):
    rows = [["name", "value"], ["a", "1.5"], ["b", "2"]]
    (tmp_path / "t.csv").write_bytes("\r\n".join([first, *map(delimiter.join, rows)]).encode())
    table = read_table(tmp_path / "t.csv", ["name", "value"])
    assert read_numbers(table, "value", tmp_path / "t.csv").to_dict() == {3: 1.5, 4: 2}
