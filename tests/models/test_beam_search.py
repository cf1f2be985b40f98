import itertools
import math

import pytest
import torch

from mtdifficulty.config import load_study
from mtdifficulty.models.engine.batches import make_batches, pad
from mtdifficulty.models.engine.beam_search import search, translate
from mtdifficulty.models.engine.loss import sentence_bits
from mtdifficulty.models.engine.transformer import Transformer
from mtdifficulty.models.hardware import Hardware
from mtdifficulty.models.subwords import EOS
from toy_corpus import tiny_study

CPU = Hardware(torch.device("cpu"), bf16=False)
SOURCES = [[4, 5, 6, 4, 5, EOS], [6, EOS], [5, 5, 4, EOS], [EOS], [4, 6, EOS], [6, 6, 5, 4, EOS]]


def random_model(seed, norm="post"):
    torch.manual_seed(seed)
    return Transformer(load_study(tiny_study(model={"norm": norm, "decoder_layers": 2})).model, 7, 6)


def log_probabilities(model, source, outputs):
    """By teacher forcing, which uses no cache."""
    batches = make_batches([source] * len(outputs), [[*output, EOS] for output in outputs], 9999, CPU.device)
    return (sentence_bits(model, batches) * -math.log(2)).tolist()


@pytest.mark.parametrize(("seed", "norm"), [(0, "post"), (1, "pre"), (2, "post"), (3, "pre")])
def test_a_beam_wider_than_the_space_is_exhaustive_search(seed, norm):
    model, limits = random_model(seed, norm), [4, 3, 4, 2, 4, 1]
    found = search(model, pad(SOURCES), torch.tensor(limits), beam=200)
    for source, limit, hypothesis in zip(SOURCES, limits, found, strict=True):
        outputs = [
            list(o) for length in range(1, limit + 1) for o in itertools.product((3, 4, 5), repeat=length)
        ]
        scored = zip(log_probabilities(model, source, outputs), outputs, strict=True)
        total, best = max(scored, key=lambda pair: pair[0] / (len(pair[1]) + 1))
        assert hypothesis.tokens == best
        assert hypothesis.log_probability == pytest.approx(total, abs=1e-4)
        assert hypothesis.cut_off == (len(best) == limit)


def test_beam_one_is_greedy():
    model = random_model(4).eval()
    for source, hypothesis in zip(SOURCES, translate(model, SOURCES, 1, CPU), strict=True):
        output = []
        while len(output) < 3 * len(source) + 20:
            (batch,) = make_batches([source], [[*output, EOS]], 999, CPU.device)
            first = EOS if output else EOS + 1
            if (token := first + int(model(batch)[-1, first:].argmax())) == EOS:
                break
            output.append(token)
        assert hypothesis.tokens == output


@pytest.mark.parametrize("seed", range(3))
def test_a_batch_gives_what_each_sentence_gives_alone_in_input_order(seed):
    model = random_model(seed)
    for source, hypothesis in zip(SOURCES, translate(model, SOURCES, 3, CPU), strict=True):
        assert hypothesis.tokens == translate(model, [source], 3, CPU)[0].tokens
        assert [hypothesis.log_probability] == pytest.approx(
            log_probabilities(model, source, [hypothesis.tokens]), abs=1e-3
        )
