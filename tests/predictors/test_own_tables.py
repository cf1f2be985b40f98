import math

import pandas as pd
import pytest

from mtdifficulty import UserError
from mtdifficulty.predictors.own_tables import combine, read_own_tables
from mtdifficulty.predictors.similarity import Similarity, as_table
from mtdifficulty.warnings import recorded

DIRECTIONS = [("da", "sv"), ("sv", "da"), ("da", "fi"), ("fi", "da")]


@pytest.fixture
def own(tmp_path):
    def read(*texts, header="source,target,measure,value\n"):
        paths = [tmp_path / f"own{number}.csv" for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(header + text, encoding="utf-8")
        return read_own_tables(paths, DIRECTIONS)

    return read


def test_one_order_stands_for_both(own):
    table = own("dan_Latn,swe,Cognates,0.8\nfin,dan_Latn,cognates,0.1\nja,ko,cognates,0.3\n")
    assert table["measure"].eq("cognates").all()
    assert table["value"].tolist() == [0.8, 0.8, 0.1, 0.1]
    assert table["note"].str.contains("opposite direction").tolist() == [False, True, True, False]


def test_a_directed_measure_is_not_mirrored(own):
    table = own("da,sv,x,0.8\nsv,da,x,0.6\nda,fi,x,0.1\n")
    assert table["value"].tolist() == pytest.approx([0.8, 0.6, 0.1, math.nan], nan_ok=True)
    assert table["note"].iloc[-1] == "no value in own0.csv"


def test_a_spreadsheets_form(own):
    table = own("da;sv;x;0,8\r\n;;;\r\nda;fi;x;0,1\r\n", header="\ufeffSource;Target;Measure;Value\r\n")
    assert table["value"].tolist() == [0.8, 0.8, 0.1, 0.1]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["da,sv,x,1\ndan,swe,x,1\n"], "given twice"),
        (["da,sv,x,1\n", "dan,swe,x,1\n"], "own1.csv, line 2: x from da to sv is given twice.*own0.csv"),
        (["ja,ko,x,1\n"], "no value for any of the study's directions"),
    ],
)
def test_faults(own, texts, message):
    with pytest.raises(UserError, match=message):
        own(*texts)


def test_tables_supply_what_the_study_does_not_compute(own):
    computed = as_table(
        Similarity(*pair, name, 0.5) for name in ("genetic", "grambank") for pair in DIRECTIONS
    )
    given = own("da,sv,genetic,9\nda,sv,grambank,8\nda,sv,word_order,7\nda,sv,mine,6\n")
    table = combine(computed, given, ["genetic", "word_order", "subword_overlap"], DIRECTIONS)
    first = table.drop_duplicates("measure").set_index("measure")
    expected = {"genetic": 0.5, "word_order": 7, "subword_overlap": math.nan, "grambank": 8, "mine": 6}
    pd.testing.assert_series_equal(first["value"], pd.Series(expected), check_names=False)
    assert len(table) == 5 * len(DIRECTIONS)
    assert "not taken from your table" in first.loc["genetic", "note"]
    assert "no corpus" in first.loc["subword_overlap", "note"]


def test_values_that_are_unused_or_lacking_give_warnings(own):
    computed = as_table(Similarity(*pair, "genetic", 0.5) for pair in DIRECTIONS)
    with recorded() as warnings:
        combine(computed, own("da,sv,mine,1\nda,fi,mine,2\n"), ["genetic"], DIRECTIONS)
        assert not warnings
        combine(computed, own("da,sv,genetic,9\nda,se,mine,1\nda,fi,mine,2\n"), ["genetic"], DIRECTIONS)
    said = {warning.kind: warning.message for warning in warnings}
    assert len(warnings) == 3
    assert "were left out (1 of 3): se." in said["predictor_rows_left_out"]
    assert "computes genetic itself" in said["predictor_values_unused"]
    assert "mine lack 2 of the directions (da to sv, sv to da)" in said["predictor_values_missing"]


def test_a_pair_given_as_missing_is_not_filled_from_its_opposite(own):
    values = own("da,sv,x,1\nsv,da,x,NA\nda,fi,x,2\n")["value"]
    assert list(values.fillna(-1)) == [1, -1, 2, 2]
