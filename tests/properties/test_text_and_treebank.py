import gzip
import math

import pandas as pd
import pytest

from mtdifficulty.files import read_lines
from mtdifficulty.languages import matching
from mtdifficulty.predictors.properties import lexical_richness
from mtdifficulty.predictors.properties.lexical_richness import words
from mtdifficulty.predictors.properties.table import read_property_table
from toy_corpus import sentences


def test_ratios_equal_those_of_lexicalrichness():
    from lexicalrichness import LexicalRichness

    lines = [*sentences("da", 40), "It's a well-known fact: 3 of 45 (or so) KNOW it.", "Ça va, Åsa?"]
    peer, ours = LexicalRichness(" ".join(lines)), words(lines)
    assert ours == peer.wordlist
    assert lexical_richness.ttr(ours) == pytest.approx(peer.ttr)
    assert lexical_richness.rttr(ours) == pytest.approx(peer.rttr)
    for window in 2, 50, len(ours):
        assert lexical_richness.mattr(ours, window) == pytest.approx(peer.mattr(window))
    assert math.isnan(lexical_richness.mattr(ours, len(ours) + 1))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("我们今天去学校。", "我们 今天 去 学校"),
        ("私は学校へ", "私 は 学校 へ"),
        ("ภาษาไทยเป็นภาษา", "ภาษา ไทย เป็น ภาษา"),
        ("यह हिन्दी है।", "यह हिन्दी है"),
        ("می\u200cخواهم، بروم", "می\u200cخواهم بروم"),
        ("«학교에 간다»", "학교에 간다"),
    ],
)
def test_words_in_any_script(text, expected):
    assert words([text]) == expected.split()


def clause(number, order):
    """A verb, a subject, an object, and an oblique with an adposition, in the order given."""
    place = {role: order.index(role) + 1 for role in order}
    rows = {
        "V": (f"v{number % 2}", "v", "VERB", f"Tense=T{number % 2}|Mood=Ind", 0, "root"),
        "S": ("s", "s", "NOUN", "_", place["V"], "nsubj"),
        "O": ("o", "o", "NOUN", "_", place["V"], "obj"),
        "X": ("x", "x", "NOUN", "_", place["V"], "obl:tmod"),
        "P": ("p", "p", "ADP", "_", place["X"], "case"),
        ".": (".", ".", "PUNCT", "_", place["V"], "punct"),
    }
    return "".join("{}\t{}\t{}\t{}\t_\t{}\t{}\t{}\t_\t_\n".format(place[r], *rows[r]) for r in order) + "\n"


def write_treebank(path, clauses, *orders):
    path.write_text("".join(clause(n, orders[n % len(orders)]) for n in range(clauses)))
    return path


def test_no_copy_of_a_treebanks_file_counts_twice(cli, tmp_path):
    first = write_treebank(tmp_path / "a.conllu", 12, "SVOPX.")
    write_treebank(tmp_path / "b.CONLLU", 12, "OVSPX.")
    write_treebank(tmp_path / "a.conllu.bak", 11, "SVOPX.")
    assert "negative_so,-0.5," in cli("treebank", tmp_path).stdout
    (tmp_path / "a.conllu.gz").write_bytes(gzip.compress(first.read_bytes()))
    assert "a.conllu.gz hold the same sentences" in cli("treebank", tmp_path).stderr


def test_word_order_by_arithmetic(measure_treebank, tmp_path):
    final = measure_treebank(write_treebank(tmp_path / "a.conllu", 20, "SXPOV."))["value"]
    assert list(final[["head_finality", "h_dep", "h_codep", "negative_so"]]) == [1, 0, 0, -1]
    mixed = measure_treebank(write_treebank(tmp_path / "b.conllu", 20, "SVOPX.", "OVSPX."))
    # Of four kinds of dependency, two take each side equally often. One in four has its head last.
    assert list(mixed["value"][["head_finality", "h_dep", "h_codep", "negative_so"]]) == [
        0.25,
        0.5,
        0.5,
        -0.5,
    ]
    assert math.isnan(mixed["value"]["wh"])
    assert mixed["note"]["wh"] == "the treebank has 100 words, and this needs 10,000"


def test_morphology_by_arithmetic(measure_treebank, tmp_path):
    write_treebank(tmp_path / "train.conllu", 1200, "SVOPX.")
    write_treebank(tmp_path / "test.conllu", 800, "SVOPX.")
    (tmp_path / "README.md").write_text("not a treebank")
    found = measure_treebank(tmp_path)["value"]
    parts_of_speech = 0.6 * math.log2(1 / 0.6) + 0.4 * math.log2(5)
    expected = {
        "treebank_ttr": 6 / 10000,
        "msp": 6 / 5,
        "lh": math.log2(5),
        "wh": math.log2(5) + 0.2,
        "is": 2,
    }
    assert found[[*expected, "mfh"]].to_dict() == pytest.approx(
        expected | {"mfh": (1.5 + parts_of_speech) / 2}
    )


def test_a_head_outside_its_sentence_is_refused(cli, tmp_path):
    (tmp_path / "a.conllu").write_text("1\ta\ta\tNOUN\t_\t_\t2\tnsubj\t_\t_\n")
    assert "line 1: a head in this sentence lies beyond" in cli("treebank", tmp_path / "a.conllu").stderr


def test_treebanks_agree_with_the_released_values(measure_treebank, test_data):
    """The figures of docs/properties.md."""
    codes = {"en": "eng", "fi": "fin", "fr": "fra", "it": "ita", "pt": "por", "sv": "swe"}
    found = {
        f"{long}_Latn": measure_treebank(test_data / f"ud/{short}_pud-ud-test.conllu.xz")
        for short, long in codes.items()
    }
    ours = pd.DataFrame({code: table["value"] for code, table in found.items()}).T
    released = read_property_table(test_data / "hirak/lang_data.csv")[ours.columns]
    assert (ours.corrwith(released.loc[ours.index]) > 0.8).all()
    assert ((ours - released).abs().mean() < 0.5 * released.std()).all()
    assert found["por_Latn"]["note"]["msp"] == "the treebank lacks lemmas"


def test_mattr_of_another_text_agrees_with_the_released_values(test_data):
    released = read_property_table(test_data / "hirak/lang_data.csv")["mattr"]
    pairs = []
    for path in (test_data / "ntrex").glob("*.txt.xz"):
        (row,) = matching(path.name.removesuffix(".txt.xz"), list(released.index))
        pairs.append((lexical_richness.mattr(words(read_lines(path)[:997]), 500), released[row]))
    assert pd.DataFrame(pairs).corr().iloc[0, 1] > 0.9
