"""Both back ends, on tiny models of every family, against teacher forcing, `generate` and each other."""

import json

import pytest
import torch
import transformers

import tiny_hub_models as tiny
from mtdifficulty import UserError
from mtdifficulty.config.hub import HubSystem
from mtdifficulty.models.engine.beam_search import Hypothesis
from mtdifficulty.models.hub import conversion
from mtdifficulty.models.hub.ctranslate2_search import CTranslate2Search
from mtdifficulty.models.hub.pretrained import Pretrained
from mtdifficulty.models.hub.search import Batcher, Task
from mtdifficulty.models.hub.transformers_search import TransformersSearch, load_model
from toy_corpus import sentences

SENTENCES = sentences("da", 10)
BEAMS = [3, 1, 4]
PROMPT = "Translate the following English source text to Finnish:\nEnglish:\n{}\nFinnish:"
# From each family's own documentation: the source's code, the input, and what the decoder is given.
FAMILIES = {
    "nllb": ("eng_Latn", "{}", ["</s>", "fin_Latn"]),
    "m2m100": ("en", "{}", ["</s>", "__fi__"]),
    "mbart": ("en_XX", "{}", ["fi_FI"]),
    "mbart50": ("en_XX", "{}", ["</s>", "fi_FI"]),
    "marian": (None, "{}", ["<pad>"]),
    "t5": (None, "translate English to Finnish: {}", ["<pad>"]),
    "llama": (None, f"<s><user>{PROMPT}<end><assistant>", None),
    "gemma2": (None, f"<s><user>{PROMPT}<end><assistant>", None),
}


def pretrained(folder, **settings):
    return Pretrained(folder, HubSystem(kind="hub", model=folder.name, **settings))


def problem(folder):
    return json.loads((folder / "conversion.json").read_text())["problem"]


def back_ends(ours, converted):
    conversion.convert(ours, converted, 1)
    assert problem(converted) is None
    fast = CTranslate2Search(converted / "model", ours.has_encoder, "cpu", "fp32", 1)
    return fast, TransformersSearch(load_model(ours, torch.float32))


@torch.no_grad()
def teacher_forced(model, tokenizer, family, sentence, found):
    """The log-probability of the output with each end that the model has; one sentence, so no padding."""
    code, template, given = FAMILIES[family]
    if code:
        tokenizer.src_lang = code
    inputs = tokenizer.encode(template.format(sentence))
    before = tokenizer.convert_tokens_to_ids(given) if given else inputs
    read = torch.tensor([before + found.tokens])
    logits = (model(torch.tensor([inputs]), decoder_input_ids=read) if given else model(read)).logits[0]
    if family == "marian":
        logits = logits[:, :-1]  # padding, the last subword, is an addition by transformers
    steps = logits.log_softmax(1)[len(before) - 1 :]
    total = sum(float(steps[place, token]) for place, token in enumerate(found.tokens))
    ends = tokenizer.convert_tokens_to_ids(["</s>"] if given else ["</s>", "<end>"])
    return [total] if found.cut_off else [total + float(steps[-1, end]) for end in ends]


def generated(model, family, task, beam):
    """By transformers' own search, one sentence and one beam size at a time."""
    model.generation_config = transformers.GenerationConfig()
    if family == "marian":
        model.final_logits_bias[0, -1] = -1e9
    settings = transformers.GenerationConfig(
        num_beams=beam,
        early_stopping=beam > 1,
        max_new_tokens=task.limit + (task.tag is not None),
        decoder_start_token_id=task.start,
        forced_bos_token_id=task.tag,
        eos_token_id=task.ends,
        pad_token_id=task.ends[0],
    )
    outputs = []
    for row in task.inputs:
        inputs = torch.tensor([row])
        tokens = model.generate(inputs, attention_mask=torch.ones_like(inputs), generation_config=settings)
        given = len(row) if task.start is None else 1 + (task.tag is not None)
        outputs.append([token for token in tokens[0, given:].tolist() if token not in task.ends])
    return outputs


