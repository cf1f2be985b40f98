import random

import pytest

from mtdifficulty import UserError
from mtdifficulty.config.systems import Subwords
from mtdifficulty.models.subword_steps import write_subword_table
from mtdifficulty.models.subwords import EOS, UNK, Vocabulary, train_subwords
from mtdifficulty.warnings import recorded
from toy_corpus import sentences


def learn(tmp_path, text, size):
    path = tmp_path / "subwords.model"
    path.write_bytes(train_subwords(text, Subwords(vocabulary=size, character_coverage=1)))
    return Vocabulary(path)


def test_a_vocabulary_too_large_is_reduced_and_recorded(tmp_path, cli):
    size = len(learn(tmp_path, sentences("da", 50), 8000))
    options = ["--model", "da", tmp_path / "subwords.model", "--requested", 8000]
    cli("step", "subword-table", *options, "--output", tmp_path / "t.csv")
    assert size < 200
    assert (tmp_path / "t.csv").read_text() == f"language,requested,size\nda,8000,{size}\n"


def test_a_vocabulary_too_small_grows_to_hold_the_alphabet(tmp_path):
    text = ["".join(chr(0x4E00 + start + offset) for offset in range(10)) for start in range(0, 200, 10)]
    vocabulary = learn(tmp_path, text, 50)
    assert len(vocabulary) == 200 + 1 + 4  # the characters, the word start and the special symbols
    assert all(UNK not in ids for ids in vocabulary.encode(text))


def test_text_comes_back_as_written(tmp_path):
    text = ["Vraiment… ½ ？", "ﬁn ² ™", "<b> a"]
    vocabulary = learn(tmp_path, text, 100)
    encoded = vocabulary.encode(text)
    assert [ids.count(EOS) for ids in encoded] == [1, 1, 1]
    assert vocabulary.decode(encoded) == text


def test_no_text_is_an_error(tmp_path):
    with pytest.raises(UserError, match="no training text"):
        learn(tmp_path, ["", " "], 100)


def test_a_model_that_is_cut_short_is_refused_wherever_the_cut_is(tmp_path):
    learn(tmp_path, sentences("da", 50), 60)
    path = tmp_path / "subwords.model"
    stored = path.read_bytes()
    for end in range(len(stored)):
        path.write_bytes(stored[:end])
        with pytest.raises(UserError, match="cut short"):
            Vocabulary(path)


@pytest.mark.parametrize(("size", "warned"), [(50, True), (215, True), (300, False)])
def test_a_vocabulary_of_characters_is_warned_about(tmp_path, size, warned):
    generator = random.Random(0)
    words = [chr(0x4E00 + first) + chr(0x4E00 + first + 1) for first in range(0, 200, 2)]
    learn(tmp_path, [" ".join(generator.sample(words, 8)) for _ in range(300)], size)
    with recorded() as found:
        write_subword_table({"zh": tmp_path / "subwords.model"}, size, tmp_path / "t")
    assert [(one.kind, one.language) for one in found] == ([("character_vocabulary", "zh")] if warned else [])
    assert all("above 201" in one.message for one in found)
