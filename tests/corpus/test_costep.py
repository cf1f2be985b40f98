import functools
import http.server
import json
import subprocess
import sys
import tarfile
import threading
from itertools import cycle, groupby

import pytest

from costep_dump import as_turn, session_xml, write_archive, write_members, write_small_archive
from mtdifficulty import UserError
from mtdifficulty.corpus.costep.sessions import Session, parse_turns
from mtdifficulty.files import read_lines

LANGUAGES = ["da", "fi", "sv"]
NTREX = {
    "da": "dan",
    "nl": "nld",
    "en": "eng",
    "fi": "fin",
    "fr": "fra",
    "it": "ita",
    "sv": "swe",
    "pt": "por",
}


@pytest.fixture
def align(cli, tmp_path):
    def run(source, *options, languages=LANGUAGES, originals=None, output="aligned"):
        codes = ["--languages", " ".join(languages), "--originals", " ".join(originals or languages)]
        result = cli("step", "align-costep", source, *codes, "--output", tmp_path / output, *options)
        return result.stderr if result.exit_code else tmp_path / output

    return run


def session(body, doctype=""):
    return f'{doctype}<session><chapter id="6"><turn id="63">{body}</turn></chapter></session>'.encode()


def test_only_speech_is_read_with_its_marks_restored():
    xml = session("""<speaker language="SV">
        <text language="sv" empty="yes"><p type="comment">Applåder</p><p type="speech">Han sa
          <quote start="«" end="»">ja<ellipsis/> <quote>se</quote> <n>3</n></quote>,
          <!-- x -->A &amp; B.</p></text>
        <text language="da"><p type="speech"> </p></text>
        <text language="de"><p type="speech">Ja.</p></text></speaker>
        <speaker language="PPE-DE"/><speaker president="yes"/>""")
    assert list(parse_turns(Session("day", "day.xml", xml), ("da", "swe"))) == [
        ("day/6/63", "swe", {"swe": ["Han sa «ja… se 3», A & B."]}),
        ("day/6/63-2", None, {}),
        ("day/6/63-3", None, {}),
    ]


