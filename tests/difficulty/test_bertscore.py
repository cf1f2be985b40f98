import json
import re
import shutil

import bert_score
import numpy as np
import pytest
import tokenizers
import torch
import transformers
from safetensors.torch import load_file, save_file

from mtdifficulty import UserError
from mtdifficulty.config import load_study
from mtdifficulty.difficulty.bertscore import BertScorer
from mtdifficulty.files import read_result, write_json, write_lines
from tiny_bert import SIZES, save_bert
from tiny_hub_models import BART_SHAPE
from toy_corpus import lexicon, sentences

CPU = torch.device("cpu")


@pytest.fixture(scope="module")
def tiny_bert(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bert")
    save_bert(folder, "da")
    return str(folder)


def test_scores_are_bert_scores_own(tiny_bert):
    references = sentences("da", 230)
    outputs = {"one": sentences("da", 230, 1), "other": [" ".join(references[:20]), *references[1:]]}
    found = BertScorer(tiny_bert, "tiny", 2, CPU, False).measure(outputs, references, None, 100)
    for name, lines in outputs.items():
        expected = bert_score.score(lines, references, model_type=tiny_bert, num_layers=2)[2].numpy()
        assert found[name].sentences == pytest.approx(expected, abs=1e-5)
        assert found[name].value == pytest.approx(expected.mean(), abs=1e-5)
    assert np.std(found["one"].resamples) == pytest.approx(
        np.std(found["one"].sentences) / 230**0.5, rel=0.25
    )


def test_an_empty_output_scores_zero_and_stays_in_the_mean(tiny_bert):
    references = sentences("da", 4)
    found = BertScorer(tiny_bert, "tiny", 2, CPU, False).measure(
        {"s": ["", *references[1:]]}, references, None, 0
    )
    assert found["s"].value == pytest.approx(0.75, abs=1e-5)


def test_a_sample_is_the_same_for_every_output_and_is_noted(tiny_bert):
    references = sentences("da", 30)
    found = BertScorer(tiny_bert, "tiny", 2, CPU, False).measure(
        {"a": references, "b": references[::-1]}, references, 10, 0
    )
    assert np.isfinite(found["a"].sentences).sum() == 10
    assert (np.isnan(found["a"].sentences) == np.isnan(found["b"].sentences)).all()
    assert found["a"].note == "a sample of 10 of the 30 test rows"


AMHARIC = ["ሰላም ነው", "ውሃ እፈልጋለሁ"]


def test_a_target_that_the_model_cannot_read_has_no_score(tiny_bert):
    found = BertScorer(tiny_bert, "tiny", 2, CPU, False).measure({"s": AMHARIC[::-1]}, AMHARIC, None, 100)[
        "s"
    ]
    assert np.isnan(found.value) and found.sentences is None and found.resamples is None
    assert found.note == "the scoring model cannot read 100% of the references' characters"


@pytest.mark.parametrize(("unknown", "note"), [(4, None), (24, "10% of"), (216, "50% of")])
def test_an_unknown_token_counts_by_its_characters(tiny_bert, unknown, note):
    references = [" ".join(lexicon("da")[:6])] * 9 + ["ሰ" * unknown]  # 216 known characters
    found = BertScorer(tiny_bert, "tiny", 2, CPU, False).measure({"s": references}, references, None, 0)["s"]
    assert note in found.note if note else found.note is None
    assert np.isnan(found.value) == (unknown == 216)


def test_comet_has_no_score_for_an_unreadable_target_or_a_file_left_out(tiny_bert, cli, tmp_path):
    shutil.copytree(tiny_bert, tmp_path / "model/encoder")
    write_lines(tmp_path / "test.am", AMHARIC)
    write_lines(tmp_path / "test.da", sentences("da", 2))
    write_lines(tmp_path / "da/sv.left_out", ["out of order"])
    write_json(tmp_path / "c.json", {"signature": "", "scores": {"am:da": [0.2, 0.4], "da:am": [0.9, 0.9]}})
    cli(
        *["step", "comet-means", tmp_path / "c.json", "--directions", "am,sv:da da:am", "--resamples", 10],
        *["--model", tmp_path / "model", "--translations", tmp_path, "--corpus", tmp_path],
        *["--output", tmp_path / "comet"],
    )
    scores = read_result(tmp_path / "comet/scores.csv").set_index("source")
    assert scores["value"].dropna().to_dict() == {"am": pytest.approx(0.3)}
    assert "cannot read" in scores["note"]["da"] and scores["note"]["sv"] == "out of order"


def test_score_takes_its_model_from_the_shared_cache(tiny_bert, cli, tmp_path, monkeypatch):
    entry = tmp_path / "models/google-bert--bert-base-multilingual-cased"
    shutil.copytree(tiny_bert, entry)
    config = transformers.AutoConfig.from_pretrained(entry, num_hidden_layers=9)
    transformers.BertModel(config).save_pretrained(entry)
    monkeypatch.setenv("MTDIFFICULTY_CACHE", str(tmp_path))

    def scored(lines):
        write_lines(tmp_path / "text", lines)
        return cli("score", tmp_path / "text", "--reference", tmp_path / "text", "--bertscore")

    assert float(scored(sentences("da", 2)).stdout.splitlines()[-1].split(",")[1]) == pytest.approx(
        1, abs=0.01
    )
    english = scored(["Only the real model reads this."])
    assert english.stdout.endswith("bertscore,,\n") and "cannot read" in english.stderr


def test_auto_keeps_the_precision_of_the_studys_first_scoring_job(tiny_bert, cli, tmp_path, monkeypatch):
    results = tmp_path / "results/toy"
    write_json(results / "settings.json", {})
    for name in ("test.da", "da/sv.txt"):
        write_lines(tmp_path / name, sentences("da", 2))
    for run, has_bf16 in ("first", False), ("second", True):
        monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda has_bf16=has_bf16: has_bf16)
        cli(
            *["step", "bertscore", "--directions", "sv:da", "--translations", tmp_path, "--corpus", tmp_path],
            *["--model", tiny_bert, "--settings", '{"model": "tiny", "layer": 2, "rows": null}'],
            *[
                "--resamples",
                0,
                "--precision",
                "auto",
                "--device",
                "cpu",
                "--output",
                results / "scores" / run,
            ],
        )
        assert read_result(results / "scores" / run / "scores.csv")["signature"][0].endswith("_fp32")


