"""Placeholders, scripts and encodings: what the check says, what the splits lose, and what is warned of."""

import pytest

from costep_dump import invented_text
from mtdifficulty import UserError
from mtdifficulty.corpus.given_test_set import read_given_translation
from mtdifficulty.corpus.scripts import line_script, unusual_script
from mtdifficulty.files import read_lines, read_result, write_lines

CYRILLIC = str.maketrans("abdefgiklmnoprstuvåé", "абдефгиклмнопрстувяэ")


def cyrillic(lines):
    return [line.lower().translate(CYRILLIC) for line in lines]


def garbled(lines):
    return [line.encode().decode("cp1252", "replace") for line in lines]


@pytest.fixture
def found(cli, write_folder):
    """What `check` says of these files."""

    def check(files):
        lines = cli("check", write_folder(files)).stdout.splitlines()
        return [line.removeprefix("Warning, ") for line in lines if line.startswith("Warning")]

    return check


@pytest.fixture
def warned(cli, tmp_path):
    def warnings(folder, option="--corpus"):
        assert (
            cli("step", "--warnings", tmp_path / "w.csv", "check-splits", *option.split(), folder).exit_code
            == 0
        )
        return read_result(tmp_path / "w.csv").set_index("kind")

    return warnings


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("__NULL__", "__NULL__"),
        ("Det er _ _ NULL _ _ i dag", "__NULL__"),
        ("#NAME?", "#NAME?"),
        ("#NAVN?", "#NAVN?"),
        ("#N/A", "#N/A"),
        ("Err:509", "Err:509"),
        ("\\N", "\\N"),
        ("nan", "nan"),
    ],
)
def test_a_placeholder_is_named_and_dropped_like_an_empty_row(found, split, write_folder, line, named):
    text = invented_text(["da", "sv"], 60)
    text["da"][4] = ""
    with_gap = split(write_folder(text), ["da", "sv"], valid=5, test=10)
    text["da"][4] = line
    assert found(text) == [
        f"placeholders: 1 row with a placeholder for missing text ({named}): da 1 (1 in da alone). "
        "See line 5."
    ]
    result = split(write_folder(text), ["da", "sv"], valid=5, test=10)
    assert result.files == with_gap.files
    assert result.steps.loc[["not empty", "no placeholders"], "lost"].tolist() == [0, 1]


def test_sentences_that_only_mention_a_placeholder_stay(found):
    text = invented_text(["da", "sv"], 60)
    text["da"][:5] = ["The pointer is NULL.", "Excel shows #NAME? here.", "None", "#GOAL!", "a <range> b"]
    assert found(text) == []


def test_joined_verses_go_with_their_marks(split, write_folder):
    text = invented_text(["da", "en"], 10)
    text["da"][2:4] = ["<range>", "<range>"]
    text["en"][7] = "<range>"
    files = {"dan-dan1931.txt": text["da"], "eng-eng-kjv2006.txt": text["en"], "vref.txt": ["GEN 1:1"] * 10}
    result = split(write_folder(files), ["da", "en"], valid=1, test=1)
    kept = [int(row) for name in ("train", "valid", "test") for row in result.table(f"{name}.meta.csv")["id"]]
    assert sorted(kept) == [1, 5, 6, 9, 10]


def test_translations_of_the_whole_given_test_set_lose_the_same_rows(split, write_folder, tmp_path):
    source = write_folder({"test.da": ["a", "__NULL__", "c", "", "e"], "test.sv": list("ABCDE")})
    reference = split(source, ["da", "sv"], "--trains", False).folder / "test.sv"
    for lines in (list("ABCDE"), list("ACE"), [*"ABCDE", ""], [*"ACE", "", ""]):
        write_lines(tmp_path / "output", lines)
        assert read_given_translation(tmp_path / "output", reference) == read_lines(reference) == list("ACE")
    write_lines(tmp_path / "output", list("ABCE"))
    with pytest.raises(UserError, match="has 4 lines"):
        read_given_translation(tmp_path / "output", reference)


