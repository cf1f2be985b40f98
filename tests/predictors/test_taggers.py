import datetime
import runpy
import sys
import types
from functools import partial

import pytest

from mtdifficulty import WORKFLOW, UserError, downloads
from mtdifficulty.config import load_study
from mtdifficulty.files import write_lines
from mtdifficulty.predictors.indicators import spacy_download, spacy_tagger
from mtdifficulty.predictors.indicators.definitions import indicator_table
from mtdifficulty.predictors.indicators.taggers import ENGLISH_MODEL, choose_taggers
from mtdifficulty.predictors.treebank import match_lines, read_conllu


def chosen(languages, **indicators):
    study = load_study({"languages": languages, "indicators": indicators})
    return [(tagger.kind, tagger.source) for tagger in choose_taggers(study).values()]


def test_own_tags_come_before_models_and_the_default():
    found = chosen(["eng_Latn", "da", "sv", "fi"], models={"da": "m", "sv": "m"}, conllu={"sv": "c"})
    assert found == [("spacy", None), ("spacy", "m"), ("conllu", "c"), ("none", None)]
    assert chosen(["en", "da"], tagger="none") == [("none", None)] * 2


def test_trankits_names():
    names = [name for _, name in chosen(["en", "no", "cmn_Hans", "zh-TW", "gd", "sw"], tagger="trankit")]
    assert names == [
        "english",
        "norwegian-bokmaal",
        "chinese",
        "traditional-chinese",
        "scottish-gaelic",
        None,
    ]


def test_the_trankit_script_writes_conllu_and_tags_only_with_a_fetched_model(tmp_path, monkeypatch):
    words = [{"id": 1, "text": "de", "upos": "ADP"}, {"id": 2, "text": "le", "upos": "DET"}]
    tokens = [
        {"id": (1, 2), "text": "Du", "expanded": words},
        {"id": 3, "text": "pain", "upos": "NOUN", "feats": "Number=Sing", "head": 0, "deprel": "root"},
    ]
    pipeline = types.SimpleNamespace(posdep=lambda text, is_sent: {"tokens": tokens})
    monkeypatch.setitem(sys.modules, "trankit", types.SimpleNamespace(Pipeline=lambda *_, **__: pipeline))
    monkeypatch.setenv("HF_HUB_OFFLINE", "0")
    monkeypatch.setitem(sys.modules, "torch", types.SimpleNamespace(load=print))
    tag = runpy.run_path(str(WORKFLOW / "envs/scripts/trankit_tag.py"))["tag"]
    paths = tmp_path / "french.ready", tmp_path / "test.fr", tmp_path / "fr.conllu"
    write_lines(paths[1], ["Du pain"])
    with pytest.raises(SystemExit, match="run the target `downloads`"):
        tag(*paths)
    write_lines(tmp_path / "xlm-roberta-base/french/french.downloaded", [])
    tag(*paths)
    [sentence] = read_conllu(paths[2])
    assert (sentence.surface, len(sentence.tokens)) == ("Du pain", 3)
    assert sentence.tokens[2][:3] == ("NOUN", {"Number": "Sing"}, "root")


@pytest.mark.parametrize("zipped", [True, False])
def test_the_trankit_script_reads_only_tensors(tmp_path, monkeypatch, zipped):
    import torch

    monkeypatch.setattr(torch, "load", partial(torch.load, weights_only=False))  # as in Trankit's older torch
    runpy.run_path(str(WORKFLOW / "envs/scripts/trankit_tag.py"))["read_only_tensors"]()
    for name, content in ("plain", {"w": torch.ones(2)}), ("more", {"day": datetime.date(2020, 1, 1)}):
        torch.save(content, tmp_path / name, _use_new_zipfile_serialization=zipped)
    assert torch.load(tmp_path / "plain")["w"].tolist() == [1, 1]
    with pytest.raises(SystemExit, match=r"datetime\.date, which is more than tensors"):
        torch.load(tmp_path / "more")


@pytest.fixture(scope="module")
def english_folder():
    folder = downloads.cache_folder(None) / "taggers" / ENGLISH_MODEL
    if not folder.exists():
        spacy_download.download_english_model(folder)
    return folder


@pytest.fixture
def tagged(english_folder, tmp_path):
    def run(lines):
        path = tmp_path / "en.conllu"
        write_lines(path, spacy_tagger.tag(spacy_tagger.load_model(english_folder, "en"), lines))
        sentences = read_conllu(path)
        assert len(sentences) == len(lines)
        return indicator_table(list(match_lines(sentences, lines, path).values()))

    return run


@pytest.mark.external
def test_labels_have_uds_meaning(tagged):
    expected = {
        "All well and good.": ["no_verb", "no_finite_verb"],
        "No  one!": ["no_verb", "no_finite_verb", "short"],
        "Turn on the light.": [],
        "We know when it came and why it left.": [],
        "They won by voting early and often.": ["multiple_coordination"],
        "We need motor vehicles. They are fast.": ["nominal_compound"],
    }
    table = tagged(list(expected))
    assert [list(row.index[row == 1]) for _, row in table.iterrows()] == list(expected.values())


@pytest.mark.external
def test_agreement_with_gold(tagged, test_data):
    """Prints the table of docs/predictors.md."""
    sentences = read_conllu(test_data / "ud/en_ewt-ud-test.conllu.xz")
    gold = indicator_table([sentence.tokens for sentence in sentences])
    ours = tagged([sentence.text for sentence in sentences])
    both, agreement = (gold & ours).sum(), (gold == ours).mean()
    table = gold.sum().to_frame("gold").assign(tagger=ours.sum(), agreement=agreement)
    print(table.assign(precision=both / ours.sum(), recall=both / gold.sum()).round(3))
    assert (agreement >= [0.96, 0.95, 0.99, 0.99, 0.92, 0.98]).all()


@pytest.mark.external
def test_a_model_of_another_language_is_refused(english_folder):
    with pytest.raises(UserError, match="of the language 'en', not of 'da'"):
        spacy_tagger.load_model(english_folder, "da")


@pytest.mark.external
def test_a_download_with_another_checksum_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(spacy_download, "_SHA256", "0" * 64)
    with pytest.raises(UserError, match="checksum"):
        spacy_download.download_english_model(tmp_path / "model")
    assert not list(tmp_path.iterdir())


def test_a_model_with_a_pickle_is_refused_before_it_is_loaded(tmp_path):
    write_lines(tmp_path / "config.cfg", [])
    write_lines(tmp_path / "tokenizer" / "pkuseg_model" / "features.pkl", [])
    with pytest.raises(UserError, match=r"features\.pkl is a pickle"):
        spacy_tagger.load_model(tmp_path, "zh")
