"""The joint vocabulary, and pre-tokenisation."""

import sys

import pytest
import transformers

from mtdifficulty import UserError
from mtdifficulty.files import read_lines, read_result
from mtdifficulty.models.bart.pretokenizers import BOUNDARY, mark_boundaries, pretokenizer, read_unmarked
from mtdifficulty.models.bart.steps import PreparedDirection
from mtdifficulty.models.bart.vocabulary import JointVocabulary, read_tokenizer
from mtdifficulty.models.subwords import EOS, SPECIALS

LAYOUTS = pytest.mark.parametrize("layout", ["bart", "mbart"])


@LAYOUTS
def test_matching_subwords_share_a_number_and_others_are_added(barts, layout):
    folder, model = barts[layout]
    size, theirs = model.config.vocab_size, transformers.AutoTokenizer.from_pretrained(folder)
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "▁12", "▁café", "설치", BOUNDARY, "café"]
    joint = JointVocabulary.join(*read_tokenizer(folder), size, pieces, "en", False)
    twelve, cafe = theirs.encode(" 12 café", add_special_tokens=False)
    assert joint.pieces == [0, 1, 2, 3, twelve, cafe, size, None, size + 1]
    assert (joint.shared, joint.new) == (2, 2)


@LAYOUTS
def test_both_languages_come_back_as_they_were_written(barts, prepare, tmp_path, layout):
    prepare(barts[layout][0], more=[("Blåbær 설치 … 12？", "Version 12, café au lait.")])
    pair = PreparedDirection(tmp_path / "prepared", "da", "en")
    for language in ("da", "en"):
        encoded = pair.encoded("test", language)
        assert pair.codec(language).decode([ids[:-1] for ids in encoded]) == read_lines(
            tmp_path / f"test.{language}"
        )
    assert read_result(tmp_path / "prepared/summary.csv")[["intact", "other_intact"]].min().tolist() == [1, 1]


def test_the_spelling_of_a_special_subword_is_text(barts, prepare, tmp_path):
    prepare(barts["bart"][0])
    codec = PreparedDirection(tmp_path / "prepared", "da", "en").codec("en")
    (ids,) = codec.encode(["a </s> <pad> b"])
    assert min(ids[:-1]) >= SPECIALS and ids[-1] == EOS and codec.decode([ids]) == ["a </s> <pad> b"]


def test_what_the_vocabulary_cannot_write_is_counted(barts, prepare, tmp_path):
    prepare(barts["mbart"][0], more=[("x", "Ω")])
    assert read_result(tmp_path / "prepared/summary.csv")["intact"][0] == pytest.approx(20 / 21)


def test_a_sample_of_the_training_rows_stays_parallel(barts, prepare, tmp_path):
    prepare(barts["bart"][0], train_rows=50)
    whole, sample = (
        list(zip(*(read_lines(folder / f"train.{code}") for code in ("da", "en")), strict=True))
        for folder in (tmp_path, tmp_path / "prepared")
    )
    assert len(sample) == 50 and set(sample) < set(whole) and sample != whole[:50]


@pytest.mark.parametrize(
    ("name", "language", "expected"),
    [
        ("moses", "fr", "L'|homme & M. Dupont (|3,5 %|)|."),
        ("moses", "en", "It|'s <|b|>|."),
        ("mecab-ko", "ko", "연료 탱크|의 설명|을 읽|었|다|."),
    ],
)
def test_the_real_segmenters(name, language, expected):
    assert pretokenizer(name, language)(expected.replace("|", "")) == expected.replace("|", BOUNDARY)


def test_jumanpp_through_a_stand_in_that_splits_off_each_character(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UserError, match="needs the program Juman"):
        pretokenizer("jumanpp", "ja")
    (tmp_path / "jumanpp").write_text(
        f"#!{sys.executable} -Xutf8\nimport sys\nfor line in sys.stdin:\n"
        "    if not line.startswith('#'):\n"
        "        words = [f'{c} {c} {c} 名詞 6 普通名詞 1 * 0 * 0 NIL' for c in line.strip()]\n"
        "        print(*words, 'EOS', sep='\\n', flush=True)\n"
    )
    (tmp_path / "jumanpp").chmod(0o755)
    segment = pretokenizer("jumanpp", "ja")
    assert [segment(text).replace(BOUNDARY, "|") for text in ("図を", "#図を")] == ["図|を", "#図|を"]


def test_a_respelt_word_loses_no_text():
    assert mark_boundaries('a"b c.', ["a", "”", "b", "c", "."]).replace(BOUNDARY, "|") == 'a|"b c|.'


def test_no_subword_crosses_a_word_boundary(barts, prepare, tmp_path):
    subwords = []
    for pretokenizers in ({}, {"da": "moses"}):
        prepare(barts["bart"][0], more=[("?!", "x")] * 40, pretokenizers=pretokenizers)
        pair = PreparedDirection(tmp_path / "prepared", "da", "en")
        ids = pair.encoded("test", "da")[-1][:-1]
        subwords.append(list(filter(None, pair.codec("da").decode([[number] for number in ids]))))
        assert read_unmarked(tmp_path / "prepared/test.da") == read_lines(tmp_path / "test.da")
    assert subwords == [["?!"], ["?", "!"]]


def test_a_bart_that_reads_segmented_text_writes_it_without_the_spaces(barts, prepare, tmp_path):
    folder = barts["mbart"][0]
    prepare(folder)
    joint = JointVocabulary.read(tmp_path / "prepared")
    codec = JointVocabulary("ja", True, joint.subwords, joint.rows, []).codec(tmp_path / "prepared", "ja")
    (ids,) = codec.encode(["Version 12|京都|大学|。".replace("|", BOUNDARY)])
    theirs = transformers.AutoTokenizer.from_pretrained(folder)
    assert ids[:-1] == theirs.encode("Version 12 京都 大学 。", add_special_tokens=False)
    assert codec.decode([ids]) == ["Version 12京都大学。"]
