"""What holds for any corpus, on seeded random ones."""

import csv
import gzip
import io
import unicodedata
from collections import Counter

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from costep_dump import invented_text, session_xml, write_members
from mtdifficulty import UserError
from mtdifficulty.config.corpus import Corpus
from mtdifficulty.corpus.alignment.lines import align_lines
from mtdifficulty.corpus.costep.sessions import Session, parse_turns, read_sessions
from mtdifficulty.corpus.lines import read_line_files
from mtdifficulty.corpus.rows import SPLITS, ParallelText, describe_rows
from mtdifficulty.corpus.splits import make_splits
from mtdifficulty.corpus.table import read_table

seeded = settings(derandomize=True, deadline=None, max_examples=60)
LANGUAGES = ["da", "sv"]
TEXT = invented_text(LANGUAGES, 150, words=100)

# Words that mean something to a parser, and letters of any script.
WORDS = st.one_of(
    st.sampled_from(['"', '""', '"ja"', ",", ";", "'", "\\", "#", "NA", "null", "007", "<p>", "&amp;", "é"]),
    st.text(st.characters(categories=["L", "N", "P"]), min_size=1, max_size=4),
)
SENTENCES = st.lists(WORDS, min_size=1, max_size=4).map(lambda w: unicodedata.normalize("NFC", " ".join(w)))
ROWS = st.lists(st.tuples(SENTENCES, SENTENCES), min_size=1, max_size=6)


@st.composite
def saved(draw, text):
    """The bytes of a text as some editor would save it."""
    text = unicodedata.normalize(draw(st.sampled_from(["NFC", "NFD"])), text)
    text = text.removesuffix("\n") + draw(st.sampled_from(["", "\n", "\n\n"]))
    text = draw(st.sampled_from(["", "\ufeff"])) + text.replace("\n", draw(st.sampled_from(["\n", "\r\n"])))
    return draw(st.sampled_from([bytes, gzip.compress]))(text.encode())


def rows_of(text):
    return list(zip(*map(text.sentences, LANGUAGES), strict=True))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Each example writes over the last one's files."""
    return tmp_path_factory.mktemp("examples")


@seeded
@given(ROWS, st.sampled_from(" \r\f\x85\u2028"), st.data())
def test_line_files_give_back_their_rows(folder, rows, space, data):
    for code, column in zip(LANGUAGES, zip(*rows, strict=True), strict=True):
        text = "".join(f"{sentence.replace(' ', space)}\n" for sentence in [*column, "Ja"])
        (folder / f"{code}.txt").write_bytes(data.draw(saved(text)))
    assert rows_of(read_line_files(folder, LANGUAGES)) == [*rows, ("Ja", "Ja")]


@seeded
@given(ROWS, st.sampled_from(",;\t"), st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]), st.data())
def test_a_spreadsheets_table_gives_back_its_rows(folder, rows, delimiter, quoting, data):
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter, quoting=quoting, lineterminator="\n").writerows(
        [LANGUAGES, *rows]
    )
    (folder / "table").write_bytes(data.draw(saved(stream.getvalue())))
    assert rows_of(read_table(folder / "table", LANGUAGES)) == rows


@seeded
@given(ROWS, st.data())
def test_pasted_columns_keep_every_word_in_its_row(folder, rows, data):
    """Where such a file could also be a spreadsheet's, only quotation marks are in doubt."""
    (folder / "table").write_bytes(data.draw(saved("".join(f"{a}\t{b}\n" for a, b in [LANGUAGES, *rows]))))

    def unquoted(rows):
        return [[cell.replace('"', "").strip() for cell in row] for row in rows]

    assert unquoted(rows_of(read_table(folder / "table", LANGUAGES))) == unquoted(rows)


@seeded
@given(st.lists(st.sampled_from([*(bytes([c]) for c in b'a ,;\t"\r\n\0\xe5'), b"da", b"id"])).map(b"".join))
def test_any_bytes_are_read_as_parallel_rows_or_refused_by_name(folder, junk):
    (folder / "table").write_bytes(b"da\tsv\n" + junk)
    (folder / "da.txt").write_bytes(junk)
    (folder / "sv.txt").write_bytes(junk[::-1])
    for read, source in ((read_table, folder / "table"), (read_line_files, folder)):
        try:
            text = read(source, LANGUAGES)
        except UserError as error:
            assert str(source) in str(error)
        else:
            assert len(rows_of(text)) == len(text.rows)
            assert all(len(cell.splitlines()) <= 1 for row in rows_of(text) for cell in row)


SPEECHES = st.fixed_dictionaries(dict.fromkeys(LANGUAGES, st.lists(SENTENCES, min_size=1, max_size=3)))
TURNS = st.lists(st.tuples(st.sampled_from(LANGUAGES), SPEECHES), min_size=1, max_size=4)


@seeded
@given(TURNS, st.integers(0, 99))
def test_a_session_gives_back_its_speech_whatever_the_markup(turns, seed):
    xml = session_xml("2001-01-15", turns, seed, unusable=0)
    found = list(parse_turns(Session("2001-01-15", "here", xml), tuple(LANGUAGES)))

    def joined(speech):  # the writer may join paragraphs
        return {code: " ".join(paragraphs) for code, paragraphs in speech.items()}

    assert [(turn.original, joined(turn.speech)) for turn in found] == [(o, joined(s)) for o, s in turns]
    assert len({turn.id for turn in found}) == len(turns)


