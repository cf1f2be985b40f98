import pandas as pd
import pytest

from mtdifficulty.files import write_lines

NAMES = ["no_verb", "no_finite_verb", "long", "short", "nominal_compound", "multiple_coordination"]
RAINS = "It/PRON rains/VERB/VerbForm=Fin today/NOUN ./PUNCT"


@pytest.fixture
def counts(cli, tmp_path):
    def run(text):
        (tmp_path / "in.conllu").write_bytes(text.encode())
        result = cli("indicators", tmp_path / "in.conllu")
        return dict(line.split(",") for line in result.stdout.splitlines()[1:]), result.stderr

    return run


def test_gold_counts(cli, test_data):
    result = cli("indicators", test_data / "ud/en_ewt-ud-test.conllu.xz")
    expected = zip(["indicator", *NAMES], ["sentences", 662, 721, 170, 393, 391, 253], strict=True)
    assert result.stdout.splitlines() == [f"{name},{count}" for name, count in expected]


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        (RAINS, []),
        ("No/DET one/PRON !/PUNCT", ["no_verb", "no_finite_verb", "short"]),
        ("Items/NOUN listed/VERB/VerbForm=Part here/ADV", ["no_finite_verb"]),
        ("Hoje/ADV chove/VERB/Mood=Ind muito/ADV", []),
        (RAINS + " very/ADV" * 22, []),
        (RAINS + " very/ADV" * 23, ["long"]),
        (RAINS + " motor/NOUN/_/compound:nn", ["nominal_compound"]),
        (RAINS + " New/PROPN/_/compound and/CCONJ", []),
        (RAINS + " and/CCONJ if/SCONJ", ["multiple_coordination"]),
    ],
)
def test_definitions(counts, conllu, sentence, expected):
    assert counts(conllu(sentence))[0] == {name: str(int(name in expected)) for name in NAMES}


def test_absent_annotation_is_empty_not_a_count(counts, conllu):
    found, message = counts(conllu("他/PRON/_/_ 来/VERB/_/_"))
    assert (found["no_finite_verb"], found["nominal_compound"], found["short"]) == ("", "", "1")
    assert "VerbForm" in message
    assert "relations" in message


UNMARKED = "It/PRON rains/VERB/Tense=Pres today/NOUN"
INFINITIVE = "To/PART go/VERB/VerbForm=Inf home/ADV"


@pytest.mark.parametrize(
    ("sentences", "empty", "reason"),
    [
        ([UNMARKED, *[INFINITIVE] * 19], ["no_finite_verb"], "no verb is marked finite"),
        ([*[UNMARKED] * 19, "Go/VERB/Mood=Imp"], ["no_finite_verb"], "in 19 of the sentences"),
        ([UNMARKED, *[RAINS] * 19], [], ""),
        (["It/PRON/_/dep rains/VERB/Mood=Ind/ROOT"], ["nominal_compound"], "no dependency relations"),
        ([RAINS, "Rain/NOUN/_/_ water/NOUN/_/_"], ["nominal_compound"], "relations in 1 of"),
        (["Rain/NOUN/_/nn water/NOUN/_/root"], ["nominal_compound"], "such as 'nn' are not UD's"),
        (["Rain/NOUN/_/compound water/NOUN/_/pobj", "Yes/INTJ/_/root"], [], ""),
        (["It/X rains/X ./PUNCT"], NAMES, "most words have the part of speech X"),
    ],
)
def test_what_the_annotation_cannot_tell_is_empty(counts, conllu, sentences, empty, reason):
    found, message = counts(conllu(*sentences))
    assert [name for name, count in found.items() if not count] == empty
    assert reason in message
    assert message.count("\n") == len(empty[:1])


def test_a_file_saved_on_windows(counts, conllu):
    text = "# text = It\u2028rains\n" + conllu(RAINS, "No/INTJ")
    assert counts("\ufeff" + text.replace("\n", "\r\n").rstrip()) == counts(text)
    assert counts(text)[0]["short"] == "1"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\t", " ", "line 1: not CoNLL-U"),
        ("\n", "\r", "its lines end in CR alone"),
        ("VERB", "VBZ", "line 2: 'VBZ' is not a part of speech"),
        ("\n\n", "\n", "line 5: word 1 follows word 4"),
    ],
)
def test_faulty_files(counts, conllu, old, new, message):
    found, error = counts(conllu(RAINS, RAINS).replace(old, new))
    assert not found
    assert message in error


@pytest.fixture
def sentence_indicators(cli, tmp_path):
    def run(text, lines):
        (tmp_path / "fr.conllu").write_text(text, encoding="utf-8")
        write_lines(tmp_path / "test.fr", lines)
        return cli(
            *[
                "step",
                "sentence-indicators",
                "--tagger",
                "fr",
                "conllu",
                "yours",
                "--tagger",
                "fi",
                "none",
                "why",
            ],
            *["--tagged", "fr", tmp_path / "fr.conllu", tmp_path / "test.fr"],
            *["--tagger-table", tmp_path / "taggers.csv", "--output", tmp_path / "out.csv"],
        )

    return run


def test_rows_follow_the_test_lines(sentence_indicators, conllu, tmp_path):
    contraction = "1-2\tDu" + "\t_" * 8 + "\n" + conllu("De/ADP le/DET cafe\u0301/NOUN")
    text = contraction + conllu("Oui/INTJ ./PUNCT", "Il/PRON pleut/VERB/VerbForm=Fin", "Non/INTJ")
    assert sentence_indicators(text, ["Du café", "", "Oui. Il pleut", "Non"]).exit_code == 0
    table = pd.read_csv(tmp_path / "out.csv")
    assert list(table) == ["language", "row", *NAMES]
    assert table[["row", "no_verb", "short"]].to_numpy().tolist() == [[0, 1, 0], [2, 0, 0], [3, 1, 1]]
    assert (tmp_path / "taggers.csv").read_text() == "language,tagger,note\nfr,conllu,yours\nfi,,why\n"


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["Non", "Oui"], "line 1: 'Oui' is not line 1 of the test sentences"),
        (["Oui", "Non", "Si"], "ends before line 3"),
        (["Oui"], "line 3: a sentence after the last"),
    ],
)
def test_tags_of_other_sentences_are_refused(sentence_indicators, conllu, lines, message):
    assert message in sentence_indicators(conllu("Oui/INTJ", "Non/INTJ"), lines).stderr
