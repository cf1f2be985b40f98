"""Our BART against that of transformers."""

import json
import shutil
from fractions import Fraction

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file

from mtdifficulty import downloads
from mtdifficulty.models.bart.model import Bart
from mtdifficulty.models.bart.representations import pooled_states
from mtdifficulty.models.bart.steps import PreparedDirection
from mtdifficulty.models.bart.weights import PretrainedBart, read_layout
from mtdifficulty.models.engine.batches import make_batches
from mtdifficulty.models.engine.beam_search import translate
from mtdifficulty.models.hardware import Hardware
from tiny_bart import save_bart
from toy_corpus import sentences

CPU = torch.device("cpu")
LAYOUTS = pytest.mark.parametrize("layout", ["bart", "mbart"])
TEXT = [*sentences("en", 5), "Version 12, café au lait."]


@torch.no_grad()
def their_outputs(folder, model, source, target):
    """One unpadded pair, as their tokenizer numbers it."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    source, target = (tokenizer.encode(text, add_special_tokens=False) for text in (source, target))
    return model(
        input_ids=torch.tensor([[*source, tokenizer.eos_token_id]]),
        decoder_input_ids=torch.tensor([[tokenizer.eos_token_id, *target]]),
        output_hidden_states=True,
    )


@torch.no_grad()
def largest_difference(folder, theirs, prepared, text):
    """Between the logits on known subwords, ours from one padded batch."""
    pair = PreparedDirection(prepared, "da", "en")
    assert pair.joint.new > 0
    ours = PretrainedBart(folder).model(pair.joint.rows, pair.joint.new)
    encoded = pair.codec("en").encode(text)
    (batch,) = make_batches(encoded, encoded[::-1], 1000, CPU)
    expected = [their_outputs(folder, theirs, text[row], text[::-1][row]).logits[0] for row in batch.rows]
    known = ours(batch)[:, : len(pair.joint.rows)]
    return float((known - torch.cat(expected)[:, pair.joint.rows]).abs().max())


@LAYOUTS
def test_logits_equal_those_of_transformers(barts, prepare, tmp_path, layout):
    assert prepare(barts[layout][0]).exit_code == 0
    assert largest_difference(*barts[layout], tmp_path / "prepared", TEXT) < 1e-4


def test_other_numbers_for_the_special_subwords_and_relu(prepare, tmp_path):
    specials = ["<s>", "</s>", "<mask>", "<pad>", "<unk>"]
    theirs = save_bart(tmp_path / "model", specials=specials, activation_function="relu")
    assert prepare(tmp_path / "model").exit_code == 0
    assert largest_difference(tmp_path / "model", theirs, tmp_path / "prepared", TEXT) < 1e-4


@pytest.mark.external
def test_the_logits_of_the_real_bart_base(prepare, tmp_path):
    folder = downloads.cache_folder(None) / "models" / "facebook--bart-base"
    if not folder.exists():
        downloads.download_model("facebook/bart-base", folder)
    assert prepare(folder).exit_code == 0
    theirs = transformers.BartForConditionalGeneration.from_pretrained(folder).eval()
    text = ["The committee adopted the report on 12 May.", "Turn the light off", "A café, naïvely: 東京!"]
    print(difference := largest_difference(folder, theirs, tmp_path / "prepared", text))
    assert difference < 1e-4


@LAYOUTS
def test_pooled_states_are_those_of_transformers_without_padding(barts, prepare, tmp_path, layout):
    folder, theirs = barts[layout]
    prepare(folder)
    pair = PreparedDirection(tmp_path / "prepared", "da", "en")
    encoded = pair.codec("en").encode(TEXT)
    ours = pooled_states(PretrainedBart(folder).model(pair.joint.rows), encoded, encoded[::-1], CPU)
    assert len(ours) == 9

    seen = {}
    decoder, encoder = theirs.model.decoder.layers[1], theirs.model.encoder.layers[1]
    after_self_attention = decoder.encoder_attn if layout == "bart" else decoder.encoder_attn_layer_norm
    with (
        encoder.register_forward_hook(lambda m, i, output: seen.update(encoder=output)),
        after_self_attention.register_forward_pre_hook(
            lambda m, i, named: seen.update(attended=i[0] if i else named["hidden_states"]), with_kwargs=True
        ),
    ):
        for row, (source, target) in enumerate(zip(TEXT, TEXT[::-1], strict=True)):
            found = their_outputs(folder, theirs, source, target)
            expected = {("encoder", layer): found.encoder_hidden_states[layer] for layer in (0, 1)}
            expected |= {("decoder", layer): found.decoder_hidden_states[layer] for layer in (0, 1)}
            expected |= {("encoder", 2): seen["encoder"], ("decoder_self_attention", 2): seen["attended"]}
            for place, states in expected.items():
                np.testing.assert_allclose(ours[place][row], states[0].mean(0), atol=1e-5, err_msg=str(place))


@LAYOUTS
def test_step_by_step_decoding_scores_as_transformers_does_and_stays_within_the_positions(barts, layout):
    folder, theirs = barts[layout]
    ours = PretrainedBart(folder).model(range(theirs.config.vocab_size))
    sources = [[*range(10, 50), 2], [20, 21, 2]]
    found = translate(ours, sources, 2, Hardware(CPU, False))
    assert [len(hypothesis.tokens) for hypothesis in found] == [63, 29]
    for source, hypothesis in zip(sources, found, strict=True):
        inputs = {"input_ids": [source], "decoder_input_ids": [[2, *hypothesis.tokens]]}
        logits = theirs(**{name: torch.tensor(ids) for name, ids in inputs.items()}).logits[0].detach()
        expected = logits.log_softmax(1)[range(len(logits)), [*hypothesis.tokens, 2]].sum()
        assert hypothesis.log_probability == pytest.approx(float(expected), abs=1e-3)


def test_the_baseline_has_the_same_parameters_drawn_as_transformers_draws_them(barts):
    folder, theirs = barts["bart"]
    baseline = Bart(read_layout(folder), theirs.config.vocab_size)
    baseline.randomise()
    fresh = transformers.BartForConditionalGeneration(theirs.config)
    ours, expected = (torch.cat([p.detach().flatten() for p in m.parameters()]) for m in (baseline, fresh))
    assert (len(ours), (ours == 1).sum(), (ours == 0).sum()) == (
        len(expected),
        (expected == 1).sum(),
        (expected == 0).sum(),
    )
    torch.testing.assert_close(ours[ours != 1].std(), expected[expected != 1].std(), rtol=0.02, atol=0)


def test_new_embeddings_are_random_and_like_the_known_ones(barts):
    bart = PretrainedBart(barts["bart"][0])
    torch.manual_seed(0)
    first, second = (bart.model(range(300), 2000).decoder.embeddings.detach() for _ in range(2))
    assert torch.equal(first[:300], bart.embeddings[:300]) and not torch.equal(first[300:], second[300:])
    torch.testing.assert_close(first[300:].std(0), first[:300].std(0), rtol=0.1, atol=0)


def edit_config(**changes):
    def edit(folder):
        path = folder / "config.json"
        path.write_text(json.dumps(json.loads(path.read_text()) | changes))

    return edit


def as_pickle(folder, **more):
    torch.save(load_file(folder / "model.safetensors") | more, folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()


def test_pytorchs_own_format_gives_the_same_weights(barts, tmp_path):
    folder, original = barts["bart"]
    as_pickle(shutil.copytree(folder, tmp_path / "model"))
    assert torch.equal(PretrainedBart(tmp_path / "model").embeddings, original.model.shared.weight)


def untie(folder):
    weights = load_file(folder / "model.safetensors")
    head = {"lm_head.weight": weights["model.shared.weight"] + 1}
    save_file({name: tensor.clone() for name, tensor in weights.items()} | head, folder / "model.safetensors")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (edit_config(model_type="t5"), "of the type 't5'. Only bart and mbart"),
        (edit_config(model_type="marian"), "of the type 'marian'"),
        (edit_config(activation_function="swish"), "does not describe a BART"),
        (edit_config(encoder_layers=3), "do not fit its config.json"),
        (edit_config(model_type="mbart"), "do not fit its config.json"),
        (lambda folder: (folder / "config.json").write_text("{"), "does not describe a BART"),
        (lambda folder: as_pickle(folder, more=Fraction(1, 2)), "more than tensors"),
        (lambda folder: (folder / "model.safetensors").unlink(), "has neither"),
        (lambda folder: (folder / "model.safetensors").write_text("version https://git-lfs"), "damaged"),
        (lambda folder: [path.unlink() for path in folder.glob("tokenizer*")], "lacks the tokenizer's files"),
        (untie, "one table of embeddings"),
    ],
)
def test_a_model_that_will_not_do_is_refused(barts, prepare, tmp_path, damage, message):
    damage(shutil.copytree(barts["bart"][0], tmp_path / "model"))
    result = prepare(tmp_path / "model")
    assert result.exit_code == 1 and message in result.stderr
    assert not (tmp_path / "prepared").exists()


def test_a_held_out_sentence_beyond_the_positions_is_refused(barts, prepare):
    result = prepare(barts["bart"][0], more=[(" ".join(sentences("da", 20)), "short")])
    assert result.exit_code == 1 and "Line 11 of test.da" in result.stderr and "for 64" in result.stderr


def test_a_model_of_another_language_is_refused(barts, prepare):
    result = prepare(barts["mbart"][0], more=[("ja", "это не тот язык " * 3)] * 20)
    assert result.exit_code == 1 and "cannot read the en text" in result.stderr
