import pandas as pd
import pytest

from mtdifficulty import UserError
from mtdifficulty.config import load_study
from mtdifficulty.config.properties import RELEASED_SHA256, Properties
from mtdifficulty.files.checksums import checksum
from mtdifficulty.languages import matching
from mtdifficulty.predictors.properties.steps import PropertyJob, gather_properties, measure_fertility
from mtdifficulty.predictors.properties.table import read_property_table
from mtdifficulty.predictors.typology.genealogy import genealogy_table
from mtdifficulty.warnings import recorded

TABLE = "lang,mattr_flores,head_finality,SO_prop\ndan_Latn,0.55,0.36,-0.9\nfin_Latn,0.69,,0.8\n"


@pytest.fixture
def gather(tmp_path):
    """From English, with a text whose MATTR is 0.75 and a treebank whose head-finality is 0.5."""

    def run(targets, covers=None, **settings):
        files = {"table": TABLE, "text": "a a b\n", "treebank": "property,value,note\nhead_finality,0.5,\n"}
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        texts, treebanks = (dict.fromkeys(targets, tmp_path / name) for name in ("text", "treebank"))
        settings = Properties(source="table", window=2, **settings)
        table = gather_properties(
            PropertyJob(
                sources=["en"],
                targets=targets,
                settings=settings,
                table=tmp_path / "table",
                texts=texts,
                treebanks=treebanks,
                fertility=[],
                covers=covers or {},
            )
        )
        return {(row.property, row.target): row for row in table.itertuples()}

    return run


def test_the_table_leads_and_a_treebank_fills_its_gaps(gather):
    found = gather(["da", "fi"])
    assert [(row.value, row.origin) for row in (found["head_finality", c] for c in ("da", "fi"))] == [
        (0.36, "table"),
        (0.5, "treebank"),
    ]
    assert (found["mattr", "da"].value, found["mattr", "da"].computed) == (0.55, 0.75)
    assert [found["negative_so", code].value for code in ("da", "fi")] == [-0.9, -0.8]
    assert found["ws", "da"].note == "the table lacks it; there is no treebank"
    assert gather(["da", "fi"], prefer="computed")["head_finality", "da"].value == 0.5


def test_ratios_of_two_texts_are_never_mixed(gather):
    found = gather(["da", "fi", "ru"])
    assert {(found["mattr", c].value, found["mattr", c].origin) for c in ("da", "fi", "ru")} == {
        (0.75, "corpus")
    }


def test_script_and_model_coverage(gather):
    found = gather(["da", "ru", "sr-Latn", "cmn_Hans"], covers={"tower": ["dan_Latn", "zh", "sr"]})
    assert [found["same_script", code].value for code in ("da", "ru", "sr-Latn")] == [1, 0, 1]
    assert [found["covered", code].value for code in ("da", "ru", "sr-Latn", "cmn_Hans")] == [1, 0, 0, 1]


def test_a_local_table_is_checked_against_its_checksum(gather):
    with pytest.raises(UserError, match="checksum"):
        gather(["da"], sha256="0" * 64)


@pytest.mark.parametrize(
    ("code", "rows"),
    [
        ("zh", ["cmn_Hans"]),
        ("zh-TW", ["cmn_Hant"]),
        ("ko", ["kor_Hang"]),
        ("pt-BR", ["por_Latn"]),
        ("sr-Latn", []),
        ("apc_Arab_sout3123", ["apc_Arab_sout3123"]),
        ("apc", ["apc_Arab_nort3139", "apc_Arab_sout3123"]),
    ],
)
def test_a_language_finds_its_row(code, rows):
    listed = ["cmn_Hans", "cmn_Hant", "por_Latn", "srp_Cyrl", "apc_Arab_nort3139", "apc_Arab_sout3123"]
    assert matching(code, [*listed, "kor_Hang"]) == rows


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("lang,mattr\nda,1\ndan_Latn,2\n", "dan_Latn is given twice, on lines 2 and 3"),
        ("lang,mattr\nDanish,1\n", "line 2: Unknown language 'Danish'"),
        ("code,mattr\nda,1\n", "no column 'lang'"),
        ("lang,speakers\nda,1\n", "holds no property"),
        ("lang,mattr\nda,inf\n", "line 2: a property cannot be infinite"),
    ],
)
def test_a_faulty_table_gets_a_message(tmp_path, text, message):
    (tmp_path / "table.csv").write_text(text)
    with pytest.raises(UserError, match=message):
        read_property_table(tmp_path / "table.csv")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"terms": ["matr"]}, "unknown term 'matr'. The nearest is 'mattr'"),
        ({"terms": ["log_source"]}, "cannot be a term"),
        ({"gain_beams": [5, 1]}, "a narrow beam and then a wider one"),
        ({"gain_beams": [1, 5]}, "'1' is not among decoding.beams"),
        ({"beams": {"nllb": 5}}, "'nllb' is not among systems"),
        ({"treebanks": {"ja": "x"}}, "'ja' is not among targets"),
    ],
)
def test_settings_that_cannot_work_are_refused(settings, message):
    with pytest.raises(UserError, match=message):
        load_study({"properties": settings})


def test_a_small_family_is_one_genus():
    assert set(genealogy_table(["tr", "kk", "ug"])["genus"]) == {"Turkic"}


