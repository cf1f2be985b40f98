"""Tiny models of the real classes of each family, saved as on the hub."""

import json

import sentencepiece
import tokenizers
import torch
import transformers

from toy_corpus import lexicon, sentences

LANGUAGES = ["da", "sv", "fi"]
NLLB_CODES = {"da": "dan_Latn", "sv": "swe_Latn", "fi": "fin_Latn"}
SPECIAL = ["<s>", "<pad>", "</s>", "<unk>"]
BART_SHAPE = {
    **dict.fromkeys(["encoder_layers", "decoder_layers"], 1),
    **dict.fromkeys(["encoder_attention_heads", "decoder_attention_heads"], 2),
    **dict.fromkeys(["d_model", "encoder_ffn_dim", "decoder_ffn_dim"], 32),
    **dict.fromkeys(["dropout", "attention_dropout", "encoder_layerdrop", "decoder_layerdrop"], 0.0),
    "max_position_embeddings": 128,
}
DECODER_SHAPE = {
    "num_hidden_layers": 1,
    "hidden_size": 32,
    "intermediate_size": 32,
    "num_attention_heads": 2,
    "num_key_value_heads": 1,
    "head_dim": 16,
    "initializer_range": 0.3,
    "tie_word_embeddings": False,
}
CHAT = (
    "<s>{% for turn in messages %}<{{ turn.role }}>{{ turn.content }}<end>{% endfor %}"
    "{% if add_generation_prompt %}<assistant>{% endif %}"
)
TEXT = [line for language in LANGUAGES for line in sentences(language, 60)]
WORDS = sorted({f"▁{word}" for language in LANGUAGES for word in lexicon(language)})


def _bpe(special, size):
    tokenizer = tokenizers.SentencePieceBPETokenizer()
    tokenizer.train_from_iterator(TEXT, vocab_size=size, special_tokens=special, show_progress=False)
    return tokenizer


def _sentencepiece(folder):
    """A model's file and its pieces."""
    path = folder / "pieces.spm"
    with path.open("wb") as stream:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(TEXT), model_writer=stream, vocab_size=40, num_threads=1, minloglevel=2
        )
    model = sentencepiece.SentencePieceProcessor(model_file=str(path))
    return str(path), [model.id_to_piece(number) for number in range(3, 40)]


def _vocabulary_file(folder, pieces):
    (folder / "vocab.json").write_text(json.dumps({piece: number for number, piece in enumerate(pieces)}))
    return str(folder / "vocab.json")


def nllb(folder, init_std=0.3):
    bpe = json.loads(_bpe(SPECIAL, 400).to_str())["model"]
    tokenizer = transformers.NllbTokenizer(
        vocab=bpe["vocab"],
        merges=[tuple(pair) for pair in bpe["merges"]],
        extra_special_tokens=["eng_Latn", *NLLB_CODES.values(), "zho_Hans"],
    )
    config = transformers.M2M100Config(vocab_size=len(tokenizer), init_std=init_std, **BART_SHAPE)
    return transformers.M2M100ForConditionalGeneration(config), tokenizer


def m2m100(folder):
    path, pieces = _sentencepiece(folder)
    tokenizer = transformers.M2M100Tokenizer(_vocabulary_file(folder, SPECIAL + pieces), path)
    config = transformers.M2M100Config(vocab_size=len(SPECIAL + pieces) + 108, init_std=0.3, **BART_SHAPE)
    return transformers.M2M100ForConditionalGeneration(config), tokenizer


def _mbart(tokenizer_class, start):
    tokenizer = tokenizer_class(vocab=[(piece, -1.0) for piece in [*SPECIAL, "▁", *WORDS]])
    config = transformers.MBartConfig(
        vocab_size=len(tokenizer),
        init_std=0.3,
        decoder_start_token_id=start,
        normalize_before=True,
        **BART_SHAPE,
    )
    return transformers.MBartForConditionalGeneration(config), tokenizer


def mbart(folder):
    return _mbart(transformers.MBartTokenizer, None)


def mbart50(folder):
    return _mbart(transformers.MBart50Tokenizer, 2)


def marian(folder, targets=()):
    path, pieces = _sentencepiece(folder)
    pieces = ["</s>", "<unk>", *(f">>{code}<<" for code in targets), *pieces, "<pad>"]
    tokenizer = transformers.MarianTokenizer(path, path, _vocabulary_file(folder, pieces))
    last = len(pieces) - 1
    config = transformers.MarianConfig(
        vocab_size=len(pieces),
        pad_token_id=last,
        decoder_start_token_id=last,
        init_std=0.2,
        scale_embedding=True,
        **BART_SHAPE,
    )
    return transformers.MarianMTModel(config), tokenizer


