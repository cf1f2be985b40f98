import hashlib
import json
import zipfile

import pytest

from costep_dump import invented_text

SPLITS = ("train", "valid", "test")
TEXT = invented_text(["da", "sv", "fi"], 200)
SIZES = {"valid": 20, "test": 30}


def folder_of(text):
    return {f"{code}.txt": lines for code, lines in text.items()}


def table_of(tmp_path, **columns):
    columns = {**TEXT, **columns}
    rows = [columns, *zip(*columns.values(), strict=True)]
    (tmp_path / "rows.tsv").write_text("".join("\t".join(row) + "\n" for row in rows))
    return tmp_path / "rows.tsv"


def test_every_row_lands_in_one_split_and_stays_parallel(write_folder, split):
    result = split(write_folder(folder_of(TEXT)), TEXT, **SIZES)
    ids = {name: [int(n) for n in result.table(f"{name}.meta.csv")["id"]] for name in SPLITS}
    assert [len(ids[name]) for name in SPLITS] == [150, 20, 30]
    assert sorted(n for name in SPLITS for n in ids[name]) == list(range(1, 201))
    summary = result.table("summary.csv").set_index(["language", "split"])
    for code, lines in TEXT.items():
        for name in SPLITS:
            expected = [lines[n - 1] for n in ids[name]]
            assert result.lines(f"{name}.{code}") == expected
            assert summary["words"][code, name] == " ".join(expected).count(" ") + 1


def test_only_the_seed_moves_rows(write_folder, split):
    source = write_folder(folder_of(TEXT))
    two = split(source, ["sv", "da"], **SIZES).files
    assert two.items() <= split(source, ["da", "fi", "sv"], **SIZES).files.items()
    assert split(source, ["da", "sv"], valid=20, test=40).files["valid.da"] == two["valid.da"]
    assert split(source, ["da", "sv"], seed=2, **SIZES).files["test.da"] != two["test.da"]


def test_a_language_that_costs_a_test_row_is_named_and_moves_one_other(write_folder, split):
    before = split(write_folder(folder_of(TEXT)), ["da", "sv"], **SIZES)
    finnish = list(TEXT["fi"])
    finnish[int(before.table("test.meta.csv")["id"][0]) - 1] = " "
    source = write_folder({"fi.txt": finnish})
    after = split(source, TEXT, **SIZES)
    assert after.steps["reason"]["not empty"] == "empty in some language: fi 1 (1 in fi alone)"
    assert len(set(after.lines("test.da")) - set(before.lines("test.da"))) == 1
    assert after.files["valid.da"] == before.files["valid.da"]
    assert split(source, ["da", "sv"], pool=["fin"], **SIZES).files.items() <= after.files.items()


def test_no_held_out_sentence_is_in_another_split(write_folder, split):
    finnish = TEXT["fi"][:100] + [line.upper().replace(" ", "  ") for line in TEXT["fi"][:100]]
    result = split(write_folder(folder_of({**TEXT, "fi": finnish})), TEXT, **SIZES)
    train, valid, test = ({" ".join(x.lower().split()) for x in result.lines(f"{s}.fi")} for s in SPLITS)
    assert (len(valid), len(test), len(valid | test)) == (20, 30, 50)
    assert not train & (valid | test)
    assert result.steps["lost"]["no leakage"] == 50
    assert "fi 50 (50 in fi alone)" in result.steps["reason"]["no leakage"]


def test_duplicates_stay_in_train_unless_told(write_folder, split):
    source = write_folder(folder_of({code: lines * 2 for code, lines in TEXT.items()}))
    assert len(split(source, TEXT, **SIZES).lines("train.da")) == 300
    assert len(split(source, TEXT, drop_duplicates=True, **SIZES).lines("train.da")) == 150


def test_ready_made_splits_are_kept_but_for_leaks_and_empty_rows(write_folder, split):
    parts = {"train": slice(150), "dev": slice(150, 170), "test": slice(170, 200)}
    files = {f"{name}.{code}": lines[part] for name, part in parts.items() for code, lines in TEXT.items()}
    files["train.sv"][3] = files["test.sv"][0]
    files["test.fi"][29] = ""
    result = split(write_folder(files), TEXT, test=10)
    assert result.lines("test.da") == TEXT["da"][170:199]
    assert result.lines("valid.da") == TEXT["da"][150:170]
    assert result.lines("train.da") == TEXT["da"][:3] + TEXT["da"][4:150]
    for told in ("also in train: sv 1", "or a placeholder in one: test line 30", "corpus.test is 10"):
        assert told in result.findings
    assert len(split(write_folder(files), TEXT, resplit=True, valid=5, test=10).lines("test.da")) == 10


def test_flores_has_no_train(write_folder, split):
    names = {"da": "dan_Latn", "sv": "swe_Latn"}
    parts = {"dev": slice(120), "devtest": slice(120, 200)}
    source = write_folder({f"{s}/{names[c]}.{s}": TEXT[c][part] for s, part in parts.items() for c in names})
    assert "no row is left for train" in split(source, names)
    untrained = split(source, names, "--trains", "false")
    assert [untrained.lines(f"{s}.sv") for s in SPLITS] == [[], TEXT["sv"][:120], TEXT["sv"][120:]]
    assert [len(split(source, names, valid=20).lines(f"{s}.sv")) for s in SPLITS] == [100, 20, 80]
    assert split(source, names, "--trains", "false", test_on_dev=True).lines("test.sv") == TEXT["sv"][:120]


