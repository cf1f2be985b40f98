import math

import pytest

from mtdifficulty import UserError
from mtdifficulty.pair_tables import read_pair_table

HEADER = "source,target,metric,value\n"


def read(tmp_path, text, spellings=("da", "no")):
    (tmp_path / "t.csv").write_bytes(text.encode() if isinstance(text, str) else text)
    return read_pair_table(tmp_path / "t.csv", "metric", spellings)[
        ["source", "target", "metric", "value"]
    ].values.tolist()


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "da,no,chrf,69.9\nno,da,chrf,-1.5\n",
        "\ufeffSource;Target;Metric;Value\r\n\r\nda;no;chrf;69,9\r\n;;;\r\nno;da;chrf;−1,5",
        "\nvalue\ttarget\tsource\tmetric\t\n69,9\tno\tda\tchrF\t\n-1,5\tda\tno\tchrF\t\n",
        HEADER + '"dan_Latn", "nor", chrf , 69.9\rnor,dan_Latn,chrf,-15e-1\rda,da,chrf,100\r',
    ],
)
def test_tables_as_spreadsheets_save_them_read_the_same(tmp_path, text):
    assert read(tmp_path, text) == [["da", "no", "chrf", 69.9], ["no", "da", "chrf", -1.5]]


def test_never_and_missing_stay_apart(tmp_path):
    values = [
        row[3] for row in read(tmp_path, HEADER + "da,no,epochs_to_bleu,never\nno,da,epochs_to_bleu,\n")
    ]
    assert values[0] == math.inf and math.isnan(values[1])


def test_varieties_stay_apart(tmp_path):
    assert read(tmp_path, HEADER + "pt-BR,pt-PT,chrf,1\n", ["pt"]) == [["pt-BR", "pt-PT", "chrf", 1]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEADER + "da,no,chrf,1\ndan,no,chrf,2\n", "twice, on lines 2 and 3"),
        (HEADER + "da,no,chrf,1\ndan_Latn,no,chrf,2\n", "twice, on lines 2 and 3"),
        (HEADER + "da,no,chrf,69,9\n", "line 2: 5 cells under 4 columns"),
        (HEADER + 'da,no,chrf,"1,234"\n', "line 2: the value '1,234' is not a plain number"),
        (HEADER.replace(",", ";") + "da;no;chrf;1.234\nno;da;chrf;1,5\n", "line 3: the value '1,5'"),
        (HEADER.replace(",", "\t") + "da\tno\tx\t987\nno\tda\tx\t1,234\n", "line 3: .* thousands separator"),
        (HEADER + "da,no,chrf,inf\n", "only epochs_to_bleu"),
        (HEADER + "\nda,dk,chrf,1\n", "line 3: Unknown language 'dk'"),
        (HEADER + 'da,no,"chrf,1\n', "line 2: broken quoting"),
        ("My scores\n" + HEADER, "must name the columns"),
        (HEADER, "no rows"),
        ((HEADER + "da,no,é,1\n").encode("latin-1"), "line 2: not valid UTF-8"),
        (HEADER.encode("utf-16-le"), "UTF-16"),
    ],
)
def test_a_doubtful_table_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(UserError, match=cause):
        read(tmp_path, text)


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ("kor_Hang,cmn_Hans", ["ko", "zh"]),
        ("et,no", ["ekk_Latn", "nob_Latn"]),
        ("por_Latn,zho_Hant", ["pt-BR", "zh-TW"]),
    ],
)
def test_the_codes_of_flores_are_the_studys_languages(tmp_path, theirs, ours):
    assert read(tmp_path, f"{HEADER}{theirs},chrf,1\n", ours) == [[*ours, "chrf", 1]]


def test_another_script_or_member_is_another_language(tmp_path):
    assert read(tmp_path, HEADER + "cmn_Hant,nn,chrf,1\n", ["zh", "no"]) == [["cmn_Hant", "nn", "chrf", 1]]


@pytest.mark.parametrize("slip", ["Mine,chrf", "mine.,chrf", "mine,chrf.", "mine,ｃｈｒｆ"])
def test_a_slip_in_a_name_makes_no_second_system_or_metric(tmp_path, slip):
    rows = "source,target,system,metric,value\nda,no,mine,chrf,1\nda,no,mine,chrf++,2\n"
    assert len(read(tmp_path, rows)) == 2
    with pytest.raises(UserError, match=r"on line 2 and '.*' on line 4"):
        read(tmp_path, f"{rows}no,da,{slip},3\n")