@pytest.mark.parametrize("family", FAMILIES)
def test_the_back_ends_agree_and_match_teacher_forcing(tmp_path, family):
    folder = tiny.save(getattr(tiny, family), tmp_path / family)
    ours = pretrained(folder, max_length=6)
    fast, plain = back_ends(ours, tmp_path / "converted")
    auto = transformers.AutoModelForSeq2SeqLM if ours.has_encoder else transformers.AutoModelForCausalLM
    model = auto.from_pretrained(folder, attn_implementation="eager")
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    task = ours.task(SENTENCES, ours.wording("en", "fi"))
    seen = []
    together = [
        zip(*found, strict=True) for found in (fast(task, BEAMS), Batcher(plain, 400).translate(task, BEAMS))
    ]
    for beam, one, other in zip(BEAMS, *together, strict=True):
        assert [h.tokens for h in other] == generated(model, family, task, beam)
        assert [(h.tokens, h.cut_off) for h in one] == [(h.tokens, h.cut_off) for h in other]
        for sentence, found in zip(SENTENCES * 2, one + other, strict=True):
            expected = teacher_forced(model, tokenizer, family, sentence, found)
            assert min(abs(found.log_probability - value) for value in expected) < 1e-3
            assert found.cut_off == (len(found.tokens) == 6)
        seen += one
    assert any(len(found.tokens) > 1 and not found.cut_off for found in seen)


@pytest.mark.parametrize("family", FAMILIES)
def test_where_an_empty_output_is_likely_neither_back_end_nor_batch_matters(tmp_path, family):
    folder = tiny.save(getattr(tiny, family), tmp_path / family, ends_at_once=0.2)
    ours = pretrained(folder, max_length=8)
    fast, plain = back_ends(ours, tmp_path / "converted")
    task, beams = ours.task(sentences("da", 20), ours.wording("en", "fi")), [3, 5, 7]
    batched, alone, other = (
        [[found.tokens for found in own] for own in Batcher(search, tokens).translate(task, beams)]
        for search, tokens in ((fast, 10**6), (fast, 1), (plain, 10**6))
    )
    assert batched == alone == other


def test_beams_share_the_prefixes_that_they_have_in_common(tmp_path):
    ours = pretrained(tiny.save(tiny.t5, tmp_path / "t5"), max_length=6)
    model, task, rows = load_model(ours, torch.float32), ours.task(SENTENCES, ours.wording("en", "fi")), []
    model.lm_head.register_forward_hook(lambda module, inputs, logits: rows.append(len(logits)))

    def cost(*beams):
        rows.clear()
        TransformersSearch(model)(task, beams)
        return sum(rows)

    assert cost(4) <= cost(1, 2, 3, 4) < 0.6 * sum(map(cost, (1, 2, 3, 4)))
    model.lm_head.weight.data[3] = torch.nan
    with pytest.raises(UserError, match="not numbers"):
        cost(1)


def test_a_conversion_that_changes_the_model_is_not_used(tmp_path, monkeypatch):
    def other_model(self, *arguments, **options):
        self._model.lm_head.weight.data *= 1.5
        return self._model

    monkeypatch.setattr(conversion._Converter, "load_model", other_model)
    conversion.convert(pretrained(tiny.save(tiny.llama, tmp_path / "m")), tmp_path / "converted", 1)
    assert "after conversion" in problem(tmp_path / "converted")
    assert not (tmp_path / "converted/model").exists()


def with_room_for(most, error, sizes):
    def search(task, beams):
        sizes.append(len(task.inputs))
        if len(task.inputs) > most:
            raise error
        return [[Hypothesis(row, -1.0, False)] for row in task.inputs]

    return search


TASK = Task([[number] * (3 if number % 2 else 4) for number in range(16)], 0, None, [2], 9)


@pytest.mark.parametrize(
    "error",
    [
        torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB"),
        RuntimeError("CUDA failed with error out of memory"),
        MemoryError(),
    ],
)
def test_running_out_of_memory_shrinks_the_batch_for_good(error):
    sizes = []
    batcher = Batcher(with_room_for(5, error, sizes), 1000)
    assert [found.tokens for (found,) in batcher.translate(TASK, [2])] == TASK.inputs
    batcher.translate(TASK, [2])
    assert sizes == [16, 8, *[4, 4, 5, 3] * 2]


def test_no_room_at_all_is_explained_and_other_errors_pass():
    with pytest.raises(UserError, match="single sentence"):
        Batcher(with_room_for(0, MemoryError(), []), 1000).translate(TASK, [2])
    with pytest.raises(RuntimeError, match="shape"):
        Batcher(with_room_for(8, RuntimeError("shape"), []), 1000).translate(TASK, [2])