@settings(seeded, max_examples=150)
@given(st.sampled_from(["", ".gz", ".bz2", ".xz"]), st.integers(0, 999), st.booleans())
def test_an_archive_that_is_cut_or_damaged_anywhere_never_passes_for_another(folder, ending, place, cut):
    archive = folder / f"corpus.tar{ending}"
    texts = {code: "\n".join(TEXT[code]).encode() for code in LANGUAGES}
    for suffix, read in (
        ("xml", lambda: [session.xml for session in read_sessions(archive)]),
        ("txt", lambda: rows_of(read_line_files(archive, None))),
    ):
        write_members(archive, [(f"{code}.{suffix}", text) for code, text in texts.items()])
        expected, content = read(), bytearray(archive.read_bytes())
        position = place * len(content) // 1000
        content[position] ^= 4
        archive.write_bytes(content[:position] if cut or not ending else content)  # tar has no checksum
        try:
            assert read() == expected
        except UserError as error:
            assert f"{archive} is cut short, damaged" in str(error)


LINES = st.lists(st.one_of(st.just(""), SENTENCES, st.just("ord " * 300 + ".")), max_size=12)


@seeded
@given(LINES, LINES)
@example([], [])
def test_links_hold_every_line_once_and_in_order(source, target):
    links = list(align_lines(source, target, "builtin"))
    assert [n for link in links for n in link[0]] == list(range(len(source)))
    assert [n for link in links for n in link[1]] == list(range(len(target)))
    assert all(link in links for link in align_lines(source, target, "builtin", only_sure=True))


@seeded
@given(*[st.sets(st.integers(0, 149), max_size=6)] * 2)
def test_sure_links_are_right_whichever_lines_are_left_out(lost_source, lost_target):
    source, target = ([n for n in range(150) if n not in lost] for lost in (lost_source, lost_target))
    links = align_lines([TEXT["da"][n] for n in source], [TEXT["sv"][n] for n in target], "builtin", True)
    pairs = [(source[a[0]], target[b[0]]) for a, b in links if len(a) == len(b) == 1]
    # Where each side lacks the other's sentence at one place, the two that are left can pass for a pair.
    assert all(a == b or (a in lost_target and b in lost_source) for a, b in pairs)
    assert len(pairs) >= 0.85 * (150 - len(lost_source | lost_target))


@st.composite
def corpora(draw):
    """Rows of two sentences, an original language and a document, with repeats and gaps."""
    random = draw(st.randoms(use_true_random=True))
    size, variety = draw(st.integers(1, 80)), draw(st.sampled_from([40, 200, 10**6]))
    documents = draw(st.sampled_from([[""], ["", *"abcdefghijklmnop"]]))

    def sentence():
        return random.choice(["", *["s {}", "S{}"] * 15]).format(random.randrange(variety))

    return [(sentence(), sentence(), random.choice(LANGUAGES), random.choice(documents)) for _ in range(size)]


def splits_of(rows, ids, seed, **options):
    columns = {code: [row[n] for row in rows] for n, code in enumerate([*LANGUAGES, "original", "document"])}
    described = describe_rows(ids, original_language=columns["original"], document=columns["document"])
    text = ParallelText(LANGUAGES, columns.__getitem__, described)
    splits = make_splits(text, Corpus(format="table", source="here", **options), seed)
    return {split: splits.rows[split]["id"].tolist() for split in SPLITS}, text.steps


SIZES = st.sampled_from([2, 4, 6])


@settings(seeded, max_examples=100)
@given(corpora(), st.integers(0, 9), SIZES, SIZES, st.booleans(), st.booleans())
def test_splits_have_their_sizes_share_nothing_and_account_for_every_row(
    rows, seed, valid, test, balance, drop_duplicates
):
    options = {"valid": valid, "test": test, "balance": balance, "drop_duplicates": drop_duplicates}
    try:
        ids, steps = splits_of(rows, [str(n) for n in range(len(rows))], seed, **options)
    except UserError as error:
        assert "Too few rows" in str(error)
        assert len(rows) < 60 or len({row[0] for row in rows}) < len(rows) or any(row[3] for row in rows)
        return
    chosen = {split: [rows[int(n)] for n in ids[split]] for split in SPLITS}
    assert (len(chosen["valid"]), len(chosen["test"])) == (valid, test)
    assert sum(map(len, ids.values())) + steps.table()["lost"].sum() == len(rows)
    owners = Counter()
    for split, part in chosen.items():
        assert ids[split] == sorted(set(ids[split]), key=int) and all(row[0] and row[1] for row in part)
        owners.update({text.lower().replace(" ", "") for row in part for text in (*row[:2], row[3]) if text})
        if balance:
            assert 2 * sum(row[2] == "da" for row in part) == len(part)
    assert set(owners.values()) == {1}


@settings(seeded, max_examples=25)
@given(st.permutations(range(40)), st.integers(0, 9), SIZES)
def test_a_rows_split_follows_its_id_and_the_test_set_ignores_the_size_of_valid(order, seed, valid):
    def drawn(order, valid):
        rows = [(TEXT["da"][n], TEXT["sv"][n], "", "") for n in order]
        ids, _ = splits_of(rows, [f"row{n}" for n in order], seed, valid=valid, test=5)
        return {split: set(ids[split]) for split in SPLITS}

    shuffled = drawn(order, valid)
    assert shuffled == drawn(range(40), valid) and shuffled["test"] == drawn(order, valid + 3)["test"]
