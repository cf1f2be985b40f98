"""Nothing that a user wrote runs as a formula when a spreadsheet opens our tables."""

import csv
import io
import re
import shutil
import subprocess

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtdifficulty import UserError
from mtdifficulty.config import load_study
from mtdifficulty.files import read_result, read_table, write_rows, write_table
from mtdifficulty.files.formulas import marked_as_text, unmarked
from mtdifficulty.files.results import print_rows, print_table

WRITTEN = {
    "=1+1": "'=1+1",
    "- Yes, she said.": "'- Yes, she said.",
    "+45": "'+45",
    "@home": "'@home",
    " =1+1": "' =1+1",
    "a;=1+1": "a;'=1+1",
    "'=1+1": "''=1+1",
    "'s ochtends": "'s ochtends",
    "e-mail = post": "e-mail = post",
    "-0.5": "-0.5",
}
HEADER, ROWS = ["sentence", "=value"], [(text, -1.5e-07) for text in WRITTEN]
TABLE = pd.DataFrame(ROWS, columns=HEADER)


def test_every_writer_marks_text_and_leaves_numbers(tmp_path, capsys):
    write_rows(tmp_path / "rows.csv", HEADER, ROWS)
    write_table(tmp_path / "table.csv", TABLE)
    write_table(tmp_path / "objects.csv", TABLE.astype(object))
    write_table(tmp_path / "categories.csv", TABLE.astype({"sentence": "category"}))
    texts = [path.read_text() for path in tmp_path.iterdir()]
    print_rows(HEADER, ROWS)
    texts.append(capsys.readouterr().out)
    print_table(TABLE)
    texts.append(capsys.readouterr().out)
    expected = [["sentence", "'=value"], *([text, "-1.5e-07"] for text in WRITTEN.values())]
    assert [list(csv.reader(io.StringIO(text))) for text in texts] == [expected] * 6
    for path in tmp_path.iterdir():
        pd.testing.assert_frame_equal(read_result(path), TABLE)
    assert TABLE["sentence"].tolist() == list(WRITTEN)


@given(st.text("'=-+@;\t\r\n a1"))
def test_any_text_comes_back(text):
    assert unmarked(marked_as_text(text)) == text


def test_a_table_stored_without_marks_reads_the_same(tmp_path):
    (tmp_path / "old.csv").write_text("sentence,value\n=1+1,-1\n- Yes,\n'Tis,2\n")
    assert read_result(tmp_path / "old.csv")["sentence"].tolist() == ["=1+1", "- Yes", "'Tis"]


@pytest.mark.parametrize("column", ["system", "metric", "measure"])
@pytest.mark.parametrize("name", ["=1+1", "+a", "-a", "@a", "＝a"])
def test_a_name_in_a_table_may_not_be_a_formula(tmp_path, column, name):
    (tmp_path / "t.csv").write_text(f"{column},value\nchrf++,-1\n {name},2\n", encoding="utf-8")
    with pytest.raises(UserError, match=re.escape(f"line 3: the {column} '{name}' begins with")):
        read_table(tmp_path / "t.csv")


@pytest.mark.parametrize(
    "settings",
    [
        {"name": "-a"},
        {"systems": {"=a": {}}},
        {"analysis": {"metric": "=a"}},
        {"analysis": {"regression": ["@a"]}},
        {"analysis": {"easier": {"+a": "lower"}}},
        {"properties": {"source": "mine.csv", "terms": ["log_=a"]}},
    ],
)
def test_a_name_in_the_config_may_not_be_a_formula(settings):
    with pytest.raises(UserError, match=r"'[-=+@]a' .*begin"):
        load_study({"name": "mine"} | settings)


@pytest.mark.external
@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_libreoffice_finds_formulas_only_in_an_unmarked_table(tmp_path):
    write_table(tmp_path / "ours.csv", TABLE)
    TABLE.to_csv(tmp_path / "plain.csv", index=False)
    options = [f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}", "--infilter=CSV:44/59/9,34,76"]
    command = ["soffice", "--headless", *options, "--convert-to", "fods", "ours.csv", "plain.csv"]
    subprocess.run(command, cwd=tmp_path, check=True)
    ours, plain = ((tmp_path / f"{name}.fods").read_text() for name in ("ours", "plain"))
    assert "table:formula=" in plain and "table:formula=" not in ours
    assert ours.count('office:value="-0.00000015"') == len(ROWS)
