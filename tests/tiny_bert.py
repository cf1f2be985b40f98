"""A BERT with random weights that knows the toy corpus's words of one language."""

import torch
import transformers

from toy_corpus import lexicon

SIZES = {"hidden_size": 16, "num_hidden_layers": 3, "num_attention_heads": 2, "intermediate_size": 32}


def save_bert(folder, language):
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *lexicon(language)]
    torch.manual_seed(0)
    settings = transformers.BertConfig(vocab_size=len(words), initializer_range=0.2, **SIZES)
    transformers.BertModel(settings).save_pretrained(folder)
    vocabulary = {word: number for number, word in enumerate(words)}
    transformers.BertTokenizer(vocab=vocabulary, model_max_length=32).save_pretrained(folder)