@pytest.mark.parametrize(
    ("line", "script"),
    [
        ("Dobro jutro, kako ste?", "Latn"),
        ("Добро јутро, ово је BBC World Service.", "Cyrl"),
        ("我们今天学习汉语。", "Hans"),
        ("我們今天學習漢語。", "Hant"),
        ("今日は日本語を勉強します。", "Jpan"),
        ("오늘은 한국어를 공부합니다.", "Kore"),
        ("Home Assistant Cloud の設定", None),
        ("OK 2024!", None),
    ],
)
def test_a_lines_script(line, script):
    assert line_script(line) == script


def test_swapped_files_are_reported(found):
    text = invented_text(["en", "ru"], 50)
    english, russian = found({"en": cyrillic(text["ru"]), "ru": text["en"]})
    assert english.startswith("wrong_script: 50 rows of the 50 checked in en are in Cyrillic script")
    assert russian.endswith("its code is ru-Latn.")


def test_a_code_may_name_the_script(found):
    assert found(invented_text(["en", "sr-Latn"], 50)) == []


def test_a_small_test_set_in_another_script_is_reported(found):
    text = invented_text(["en", "sr"], 3000)
    files = {"train.en": text["en"][20:], "train.sr": cyrillic(text["sr"][20:])}
    [finding] = found(files | {"test.en": text["en"][:20], "test.sr": text["sr"][:20]})
    assert (
        finding.startswith("mixed_script: 20 rows")
        and "Latin script, not Cyrillic. See test line 1," in finding
    )


def test_garbled_text_is_reported_and_kept_as_it_is(found, split, write_folder):
    text = invented_text(["da", "sv"], 40)
    text["da"][:3] = [*garbled(["Blå bær på bordet."]), "Bl\ufffd himmel.", "Â bia ayeke nzoni."]
    [finding] = found(text)
    assert finding.startswith("mojibake: 2 rows of the 40 checked in da") and finding.endswith("1, line 2.")
    files = split(write_folder(text), ["da", "sv"], valid=1, test=1).files
    assert "BlÃ¥ bÃ¦r pÃ¥ bordet.".encode() in b"".join(files.values())


def test_what_undermines_a_result_is_warned_of(split, write_folder, warned):
    languages = ["da", "en", "fi", "nb", "sr", "sv"]
    text = invented_text(languages, 400)
    text["sr"] = cyrillic(text["sr"])
    text["da"][7] = garbled(["Blå bær på bordet."])[0]  # too rare to matter
    text["en"][9] = "__NULL__"  # dropped
    assert warned(split(write_folder(text), languages, valid=20, test=40).folder).empty
    text["da"], text["en"], text["nb"] = garbled(text["da"]), cyrillic(text["en"]), text["fi"]
    text["sr"][::2] = invented_text(["sr"], 400)["sr"][::2]
    text["sv"].insert(300, text["sv"].pop(200))
    table = warned(split(write_folder(text), languages, valid=20, test=40).folder)
    languages = {
        "wrong_script": "en",
        "mixed_script": "sr",
        "mojibake": "da",
        "untranslated": "",
        "shifted": "",
    }
    assert table["language"].fillna("").to_dict() == languages
    assert "sv looks shifted" in table["message"]["shifted"]


@pytest.mark.parametrize(
    ("option", "rule"), [("--corpus", "split_corpus"), ("--pair bart sv", "split_pair_corpus")]
)
def test_placeholders_in_stored_splits_are_warned_of_with_the_step_to_take(
    split, write_folder, warned, option, rule
):
    folder = split(write_folder(invented_text(["da", "sv"], 60)), ["da", "sv"], valid=5, test=10).folder
    write_lines(folder / "test.da", ["__NULL__", *read_lines(folder / "test.da")[1:]])
    [message] = warned(folder, option)["message"]
    assert "See test line 1." in message and f"--forcerun {rule}," in message


def test_real_text_is_in_its_codes_script_but_for_massives_chinese(test_data):
    paths = [*test_data.glob("massive/*.txt.xz"), *test_data.glob("ntrex/*.txt.xz")]
    scripts = {path: unusual_script(path.name.split(".")[0], path) for path in paths}
    assert {path: script for path, script in scripts.items() if script} == {
        test_data / "massive/zh.txt.xz": "Hant"
    }
