"""JSON Lines, Parquet, TMX, Moses pairs and the known corpora."""

import gzip
import json
import tarfile
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import polars
import pytest

from mtdifficulty import UserError
from mtdifficulty.config import load_study
from mtdifficulty.corpus.known import read_known_corpus
from mtdifficulty.corpus.pairs import read_pairs
from mtdifficulty.corpus.survey import guess_format
from mtdifficulty.corpus.table import read_table
from mtdifficulty.files import read_lines, read_result, write_lines
from toy_corpus import sentences, tiny_study
from whole_runs import run

TEXT = {"da": ["en hund", "to katte", "007"], "id": ["seekor anjing", "dua kucing", "007"]}
ROWS = [dict(zip(TEXT, row, strict=True)) for row in zip(*TEXT.values(), strict=True)]


def save(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".parquet":
        polars.DataFrame(records).write_parquet(path)
    else:  # as an editor on Windows leaves it
        text = "\ufeff" + "".join(f"{json.dumps(record)}\r\n" for record in records) + "\r\n"
        path.write_bytes(gzip.compress(text.encode()) if path.suffix == ".gz" else text.encode())
    return path


def columns(text):
    return {code: text.sentences(code) for code in text.languages}


@pytest.mark.parametrize("ending", ["jsonl", "jsonl.gz", "parquet"])
@pytest.mark.parametrize(
    "records",
    [
        ROWS,
        [{"id": str(n), "translation": row} for n, row in enumerate(ROWS)],
        [
            {"id": n, "sentence_dan_Latn": r["da"], "sentence_ind_Latn": r["id"], "tags": [1]}
            for n, r in enumerate(ROWS)
        ],
    ],
    ids=["flat", "nested", "prefixed"],
)
def test_a_file_of_all_languages(tmp_path, ending, records):
    path = save(tmp_path / f"[my] corpus*.{ending}", records)
    assert guess_format(path) == "table" and columns(read_table(path, ["da", "id"])) == TEXT


@pytest.mark.parametrize("header", ["sentence_id,da,sv", "sentence_no,text_da,text_sv"])
def test_a_column_of_sentence_numbers_is_no_language(tmp_path, header):
    write_lines(tmp_path / "corpus.csv", [header, "1,en hund,en hund"])
    assert read_table(tmp_path / "corpus.csv", None).languages == ["da", "sv"]


def test_other_files_beside_line_files_do_not_change_the_guess(tmp_path):
    for name in ("da/test.txt", "sv/test.txt", "meta.jsonl", "old.tmx"):
        write_lines(tmp_path / name, ["a"])
    assert guess_format(tmp_path) == "lines"


def test_shards_take_their_split_from_their_names_and_may_count_ids_anew(tmp_path):
    for name, rows in ("train-00000-of-00001", ROWS[:2]), ("validation-00000-of-00001", ROWS[2:]):
        save(tmp_path / f"data/{name}.parquet", [{"id": n, "translation": r} for n, r in enumerate(rows)])
    text = read_table(tmp_path, ["da", "id"])
    assert columns(text) == TEXT and text.rows["split"].tolist() == ["train", "train", "valid"]


def test_files_of_one_language_are_joined_by_id_and_a_missing_row_is_empty(tmp_path):
    save(tmp_path / "da-DK.jsonl", [{"id": n, "utt": f"da {n}", "partition": "dev"} for n in (10, 9, 2)])
    save(tmp_path / "sv-SE.jsonl", [{"id": str(n), "utt": f"sv {n}", "partition": "dev"} for n in (2, 10)])
    text = read_table(tmp_path, ["sv", "da"])
    assert columns(text) == {"sv": ["sv 2", "", "sv 10"], "da": ["da 2", "da 9", "da 10"]}
    assert text.rows["id"].tolist() == ["2", "9", "10"] and set(text.rows["split"]) == {"valid"}


def test_files_of_one_language_without_ids_are_joined_by_position_within_each_split(tmp_path):
    for code, lines in TEXT.items():
        save(tmp_path / f"dev/{code}.jsonl", [{"text": line} for line in lines[:2]])
        save(tmp_path / f"devtest/{code}.jsonl", [{"text": lines[2]}])
    assert columns(read_table(tmp_path, ["da", "id"])) == TEXT
    save(tmp_path / "dev/da.jsonl", [{"text": "en"}])
    with pytest.raises(UserError, match=r"cannot be joined.*\(3 and 2 here\)"):
        read_table(tmp_path, ["da", "id"])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("c.jsonl", '{"da": "a", "sv": "b"}\n{"da": "a", "sv', "c.jsonl, line 2: not one whole JSON object"),
        ("c.jsonl", '[{"da": "a", "sv": "b"}]', "line 1: not one whole JSON object"),
        ("c.jsonl", r'{"da": "a\u0000", "sv": "b"}', "c.jsonl line 1: a field holds NUL"),
        ("c.jsonl", r'{"da": "a\ud83d", "sv": "b"}', "half of a character"),
        ("c.jsonl", "\n", "has no rows"),
        ("c.jsonl", '{"text": "a"}', "must be a language code"),
        (
            "da.jsonl",
            '{"id": 1, "text": "a"}\n{"id": 1, "text": "b"}',
            "line 2: the id '1' is empty or occurs twice",
        ),
        ("c.jsonl", '{"text_da": "a", "sentence_da": "b"}', "both text_da and sentence_da name one language"),
        ("c.parquet", "da,sv", "is cut short, damaged or not Parquet"),
    ],
)
def test_a_fault_in_records_is_named(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(UserError, match=message):
        read_table(tmp_path / name, None)


def tmx(units, head=""):
    variants = ("".join(f'<tuv xml:lang="{c}"><seg>{s}</seg></tuv>' for c, s in u.items()) for u in units)
    return f'{head}<tmx version="1.4"><body>{"".join(f"<tu>{v}</tu>" for v in variants)}</body></tmx>'


def test_pairs_are_joined_through_their_shared_language_and_losses_are_counted(tmp_path):
    danish = [
        ("a dog", "en hund"),
        ("bank", "bank"),
        ("bank", "bred"),
        ("a cat", "en kat"),
        ("a dog", "en hund"),
    ]
    units = [{"EN": english, "DA": own} for english, own in [*danish, ("only here", "kun her")]]
    (tmp_path / "da.tmx").write_text(tmx(units, '<?xml version="1.0" encoding="UTF-16"?>'), "utf-16")
    with zipfile.ZipFile(tmp_path / "en-sv.txt.zip", "w") as archive:
        for ending, text in ("en", "a cat\nbank\na dog\n"), ("sv", "en katt\nbank\nen hund\n"), ("ids", "1"):
            archive.writestr(f"Books.en-sv.{ending}", text)
    text = read_pairs(tmp_path, ["da", "sv"])
    assert columns(text) == {"da": ["en hund", "en kat"], "sv": ["en hund", "en katt"]}
    lost = [(count, reason.rpartition(": ")[2]) for _, _, count, reason in text.steps.records[1:]]
    assert lost == [(1, "sv 1"), (1, "da 1")] and guess_format(tmp_path) == "pairs"
    assert set(text.rows["id"]) < set(read_pairs(tmp_path, ["sv", "en"]).rows["id"])


def test_a_segment_loses_the_documents_markup_and_its_indentation(tmp_path):
    marked = '\n  Press <bpt i="1">&lt;b&gt;</bpt>A &amp; <hi>B</hi><ept i="1">&lt;/b&gt;</ept>\n  now'
    (tmp_path / "a.tmx").write_text(tmx([{"en": marked, "da": "nu"}], '<!DOCTYPE tmx SYSTEM "tmx14.dtd">'))
    assert read_pairs(tmp_path / "a.tmx", None).sentences("en") == ["Press A & B now"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.tmx": tmx([{"en": "a", "da": "b"}])[:-9]}, "a.tmx is cut short, damaged or not TMX"),
        ({"a.tmx": tmx([{"en": "a", "Danish": "b"}])}, "line 1: 'danish' is not a language code"),
        (
            {"a.tmx": tmx([{"en": "a", "da": "b"}]), "b.tmx": tmx([{"fi": "a", "sv": "b"}])},
            "no language is in all",
        ),
        ({"c.da-en.da": "a\nb\n", "c.da-en.en": "a\n"}, "Unequal line counts"),
        ({"c.da-en.da": "a\n"}, "lacks the file of its other language"),
        ({"notes.txt": ""}, "has no TMX file"),
    ],
)
def test_a_fault_in_pairs_is_named(tmp_path, files, message):
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    with pytest.raises(UserError, match=message):
        read_pairs(tmp_path, None)