def test_an_archive_becomes_balanced_parallel_splits(tmp_path, align, split, cli):
    archive = tmp_path / "costep.tar.gz"
    text = write_small_archive(archive, [*LANGUAGES, "de"], rows=600)
    assert "Sessions: 3" in cli("check", archive).stdout
    aligned = align(archive)
    result = split(archive, LANGUAGES, "--aligned", aligned, format="costep", valid=30, test=60)
    for name, each in [("train", 122), ("valid", 10), ("test", 20)]:
        rows = [text["da"].index(line) for line in result.lines(f"{name}.da")]
        for code in LANGUAGES:
            assert result.lines(f"{name}.{code}") == [text[code][row] for row in rows]
        originals = result.table(f"{name}.meta.csv")["original_language"].tolist()
        assert originals == [LANGUAGES[row // 8 % 4] for row in rows]
        assert [originals.count(code) for code in LANGUAGES] == [each] * 3
    assert result.steps["rows"]["turns in every language"] == 57
    assert "de " in result.steps["reason"]["turns from the chosen languages"]

    with tarfile.open(archive) as tar:
        tar.extractall(tmp_path / "folder", filter="data")
    again = align(tmp_path / "folder", "--threads", 2, output="again")
    assert {p.name: p.read_bytes() for p in again.iterdir()} == {
        p.name: p.read_bytes() for p in aligned.iterdir()
    }

    from_german = align(archive, originals=["de"], output="german")
    assert read_lines(from_german / "sv.txt") == [
        line for n, line in enumerate(text["sv"]) if n // 8 % 4 == 3
    ]


def test_a_language_that_costep_lacks_is_an_error_with_the_counts(tmp_path, align, split):
    write_small_archive(archive := tmp_path / "costep.tar.gz", LANGUAGES, rows=48)
    aligned = align(archive, languages=[*LANGUAGES, "ja"])
    message = split(archive, [*LANGUAGES, "ja"], "--aligned", aligned, format="costep", valid=4, test=4)
    assert "Too few rows" in message
    assert "turns in every language: 0" in message


def test_broken_sources_are_named_and_leave_nothing(tmp_path, align):
    whole = session_xml("2001-01-15", [("da", {"da": ["Ja."], "sv": ["Ja."]})])
    (tmp_path / "outside.txt").write_text("OUTSIDE")
    entity = f'<!DOCTYPE session [<!ENTITY x SYSTEM "{(tmp_path / "outside.txt").as_uri()}">]>'
    speech = '<speaker language="da"><text language="da"><p type="speech">&x;</p></text></speaker>'
    for content in (whole[:-30], b"", b"<html/>", whole.replace(b"Ja", b"\xe5"), session(speech, entity)):
        write_members(tmp_path / "bad.tar.gz", [("a/2001-01-15.xml", whole), ("a/2001-01-16.xml", content)])
        assert "bad.tar.gz: a/2001-01-16.xml" in align(tmp_path / "bad.tar.gz")
    write_small_archive(tmp_path / "bad.tar.gz", LANGUAGES)
    content = (tmp_path / "bad.tar.gz").read_bytes()
    assert "checksum" in align(tmp_path / "bad.tar.gz", "--sha256", "0" * 64)
    for size in (len(content) // 2, len(content) - 4):
        (tmp_path / "bad.tar.gz").write_bytes(content[:size])
        assert "cut short" in align(tmp_path / "bad.tar.gz")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bad.tar.gz", "outside.txt"]


def test_a_members_name_is_never_a_path(tmp_path, align):
    write_members(tmp_path / "a.tar", [(f"{tmp_path}/x.xml", session("")), ("../y.xml", session(""))])
    align(tmp_path / "a.tar")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.tar", "aligned"]


def ntrex_quality(test_data, tmp_path, align, *options):
    """The share of NTREX's lines that give a row, and of rows that cover the same lines in every language."""
    text = {code: read_lines(test_data / f"ntrex/{name}.txt.xz") for code, name in NTREX.items()}
    names = read_lines(test_data / "ntrex/document_ids.tsv")
    articles = [list(rows) for _, rows in groupby(range(len(names)), names.__getitem__)]
    write_archive(
        tmp_path / "ntrex.tar", [list(zip(cycle(NTREX), (as_turn(text, rows) for rows in articles)))]
    )
    aligned = align(tmp_path / "ntrex.tar", *options, languages=list(NTREX))
    covered = []
    for code, lines in text.items():
        squeezed = ["".join(line.split()) for line in lines]
        whole, owner = "".join(squeezed), [n for n, line in enumerate(squeezed) for _ in line]
        sentences = ["".join(sentence.split()) for sentence in read_lines(aligned / f"{code}.txt")]
        covered.append([(owner[(at := whole.index(s))], owner[at + len(s) - 1]) for s in sentences])
    rows = list(zip(*covered, strict=True))
    return len(rows) / len(names), sum(len(set(row)) == 1 for row in rows) / len(rows)


def test_ntrex_articles_as_turns(test_data, tmp_path, align):
    surviving, parallel = ntrex_quality(test_data, tmp_path, align)
    assert surviving >= 0.58
    assert parallel >= 0.99


def test_a_download_is_aligned_once_whatever_the_split_sizes(tmp_path):
    write_small_archive(tmp_path / "costep.tar.gz", LANGUAGES, rows=120)

    def run(url, test):
        corpus = {"format": "costep", "source": url, "valid": 6, "test": test}
        study = {"name": "s", "languages": LANGUAGES, "corpus": corpus, "cache": str(tmp_path / "the cache")}
        (tmp_path / "study.json").write_text(json.dumps(study))
        command = [sys.executable, "-m", "mtdifficulty", "run", "corpus", "--configfile", "study.json", "-c1"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        assert len(read_lines(tmp_path / "results/s/corpus/test.fi")) == test
        return (tmp_path / "results/s/aligned/rows.csv").stat().st_mtime_ns

    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/costep.tar.gz"
        first = run(url, 9)
    assert run(url, 12) == first


def test_a_political_group_is_no_original_language():
    xml = session('<speaker language="PPE"/><speaker language="dan"/><speaker language="DE"/>')
    turns = parse_turns(Session("day", "day.xml", xml), ("da",))
    assert [turn.original for turn in turns] == [None, "da", "de"]


def test_check_refuses_a_dump_in_which_it_finds_no_speech(cli, write_folder):
    xml = session('<speaker language="da"><text language="da"><p>Ja.</p></text></speaker>')
    result = cli("check", write_folder({"2001-01-15.xml": xml}))
    assert result.exit_code == 1
    assert "no speech" in result.stderr


def test_a_plain_tar_that_ends_between_sessions_is_refused(tmp_path, align):
    write_members(archive := tmp_path / "a.tar", [(f"{day}.xml", session("")) for day in "abc"])
    whole = archive.read_bytes()
    for content in (whole[:1024], whole[:1100], whole[:1024] + b"?" * 512 + whole[1536:], whole * 2):
        archive.write_bytes(content)
        assert "cut short" in str(align(archive))


def one_turn(paragraphs):
    text = "".join(f'<p type="speech">{paragraph}</p>' for paragraph in paragraphs)
    texts = "".join(f'<text language="{code}">{text}</text>' for code in LANGUAGES)
    return session(f'<speaker language="da">{texts}</speaker>')


@pytest.mark.parametrize(
    ("lengths", "cause"),
    [
        ([100_001], "a paragraph of the turn day/6/63 is longer than 100,000 characters"),
        ([100_000] * 10 + [1], "the turn day/6/63 is longer than 1,000,000 characters"),
    ],
)
def test_a_turn_may_reach_its_limits_and_not_pass_them(lengths, cause):
    def read(lengths):
        return next(parse_turns(Session("day", "day.xml", one_turn("a" * n for n in lengths)), ("da",)))

    assert sum(map(len, read([*lengths[:-1], lengths[-1] - 1]).speech["da"])) == sum(lengths) - 1
    with pytest.raises(UserError, match=f"day.xml: {cause}"):
        read(lengths)


def test_a_turn_of_too_many_sentences_is_refused_before_it_is_aligned(write_folder, align):
    source = write_folder({"day.xml": one_turn(["Ja. " * 10_001] * 5)})
    assert "day.xml: the turn day/6/63 has 50,005 sentences" in align(source)


def test_a_huge_session_is_refused_by_its_header_alone(tmp_path, align):
    member = tarfile.TarInfo("day.xml")
    member.size = 500_000_001
    (tmp_path / "a.tar").write_bytes(member.tobuf())
    assert "day.xml has 500,000,001 bytes" in align(tmp_path / "a.tar")
