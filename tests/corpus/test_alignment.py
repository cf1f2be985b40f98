import json
import shutil
import sys

import pytest
from sentence_splitter import SentenceSplitter

from costep_dump import invented_text
from mtdifficulty import UserError
from mtdifficulty.corpus.alignment import builtin, hunalign
from mtdifficulty.corpus.alignment.lines import align_lines
from mtdifficulty.corpus.sentences import sentence_splitter
from mtdifficulty.files import read_lines

TEXT = invented_text(["da", "sv"], 600, words=300)


def parse(lines):
    return [tuple(tuple(json.loads(side)) for side in line.split(":")) for line in lines]


def textberg_f1(cli, test_data, *options):
    """Strict F1: precision over all links, and recall over the gold links with two sides."""
    folder = test_data / "textberg"
    links = set(parse(cli("align", folder / "dev.de", folder / "dev.fr", *options).stdout.splitlines()))
    gold = set(parse(read_lines(folder / "dev.defr")))
    full = set(filter(all, gold))
    precision, recall = len(links & gold) / len(links), len(links & full) / len(full)
    return 2 * precision * recall / (precision + recall)


def test_merges_and_omissions_are_found(cli, write_folder):
    danish, swedish = TEXT["da"][:200], TEXT["sv"][:200]
    swedish = [*swedish[:50], f"{swedish[50]} {swedish[51]}", *swedish[52:100], *swedish[101:]]
    folder = write_folder({"a": danish, "b": swedish})
    assert cli("align", folder / "a", folder / "b").stdout.splitlines() == [
        *(f"[{n}]:[{n}]" for n in range(50)),
        "[50, 51]:[50]",
        *(f"[{n}]:[{n - 1}]" for n in range(52, 100)),
        "[100]:[]",
        *(f"[{n}]:[{n - 2}]" for n in range(101, 200)),
    ]


def test_the_search_follows_a_long_omission():
    links = list(align_lines(TEXT["da"], TEXT["sv"][:100] + TEXT["sv"][250:], "builtin"))
    assert sum(([n], [n - 150]) in links for n in range(250, 600)) > 340


def test_texts_that_drift_out_of_the_widest_band_are_refused():
    text = invented_text(["da", "sv"], 2300, words=300)
    padding = [f"Punkt {n}." for n in range(40_000)]
    with pytest.raises(UserError, match="drift too far apart"):
        list(align_lines(text["da"] + padding, padding + text["sv"], "builtin"))


def test_too_long_a_file_is_refused_unless_it_is_many_documents(cli, write_folder):
    folder = write_folder({"long": ["Ja."] * 50_001, "divided": ["Ja.", ""] * 50_001})
    for options in ([], ["--documents"]):
        result = cli("align", folder / "long", folder / "long", *options)
        assert result.exit_code == 1 and "first file has 50,001 sentences" in result.stderr
    assert (
        cli("align", folder / "divided", folder / "divided", "--documents").stdout.count("\n") == 3 * 50_001
    )


def test_documents_are_aligned_apart(cli, write_folder):
    folder = write_folder({"a": ["En.", "To.", "", "Tre."], "b": ["Ett, två.", "", "Tre."], "c": ["Ett."]})
    result = cli("align", folder / "a", folder / "b", "--documents")
    assert result.stdout.splitlines() == ["[0, 1]:[0]", "[2]:[]", "[]:[1]", "[3]:[2]"]
    assert "2 documents" in cli("align", folder / "a", folder / "c", "--documents").stderr


def test_textberg(cli, test_data):
    assert textberg_f1(cli, test_data) >= 0.87


@pytest.mark.parametrize("code", ["fin", "jpn", "arb"])
def test_unrelated_turns_give_few_sure_links(test_data, code):
    english, other = (read_lines(test_data / f"ntrex/{name}.txt.xz") for name in ("eng", code))
    starts = range(0, 1996, 4)
    sources = [[english[n : n + 4]] for n in starts]
    targets = [[other[(first := (n + 1000) % 1996 if n % 40 == 0 else n) : first + 4]] for n in starts]
    links = next(builtin.align(sources, [targets]))
    kept = links.source[links.one_to_one & links.sure]
    assert (kept % 40 >= 4).sum() > 0.9 * 1796
    assert (kept % 40 < 4).sum() < 0.1 * 200


def test_hunalign_is_run_in_one_batch_and_its_ladders_are_read(tmp_path, monkeypatch, cli, write_folder):
    folder = write_folder({"a": ["Ja."]})
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "not on PATH" in cli("align", folder / "a", folder / "a", "--aligner", "hunalign").stderr
    (tmp_path / "hunalign").write_text(
        f"#!{sys.executable}\n"
        "import sys\n"
        "a, b, ladder = open(sys.argv[-1]).readlines()[1].split()\n"
        "assert open(a).read() == 'ja , tak\\n<p>\\nb\\nc\\n'\n"
        "open(ladder, 'w').write('0 0 0.5\\n1 1 0.3\\n2 2 -0.2\\n4 3 0\\n')\n"
    )
    (tmp_path / "hunalign").chmod(0o700)
    sources, targets = [[["skipped"]], [["Ja, tak"], ["B", "C"]]], [[["x", "y"]], [["A"], ["BC"]]]
    links = next(hunalign.align(sources, [targets]))
    assert list(zip(*links, strict=True)) == [(1, 2, 1, 1, True), (2, 3, 2, 1, False)]


@pytest.mark.external
@pytest.mark.skipif(not shutil.which("hunalign"), reason="hunalign is not on PATH")
def test_real_hunalign(cli, test_data):
    assert textberg_f1(cli, test_data, "--aligner", "hunalign") == pytest.approx(0.66, abs=0.05)


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("eng_Latn", ["Mr. Smith saw No. 5 in the U.S. Senate.", '"Why?"', "(Nobody knows.)", "Fine..."]),
        ("ja", ["今日は晴れです。", "明日は雨ですか？", "はい。"]),
        ("hin", ["यह एक वाक्य है।", "यह दूसरा है।"]),
        ("et", ["See on lause.", "See on teine."]),
    ],
)
def test_sentence_splitting(language, sentences):
    assert sentence_splitter(language)(("" if language == "ja" else " ").join(sentences)) == sentences


@pytest.mark.parametrize(("code", "name"), [("en", "eng"), ("fr", "fra"), ("fi", "fin"), ("ru", "rus")])
def test_the_fast_path_splits_as_the_library_does(test_data, code, name):
    lines, library = read_lines(test_data / f"ntrex/{name}.txt.xz"), SentenceSplitter(code)
    for start in range(0, len(lines), 4):
        paragraph = " ".join(" ".join(lines[start : start + 4]).split())
        assert sentence_splitter(code)(paragraph) == library.split(paragraph)