def test_a_tmx_file_cannot_read_another_file(tmp_path):
    (tmp_path / "other").write_text("private")
    head = f'<!DOCTYPE tmx [<!ENTITY x SYSTEM "{tmp_path}/other">]>'
    (tmp_path / "a.tmx").write_text(tmx([{"en": "&x;", "da": "b"}], head))
    with pytest.raises(UserError, match="not TMX"):
        read_pairs(tmp_path / "a.tmx", None)


def test_massive_comes_from_an_archive_of_its_official_layout_with_its_splits_and_credit(tmp_path):
    for locale in ("da-DK", "sv-SE", "fi-FI"):
        rows = zip(sentences(locale[:2], 60), ["test", "dev", "train", "train"] * 15, strict=True)
        records = [{"id": str(n), "partition": part, "utt": line} for n, (line, part) in enumerate(rows)]
        save(tmp_path / f"1.0/data/{locale}.jsonl", records)
    with tarfile.open(tmp_path / "massive.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "1.0", "1.0")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        corpus = {"name": "massive", "source": f"http://127.0.0.1:{server.server_port}/massive.tar.gz"}
        try:
            run(tmp_path, tiny_study() | {"corpus": corpus}, "corpus")
        finally:
            server.shutdown()
    made = tmp_path / "results/toy/corpus"
    assert read_lines(made / "test.sv") == sentences("sv", 60)[::4]
    assert read_result(made / "summary.csv").query("language == 'da'")["rows"].tolist() == [30, 15, 15]
    assert "FitzGerald" in json.loads((made / "provenance.json").read_text())["credit"]


def test_a_known_corpus_has_its_source_and_an_unknown_one_is_named():
    assert "amazon-massive" in load_study(tiny_study() | {"corpus": {"name": "massive"}}).corpus.source
    with pytest.raises(
        UserError, match=r"valid:\n  corpus.name: unknown value 'masive'. The nearest is 'massive'.*$"
    ):
        load_study(tiny_study() | {"corpus": {"name": "masive"}})


def test_ntrex_has_its_articles_and_its_first_spanish_reference(tmp_path):
    for name in ("src.eng", "ref.spa", "ref-2.spa", "ref.eng-GB", "ref.spa-MX"):
        write_lines(tmp_path / f"NTREX-128/newstest2019-{name}.txt", [f"{name} 1", f"{name} 2"])
    write_lines(tmp_path / "DOCUMENT_IDS.tsv", ["bbc.1", "cnn.2"])
    text = read_known_corpus(tmp_path, ["en", "es"])
    assert [side[0] for side in columns(text).values()] == ["src.eng 1", "ref.spa 1"]
    assert text.rows["document"].tolist() == ["bbc.1", "cnn.2"]


def test_real_files(test_data):
    massive = read_known_corpus(test_data / "massive-jsonl", ["de", "en", "sw"])
    same = read_known_corpus(test_data / "massive", ["de", "en", "sw"])
    assert len(massive.rows) == 400
    assert set(zip(*columns(massive).values(), strict=True)) <= set(zip(*columns(same).values(), strict=True))
    assert read_known_corpus(test_data / "ntrex", ["en", "da"]).rows["document"].nunique() == 123
    assert len(read_known_corpus(test_data / "flores/flores200_devtest.tar.xz", ["en", "da"]).rows) == 1012
    tico = read_pairs(test_data / "tico19", ["fr", "ru", "zh", "en"])
    row = tico.sentences("en").index("and along with a fever")
    assert len(tico.rows) > 2900 and tico.sentences("zh")[row] == "并伴有发热症状"