def test_genera_come_from_uriel():
    table = genealogy_table(["hrv_Latn", "ru", "san_Deva", "fa", "eu", "nqo"]).set_index("language")
    assert list(table["genus"][:5]) == ["Balto-Slavic", "Balto-Slavic", "Indo-Aryan", "Iranian", "Basque"]
    assert set(table["family"][:4]) == {"Indo-European"}
    assert "a genus of its own" in table["note"]["nqo"]


def test_fertility_of_a_pretrained_tokenizer(tmp_path):
    from tokenizers import Tokenizer, models, pre_tokenizers

    tokenizer = Tokenizer(models.WordPiece({"?": 0, "a": 1, "##b": 2}, unk_token="?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    (tmp_path / "tokenizer_config.json").write_text('{"tokenizer_class": "PreTrainedTokenizerFast"}')
    (tmp_path / "text").write_text("a ab\nabb\n")
    measure_fertility("hub", [("da", tmp_path, tmp_path / "text")], tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv")["value"].item() == (1 + 2 + 3) / 3


def test_the_released_table_gives_the_papers_sample(test_data):
    path = test_data / "hirak/lang_data.csv"
    assert checksum(path) == RELEASED_SHA256
    paper = pd.read_csv(test_data / "hirak/paper_languages.csv")
    table = gather_properties(
        PropertyJob(
            sources=["eng_Latn"],
            targets=list(paper["lang"]),
            settings=Properties(source="released"),
            table=path,
            texts={},
            treebanks={},
            fertility=[],
            covers={},
        )
    )
    values = table.pivot(index="target", columns="property", values="value")
    complete = values.dropna(subset=["glotcc_size", "mattr", "head_finality", "genetic_distance"])
    assert set(complete.index) == set(paper.query("in_regression == 1")["lang"]) - {"eng_Latn"}
    theirs = pd.read_csv(test_data / "hirak/distances/distances-eng_Latn.csv", index_col="lang")
    assert complete["genetic_distance"].corr(theirs["d_gen"]) > 0.95


def test_fertility_of_opus_mt_is_in_its_targets_subwords(tmp_path):
    from sentencepiece import SentencePieceTrainer
    from transformers import MarianTokenizer

    for name, line in ("source", "a b"), ("target", "ab"):
        with (tmp_path / name).open("wb") as stream:
            options = {"model_type": "bpe", "vocab_size": 8, "hard_vocab_limit": False, "minloglevel": 2}
            SentencePieceTrainer.train(sentence_iterator=iter([line] * 50), model_writer=stream, **options)
    (tmp_path / "vocab.json").write_text('{"</s>": 0, "<unk>": 1, "<pad>": 2, "a": 3}')
    tokenizer = MarianTokenizer(*(str(tmp_path / name) for name in ("source", "target", "vocab.json")))
    tokenizer.save_pretrained(tmp_path / "model")
    (tmp_path / "text").write_text("ab ab\n")
    assert len(tokenizer.tokenize("ab ab")) == 4
    measure_fertility("opus", [("da", tmp_path / "model", tmp_path / "text")], tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv")["value"].item() == 1


def test_wals_features_and_words_are_categories(tmp_path):
    text = "lang,81A,WALS 26A,order,speakers\nda,2.0,1 Little,SVO,6\nja,1,,sov,?\ntr,NA,2 Suffixing,SOV,80\n"
    (tmp_path / "table.csv").write_text(text)
    table = read_property_table(tmp_path / "table.csv", ["81a", "wals 26a", "order", "speakers"])
    assert table.astype(object).fillna("").to_dict("list") == {
        "81a": ["81A-2", "81A-1", ""],
        "wals 26a": ["1 Little", "", "2 Suffixing"],
        "order": ["SVO", "sov", "sov"],
        "speakers": [6, "", 80],
    }
    assert Properties(source="released", terms=["81A"]).own_terms == ["81a"]


@pytest.mark.parametrize(
    ("column", "cells", "message"),
    [
        ("81a", ("1", "1.5"), "line 3: a category of 81A"),
        ("own", ("1", "many"), "line 3: the own 'many' is not a plain number"),
        ("own", ("5 %", "6 %"), "line 2: the own '5 %' is not a plain number"),
    ],
)
def test_faulty_numbers_do_not_become_categories(tmp_path, column, cells, message):
    (tmp_path / "table.csv").write_text(f"lang,{column}\nda,{cells[0]}\nja,{cells[1]}\n")
    with pytest.raises(UserError, match=message):
        read_property_table(tmp_path / "table.csv", [column])


def test_unused_and_mixed_values_of_a_term_give_warnings(gather):
    with recorded() as warnings:
        gather(["da"])
        gather(["da", "fi", "ru"], terms=["same_script"])
        assert not warnings
        gather(["da", "fi", "ru"])
    assert [warning.kind for warning in warnings] == ["property_values_unused", "property_origins_mixed"]
    assert "lacks mattr for ru" in warnings[0].message


def test_a_header_may_be_written_as_words(tmp_path):
    (tmp_path / "table.csv").write_text("Language,Wiki Size,Head-finality,-IA\nda,7,0.5,0.25\n")
    found = read_property_table(tmp_path / "table.csv").loc["da"].to_dict()
    assert found == {"wiki_size": 7, "head_finality": 0.5, "negative_ia": -0.25}