def test_the_layer_follows_bert_scores_table_or_is_asked_for():
    def layer(**settings):
        return load_study({"scoring": {"bertscore": settings}}).scoring.bertscore.layer

    assert layer() == 9
    assert (
        layer(model="FacebookAI/xlm-roberta-large")
        == bert_score.utils.model2layers["xlm-roberta-large"]
        == 17
    )
    assert layer(model="models/mt5-small/") == 8
    assert layer(model="xlm-roberta-large", layer=3) == layer(model="mine", layer=3) == 3
    with pytest.raises(UserError, match=r"bertscore\.layer: bert-score's table has no layer for 'mine'"):
        layer(model="mine")


def test_a_layer_that_the_model_lacks_is_refused(tiny_bert):
    with pytest.raises(UserError, match="layer is 9, but tiny has 3"):
        BertScorer(tiny_bert, "tiny", 9, CPU, False)


def test_weights_that_the_folder_lacks_are_not_made_up(tiny_bert, tmp_path):
    folder = shutil.copytree(tiny_bert, tmp_path / "bert")
    weights = load_file(folder / "model.safetensors")
    kept = {name: values for name, values in weights.items() if not re.match("pooler|encoder.layer.2", name)}
    save_file(kept, folder / "model.safetensors")
    BertScorer(folder, "tiny", 2, CPU, False)
    with pytest.raises(UserError, match="lacks 16 of the model's weights"):
        BertScorer(folder, "tiny", 3, CPU, False)


def test_of_a_model_with_a_decoder_only_the_encoder_counts(tiny_bert, tmp_path):
    tokenizer, references, lines = (
        transformers.AutoTokenizer.from_pretrained(tiny_bert),
        *(sentences("da", 9, n) for n in (0, 1)),
    )
    tokenizer.save_pretrained(tmp_path)
    config = transformers.BartConfig(vocab_size=len(tokenizer), **BART_SHAPE | {"encoder_layers": 2})
    transformers.BartModel(config).save_pretrained(tmp_path)
    found = BertScorer(tmp_path, "bart", 1, CPU, False).measure({"s": lines}, references, None, 0)
    expected = bert_score.score(lines, references, model_type=str(tmp_path), num_layers=1)[2].numpy()
    assert found["s"].sentences == pytest.approx(expected, abs=1e-5)


def test_a_folder_without_its_tokenizer_is_refused(tiny_bert, tmp_path):
    folder = shutil.copytree(
        tiny_bert, tmp_path / "bert", ignore=shutil.ignore_patterns("tokenizer*", "vocab*")
    )
    with pytest.raises(UserError, match="lacks the tokenizer's files"):
        BertScorer(folder, "tiny", 2, CPU, False)


def test_roberta_reads_a_space_before_the_first_word_and_no_more_than_fits(tmp_path):
    references, lines = sentences("da", 9), [" ".join(sentences("da", 30)), *sentences("da", 8, 1)]
    special = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    bpe = tokenizers.ByteLevelBPETokenizer()
    bpe.train_from_iterator(references, vocab_size=400, special_tokens=special, show_progress=False)
    learnt = json.loads(bpe.to_str())["model"]
    subwords = {"vocab": learnt["vocab"], "merges": list(map(tuple, learnt["merges"]))}
    model = transformers.RobertaModel(
        transformers.RobertaConfig(vocab_size=400, max_position_embeddings=66, initializer_range=0.2, **SIZES)
    )
    # The second is what bert-score asks of the first, in a form that transformers 5 still heeds.
    for name, options in ("plain", {}), ("spaced", {"add_prefix_space": True, "model_max_length": 64}):
        model.save_pretrained(tmp_path / name)
        transformers.RobertaTokenizer(**subwords, **options).save_pretrained(tmp_path / name)
    found = BertScorer(tmp_path / "plain", "roberta", 2, CPU, False).measure(
        {"s": lines}, references, None, 0
    )
    expected = bert_score.score(lines, references, model_type=str(tmp_path / "spaced"), num_layers=2)[
        2
    ].numpy()
    assert found["s"].sentences == pytest.approx(expected, abs=1e-5)


@pytest.mark.external
def test_the_default_model_gives_bert_scores_multilingual_default(cli, tmp_path):
    outputs, references = (
        ["Kissa istuu matolla.", "Han gik hjem."],
        ["Kissa makaa lattialla.", "Hun cyklede hjem i går."],
    )
    for name, lines in (("outputs", outputs), ("references", references)):
        (tmp_path / name).write_text("\n".join(lines))
    row = cli(
        "score", tmp_path / "outputs", "--reference", tmp_path / "references", "--bertscore"
    ).stdout.splitlines()[-1]
    layer = bert_score.utils.model2layers[bert_score.utils.lang2model["fi"]]
    expected = bert_score.score(
        outputs, references, model_type="google-bert/bert-base-multilingual-cased", num_layers=layer
    )
    assert float(row.split(",")[1]) == pytest.approx(float(expected[2].mean()), abs=0.002)