def test_a_document_stays_within_one_split(tmp_path, split):
    source = table_of(tmp_path, document=[f"d{n % 25}" for n in range(200)])
    result = split(source, TEXT, format="table", **SIZES)
    documents = [{(int(n) - 1) % 25 for n in result.table(f"{s}.meta.csv")["id"]} for s in SPLITS]
    assert [len(found) for found in documents] == [18, 3, 4]
    assert len(set.union(*documents)) == 25
    assert [len(result.lines(f"{s}.da")) for s in SPLITS] == [144, 20, 30]
    assert result.steps["lost"]["whole documents"] == 6


def test_original_languages_are_recorded_and_balanced_on_request(tmp_path, split):
    originals = ["dan"] * 80 + ["sv"] * 60 + ["fi"] * 40 + ["de"] * 15 + [""] * 5
    source = table_of(tmp_path, original_language=originals)
    plain = split(source, TEXT, format="table", **SIZES)
    assert set(plain.table("train.meta.csv")["original_language"]) == {"da", "sv", "fi", "de", ""}
    result = split(source, TEXT, format="table", balance=True, **SIZES)
    for name, each in zip(SPLITS, (24, 6, 10), strict=True):
        counts = result.table(f"{name}.meta.csv")["original_language"].value_counts()
        assert counts.to_dict() == dict.fromkeys(TEXT, each)
    assert result.provenance["limiting_language"] == "fi"
    assert "de 15, unknown 5" in result.steps["reason"]["original language"]
    assert "valid has 18 rows, not 20" in result.findings
    message = split(source, TEXT, format="table", balance=True, valid=3, test=150)
    assert "10 more originally in fi" in message
    assert "da 80, fi 40, sv 60" in message


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"valid": 150, "test": 100}, "valid needs 150 rows, and only 100"),
        ({"valid": 100, "test": 100}, "no row is left for train"),
        ({"valid": 10}, "Set corpus.test"),
        ({"balance": True, **SIZES}, "needs original languages"),
        ({"sha256": "0" * 64, **SIZES}, "checksum"),
    ],
)
def test_refusals(write_folder, split, settings, cause):
    assert cause in split(write_folder(folder_of(TEXT)), TEXT, **settings)


def test_the_demo_corpus_holds_out_only_long_plain_rows(tmp_path, split):
    text = invented_text(["en", "da", "sv", "ja"], 60)
    for lines in text.values():
        lines[:20] = [f"{line} {{name}}" for line in lines[:20]]
    text["en"][20:30] = [f"Short {n}" for n in range(10)]
    text["ja"][30], text["ja"][31], text["ja"][32] = "", text["en"][31], "see https://example.org"
    text["en"][34] = text["en"][33]
    wheel = tmp_path / "demo.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        for code, lines in text.items():
            strings = {"config": {f"{n:02}": line for n, line in enumerate(lines)}}
            archive.writestr(f"homeassistant/components/hue/translations/{code}.json", json.dumps(strings))
    sha256 = hashlib.sha256(wheel.read_bytes()).hexdigest()
    settings = {"format": "homeassistant", "pool": list(text), "valid": 6, "test": 20, "sha256": sha256}
    result = split(wheel, ["sv", "da"], **settings)
    assert result.lines("train.da") == text["da"][:30]
    assert set(result.lines("valid.da") + result.lines("test.da")) == {text["da"][33], *text["da"][35:]}
    assert result.files.items() <= split(wheel, ["da", "en", "sv"], **settings).files.items()


def test_a_cap_on_training_rows_is_a_nested_sample_and_moves_no_held_out_row(write_folder, split):
    source = write_folder(folder_of(TEXT))
    whole, more, fewer = (split(source, TEXT, train=rows, **SIZES) for rows in (10**6, 90, 40))
    assert whole.files["train.da"] == split(source, TEXT, **SIZES).files["train.da"]
    assert set(fewer.lines("train.da")) < set(more.lines("train.da")) < set(whole.lines("train.da"))
    assert (len(fewer.lines("train.fi")), fewer.steps.loc["capped", "lost"]) == (40, 110)
    assert fewer.files["test.da"] == whole.files["test.da"]


def test_a_capped_corpus_stays_balanced(tmp_path, split):
    table = table_of(tmp_path, original=["da"] * 140 + ["sv"] * 60)
    result = split(table, ["da", "sv"], format="table", balance=True, train=31, **SIZES)
    assert result.table("train.meta.csv")["original_language"].value_counts().tolist() == [15, 15]


def test_an_added_language_changes_no_others_training_text_and_loses_only_its_own_rows(write_folder, split):
    before = split(write_folder(folder_of(TEXT)), ["da", "sv"], **SIZES)
    first = {name: [int(n) - 1 for n in before.table(f"{name}.meta.csv")["id"][:2]] for name in SPLITS}
    finnish = list(TEXT["fi"])
    finnish[first["train"][0]] = finnish[first["valid"][0]] = finnish[first["test"][0]] = ""
    finnish[first["train"][1]] = finnish[first["test"][1]].upper()
    after = split(write_folder(folder_of(TEXT | {"fi": finnish})), TEXT, added=["fi"], **SIZES)
    for name in ("train.da", "train.sv", "valid.da", "valid.sv"):
        assert after.files[name] == before.files[name]
    assert after.lines("test.da") == before.lines("test.da")[1:]
    for name, empty in ("train", 2), ("valid", 1), ("test", 0):
        expected = [TEXT["fi"][TEXT["da"].index(line)] for line in after.lines(f"{name}.da")]
        assert after.lines(f"{name}.fi") == [""] * empty + expected[empty:]
    assert after.table("findings.csv").set_index("kind")["count"]["added"] == 4
    assert json.loads((after.folder / "provenance.json").read_text())["test_rows_left_out"] == [1]