def t5(folder):
    letters = [chr(code) for code in range(ord("A"), ord("z") + 1)]
    pieces = ["<pad>", "</s>", "<unk>", "▁", *letters, *WORDS]
    tokenizer = transformers.T5Tokenizer(vocab=[(piece, -1.0) for piece in pieces], extra_ids=0)
    shape = {"d_model": 32, "d_kv": 16, "d_ff": 32, "num_layers": 1, "num_heads": 2}
    config = transformers.T5Config(vocab_size=len(tokenizer), decoder_start_token_id=0, **shape)
    return transformers.T5ForConditionalGeneration(config), tokenizer


def _chat_model(config_class, **more):
    """Its end of turn is in the chat template alone, and its own settings ask for sampling."""
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=_bpe([*SPECIAL, "<end>", "<user>", "<assistant>"], 60)._tokenizer,
        **dict(zip(["bos_token", "pad_token", "eos_token", "unk_token"], SPECIAL, strict=True)),
        chat_template=CHAT,
    )
    numbers = {"bos_token_id": 0, "pad_token_id": 1, "eos_token_id": 2}
    config = config_class(vocab_size=len(tokenizer), **numbers, **DECODER_SHAPE, **more)
    model = transformers.AutoModelForCausalLM.from_config(config)
    model.generation_config.update(do_sample=True, temperature=3.0, repetition_penalty=5.0)
    return model, tokenizer


def llama(folder):
    return _chat_model(transformers.LlamaConfig)


def gemma2(folder):
    """The architecture of Tower+."""
    return _chat_model(transformers.Gemma2Config, query_pre_attn_scalar=16, attn_logit_softcapping=2.0)


def olmo(folder):
    """CTranslate2 has no converter for it."""
    return _chat_model(transformers.OlmoConfig)


def _learn_to_end(model, tokenizer, at_once):
    """A few updates on counting from about 8 to 14 in ones and twos, so that outputs differ in length."""
    model.get_input_embeddings().requires_grad_(False)
    optimizer = torch.optim.Adam(model.eval().parameters(), 0.01)
    for _ in range(60):
        read = torch.randint(model.config.vocab_size, (16, 8))
        read[:, 2:] = torch.randint(8, 14, (16, 6))
        counts_on = (read >= 8) & (read < 14)
        labels = torch.where(
            counts_on, read + torch.randint(1, 3, read.shape), torch.randint(8, 11, read.shape)
        )
        labels[labels >= 14] = tokenizer.eos_token_id
        if at_once:
            labels[~counts_on & (torch.rand(read.shape) < at_once)] = tokenizer.eos_token_id
        decoder = {"decoder_input_ids": read} if model.config.is_encoder_decoder else {}
        optimizer.zero_grad()
        model(input_ids=read, labels=labels if decoder else labels.roll(1, 1), **decoder).loss.backward()
        optimizer.step()


def save(family, folder, ends_at_once=0.0, **options):
    """A model that writes noise, and with about the given probability nothing at all."""
    folder.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    model, tokenizer = family(folder, **options)
    _learn_to_end(model, tokenizer, ends_at_once)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def save_trained_nllb(folder):
    """Trained from Danish into both Swedish and Finnish, which only the target's code tells apart."""
    torch.manual_seed(0)
    model, tokenizer = nllb(folder, init_std=0.15)
    tokenizer.src_lang = NLLB_CODES["da"]
    sources, labels = sentences("da", 3000, seed=1) * 2, []
    for target in ("sv", "fi"):
        tokenizer.tgt_lang = NLLB_CODES[target]
        labels += tokenizer(text_target=sentences(target, 3000, seed=1))["input_ids"]
    inputs = tokenizer(sources, padding=True, return_tensors="pt")
    labels = torch.nn.utils.rnn.pad_sequence([torch.tensor(row) for row in labels], True, -100)
    optimizer = torch.optim.Adam(model.parameters(), 0.007)
    for rows in torch.randint(len(labels), (400, 48)):
        optimizer.zero_grad()
        model(**{name: values[rows] for name, values in inputs.items()}, labels=labels[rows]).loss.backward()
        optimizer.step()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder
