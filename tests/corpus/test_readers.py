import csv
import gzip
import io
import shutil
import unicodedata
from pathlib import Path

import pytest

from costep_dump import write_members
from mtdifficulty import UserError
from mtdifficulty.corpus.codes import match_languages
from mtdifficulty.corpus.lines import parse_name, read_line_files
from mtdifficulty.corpus.table import read_table

DANISH = ['"Ja," sagde han på én gang.', '"Et citat begynder', 'og ender her."', '"Nej"', "NA", "007"]
SWEDISH = ["Ja, sa han; två gånger.", "Ett citat börjar", "och slutar här.", "Nej", "null", "1,50"]
SAVED_AS = {
    "clean": lambda text: text,
    "byte-order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "no last newline": str.rstrip,
    "blank lines at the end": lambda text: text + "\n\n",
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
    **{repr(c): lambda text, c=c: text.replace("sagde ", f"sagde{c}") for c in "\u2028\x85\f\r"},
}


def written(delimiter, quoting=csv.QUOTE_MINIMAL):
    stream = io.StringIO()
    rows = [("da", "SV"), *zip(DANISH, SWEDISH, strict=True)]
    csv.writer(stream, delimiter=delimiter, quoting=quoting, lineterminator="\n").writerows(rows)
    return stream.getvalue()


TABLES = {
    "commas": written(","),
    "semicolons": written(";"),
    "a spreadsheet's tabs": written("\t"),
    "all quoted": written("\t", csv.QUOTE_ALL),
    "pasted": "da\tsv\n" + "".join(f"{a}\t{b}\n" for a, b in zip(DANISH, SWEDISH, strict=True)),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_how_a_file_is_saved_changes_no_row(write_folder, form):
    danish = SAVED_AS[form]("\n".join(DANISH) + "\n").encode()
    text = read_line_files(write_folder({"dan.txt.gz": gzip.compress(danish), "sv": SWEDISH}), ["da", "sv"])
    assert (text.sentences("da"), text.sentences("sv")) == (DANISH, SWEDISH)
    for name, table in TABLES.items():
        text = read_table(write_folder({name: SAVED_AS[form](table).encode()}, "tables") / name, ["da", "sv"])
        assert (text.sentences("da"), text.sentences("sv")) == (DANISH, SWEDISH), name
        assert text.rows["id"].tolist() == list("123456")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("da.txt", ("da", "")),
        ("europarl-v7.da-en.da", ("da", "")),
        ("newstest2019-ref.zho-CN.txt.xz", ("zho-CN", "")),
        ("train.pt-BR.gz", ("pt-BR", "train")),
        ("dan_dev.txt", ("dan", "valid")),
        ("no/test.txt", ("no", "test")),
        ("devtest/dan_Latn.devtest", ("dan_Latn", "test")),
        ("dev/dev.eng_Latn", ("eng_Latn", "valid")),
        ("README.txt", None),
        ("da.txt.bak", None),
        ("metadata_dev.tsv", None),
    ],
)
def test_file_names(name, expected):
    assert parse_name(Path(name)) == expected


def test_codes_find_their_closest_and_refuse_a_guess():
    available = ["arb_Arab", "nob_Latn", "por", "pt-BR", "zho_Hans", "zho_Hant"]
    wanted = {"ar": "arb_Arab", "no": "nob_Latn", "pt": "por", "pt_BR": "pt-BR", "zh-Hant": "zho_Hant"}
    assert match_languages(list(wanted), available, "here") == wanted
    for codes, cause in [(["zh"], "zho_Hans or zho_Hant"), (["fi"], "no Finnish"), (["pt", "por"], "both")]:
        with pytest.raises(UserError, match=cause):
            match_languages(codes, available, "here")


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_an_archive_of_line_files(write_folder, tmp_path, kind):
    source = write_folder({"corpus/da.txt": DANISH, "corpus/sv.txt": SWEDISH})
    archive = Path(shutil.make_archive(str(tmp_path / "archive"), kind, source))
    assert read_line_files(archive, None).sentences("sv") == SWEDISH


def test_an_archive_cannot_write_outside_its_folder(tmp_path):
    write_members(tmp_path / "bad.tar", [(f"{'../' * 20}{tmp_path}/da.txt", b"Hej\n")])
    with pytest.raises(UserError, match="outside"):
        read_line_files(tmp_path / "bad.tar", None)
    assert not (tmp_path / "da.txt").exists()


def test_id_is_indonesian_only_where_it_holds_sentences(write_folder):
    folder = write_folder({"a": ["id,da", "Apa kabar,Hej"], "b": ["id,da,sv", "x7,Hej,Hallå"]})
    assert read_table(folder / "a", ["ind", "da"]).sentences("ind") == ["Apa kabar"]
    assert read_table(folder / "b", None).rows["id"].tolist() == ["x7"]
    with pytest.raises(UserError, match="no Indonesian"):
        read_table(folder / "b", ["id", "da"])


@pytest.mark.parametrize(
    ("files", "causes"),
    [
        ({"da.txt": DANISH, "sv.txt": SWEDISH, "fi.txt": ["a"]}, ["fi.txt has 1 lines", "da.txt has 6"]),
        ({"da.txt": b"ja\np\xe5\n", "sv.txt": ["a", "b"]}, ["da.txt, line 2", "UTF-8"]),
        ({"da.txt": DANISH, "x.da": DANISH, "sv.txt": SWEDISH}, ["da.txt and", "x.da"]),
        ({"train.da": DANISH, "train.sv": SWEDISH, "test.da": DANISH}, ["no test file for sv"]),
        ({"train.da": DANISH, "sv.txt": SWEDISH}, ["train.da belongs to a split"]),
        ({"da.txt": DANISH}, ["two languages"]),
        ({"da.txt": [], "sv.txt": []}, ["no rows"]),
        ({"notes.md": DANISH}, ["no file that is named by a language"]),
        ({"t.csv": ["da,sv", "Ja, tak,Ja tack"]}, ["t.csv, line 2", "3 cells"]),
        ({"t.csv": ["da,sv,fi", "Ja,Ja", "tack,Joo"]}, ["line 2", "2 cells"]),
        ({"t.csv": ["da,sv", '"Ja" tak,Ja']}, ["line 2", "quoting"]),
        ({"t.csv": ["Danish,Swedish", "Ja,Ja"]}, ["by a code"]),
        ({"t.csv": ["My corpus", "da,sv", "Ja,Ja"]}, ["no title above", "It reads: My corpus"]),
        ({"t.csv": ["sep=|", "da|sv", "Ja, tak|Ja", "a|b|c"]}, ["line 4", "3 cells under 2"]),
        ({"t.csv": ["da,sv,original", "Ja,Ja,Danish"]}, ["line 2", "'da'"]),
        ({"t.csv": ["da,sv,split", "Ja,Ja,later"]}, ["line 2", "'later'"]),
        ({"t.csv": ["da,sv,id", "Ja,Ja,1", "Nej,Nej,1"]}, ["line 3", "twice"]),
    ],
)
def test_check_refuses_and_names_the_cause(cli, write_folder, files, causes):
    source = write_folder(files)
    result = cli("check", source / "t.csv" if "t.csv" in files else source)
    assert (result.exit_code, result.stdout) == (1, "")
    for cause in causes:
        assert cause in result.stderr


@pytest.mark.parametrize("danish", [DANISH, ["Ja"] * 6])
def test_a_cell_that_was_quoted_for_its_cr_leaves_no_quoting_in_the_text(write_folder, danish):
    stream = io.StringIO()
    csv.writer(stream, delimiter="\t").writerows(
        [("da", "sv"), ("a\rb", "c"), *zip(danish, SWEDISH, strict=True)]
    )
    folder = write_folder({"t.tsv": stream.getvalue().encode()})
    assert read_table(folder / "t.tsv", None).sentences("da") == ["a b", *danish]


def test_a_quotation_over_two_rows_never_joins_them(write_folder):
    rows = ["da\tsv", *map("\t".join, zip(DANISH[1:], SWEDISH[1:], strict=True))]
    folder = write_folder({"spare tab": [*rows, "Ja\tJo\t"], "quoted header": ['"da"\t"sv"', *rows[1:]]})
    assert read_table(folder / "spare tab", None).sentences("da") == [*DANISH[1:], "Ja"]
    with pytest.raises(UserError, match="line 2: a quotation mark"):
        read_table(folder / "quoted header", None)


def test_a_quoted_cell_may_hold_a_line_break(write_folder):
    folder = write_folder({"t.tsv": ["da\tsv", 'Ja\t"Jo', 'tack"'], "t.csv": ["da,sv", 'Ja,"Jo,', 'tack"']})
    assert read_table(folder / "t.tsv", None).sentences("sv") == ["Jo tack"]
    assert "Rows of several lines: 1, the first at line 2" in read_table(folder / "t.csv", None).notes


def test_adding_indonesian_renames_no_row(write_folder):
    path = write_folder({"t": ["id,da,sv", "Apa kabar,Hej,Hallå", "Terima kasih,Tak,Tack"]}) / "t"
    for languages in (["da", "sv"], ["da", "id", "sv"], None):
        assert read_table(path, languages).rows["id"].tolist() == ["1", "2"]


def test_a_missing_document_is_no_document(write_folder):
    path = write_folder({"t": ["da,sv,document", "Ja,Jo,NA", "Tak,Tack,d1"]}) / "t"
    assert read_table(path, None).rows["document"].tolist() == ["", "d1"]


def test_a_split_under_other_codes_is_not_passed_over(write_folder):
    names = ["train.da", "train.sv", "devtest/dan_Latn.devtest", "devtest/swe_Latn.devtest"]
    with pytest.raises(UserError, match=r"dan_Latn\.devtest"):
        read_line_files(write_folder(dict.fromkeys(names, DANISH)), ["da", "sv"])


def test_a_linked_folder_is_read(write_folder):
    source = write_folder({"train/da": DANISH, "train/sv": SWEDISH})
    (source / "test").symlink_to(write_folder({"da": ["Ja"], "sv": ["Jo"]}, "elsewhere"))
    (source / "train/loop").symlink_to(source)
    assert read_line_files(source, None).rows["split"].tolist() == ["train"] * 6 + ["test"]
