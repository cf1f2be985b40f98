"""Each shortcut for the CPU against PyTorch's plain operation, which is what a GPU runs."""

import math
import platform
import random
from contextlib import contextmanager
from types import SimpleNamespace
from unittest.mock import patch

import pytest
import torch
from torch.nn import functional

from mtdifficulty.config import load_study
from mtdifficulty.models import operators
from mtdifficulty.models.engine.batches import make_batches
from mtdifficulty.models.engine.beam_search import largest, translate
from mtdifficulty.models.engine.loss import sentence_bits, smoothed_loss
from mtdifficulty.models.engine.matmul import bucket_size, fixed_weights, linear
from mtdifficulty.models.engine.transformer import Transformer
from mtdifficulty.models.hardware import Hardware
from mtdifficulty.models.subwords import EOS
from toy_corpus import tiny_study

CPU = Hardware(torch.device("cpu"), bf16=False)


@contextmanager
def as_on_a_gpu():
    plain = functional.scaled_dot_product_attention
    with (
        patch.object(torch.Tensor, "is_cpu", False),
        patch.object(functional, "scaled_dot_product_attention", wraps=plain) as attention,
    ):
        yield
    assert attention.called


def random_sentences(count, longest, vocabulary, seed):
    draw = random.Random(seed)
    return [[*draw.choices(range(3, vocabulary), k=draw.randint(0, longest)), EOS] for _ in range(count)]


def random_model(vocabularies, **settings):
    torch.manual_seed(0)
    settings |= {"encoder_layers": 2, "decoder_layers": 2, "dropout": 0}
    return Transformer(load_study(tiny_study(model=settings)).model, *vocabularies)


def loss_and_gradients(model, batch, hardware=CPU):
    with hardware.autocast():
        logits = model.logits(model.decoder_states(batch))
    loss = smoothed_loss(logits, batch.labels, 0.1) / len(batch.labels)
    return loss, torch.cat([part.flatten() for part in torch.autograd.grad(loss, list(model.parameters()))])


@pytest.mark.parametrize("source_vocabulary", [30, None])
@pytest.mark.parametrize(("norm", "count", "longest"), [("pre", 1, 0), ("post", 8, 5), ("pre", 24, 70)])
def test_packed_rows_give_the_loss_and_gradients_of_padded_ones(source_vocabulary, norm, count, longest):
    model = random_model((source_vocabulary, 900), norm=norm, tie_output=norm == "pre")
    sources = source_vocabulary and random_sentences(count, longest, 30, 1)
    (batch,) = make_batches(sources, random_sentences(count, longest, 900, 2), 9999, CPU.device)
    with as_on_a_gpu():
        expected = loss_and_gradients(model, batch)
    torch.testing.assert_close(loss_and_gradients(model, batch), expected, atol=2e-6, rtol=1e-4)
    loss, gradients = loss_and_gradients(model, batch, Hardware(CPU.device, bf16=True))
    assert loss.item() == pytest.approx(expected[0].item(), rel=0.01)
    assert 0 < (gradients - expected[1]).norm() < 0.1 * expected[1].norm()


@pytest.mark.parametrize("norm", ["pre", "post"])
def test_in_bf16_every_parameter_keeps_its_gradient_over_a_large_batch(norm):
    model = random_model((30, 30), norm=norm)
    (batch,) = make_batches(*(random_sentences(400, 20, 30, seed) for seed in (1, 2)), 9999, CPU.device)
    sizes = [parameter.numel() for parameter in model.parameters()]
    exact, rough = (loss_and_gradients(model, batch, Hardware(CPU.device, bf16))[1] for bf16 in (False, True))
    errors = [
        float((a - b).norm() / a.norm()) for a, b in zip(exact.split(sizes), rough.split(sizes), strict=True)
    ]
    assert len(batch.labels) > 4000 and max(errors) < 0.05


@pytest.mark.parametrize("beam", [1, 4])
def test_long_searches_that_end_at_different_times_score_as_teacher_forcing_does(beam):
    model, sources = random_model((30, 2000)), random_sentences(45, 12, 30, 3)
    found = translate(model, sources, beam, CPU)
    assert len({len(one.tokens) for one in found}) > 8
    batches = make_batches(sources, [[*one.tokens, EOS] for one in found], 9999, CPU.device)
    with as_on_a_gpu():
        assert [one.tokens for one in translate(model, sources, beam, CPU)] == [one.tokens for one in found]
        expected = (sentence_bits(model, batches) * -math.log(2)).tolist()
    assert [one.log_probability for one in found] == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("relu", [False, True])
@pytest.mark.parametrize("outputs", [5, 40])
def test_a_linear_layer_and_its_gradients(relu, outputs):
    torch.manual_seed(0)
    inputs = [torch.randn(shape, requires_grad=True) for shape in ((7, 12), (outputs, 12), (outputs,))]
    ours, theirs = linear(*inputs, relu), functional.linear(*inputs).clamp(min=0 if relu else -math.inf)
    torch.testing.assert_close(ours, theirs)
    direction = torch.randn_like(ours)
    torch.testing.assert_close(*(torch.autograd.grad(result, inputs, direction) for result in (ours, theirs)))


def test_prepared_weights_do_not_outlive_their_block():
    states, weight = torch.ones(2, 3), torch.ones(4, 3)
    for value in (1, 2):
        weight.fill_(value)
        with fixed_weights():
            assert linear(states, weight).unique().item() == 3 * value


@pytest.mark.parametrize("size", [30, 1920, 1999, 10_000])
def test_largest_is_topk(size):
    torch.manual_seed(0)
    values = torch.randn(6, size)
    values[1], values[2] = values[1].sort().values, values[2].sort(descending=True).values
    values[3, :-12] = -math.inf
    torch.testing.assert_close(largest(values, 10), tuple(values.topk(10)))


def test_bucket_sizes_are_few_and_at_most_an_eighth_larger():
    assert all(count <= bucket_size(count) <= count * 9 / 8 for count in range(5000))
    assert len({bucket_size(count) for count in range(2049, 4097)}) == 32


PROBES = [operators.has_onednn_linear, operators.has_softmax_backward, operators.has_layer_norm]
PRIVATE_OPERATORS = [
    (torch.ops.mkldnn, "_linear_pointwise"),
    (torch.ops.mkldnn, "_reorder_linear_weight"),
    (torch.ops.mkldnn, "_is_mkldnn_bf16_supported"),
    (torch.ops.aten, "threshold_backward"),
    (torch.ops.aten, "native_layer_norm_backward"),
    (torch, "native_layer_norm"),
    (torch, "_softmax_backward_data"),
]


@pytest.fixture
def fresh_probes():
    for probe in PROBES:
        probe.cache_clear()
    yield
    for probe in PROBES:
        probe.cache_clear()


def break_operator(monkeypatch, owner, name, fault):
    real = getattr(owner, name)

    def broken(*arguments):
        if fault == "new signature":
            return real(*arguments, unknown=True)
        result = real(*arguments)
        if isinstance(result, bool):
            return False
        if isinstance(result, tuple):
            return -result[0], *result[1:]
        return real(-arguments[0], *arguments[1:])

    broken.default = broken
    if fault != "removed":
        monkeypatch.setattr(owner, name, broken)
    elif owner is torch:
        monkeypatch.delattr(owner, name)
    else:  # a namespace of torch.ops would look a deleted operator up again
        others = {other: getattr(owner, other) for space, other in PRIVATE_OPERATORS if space is owner}
        del others[name]
        monkeypatch.setattr(torch.ops, owner.name, SimpleNamespace(**others))


def test_the_installed_pytorch_passes_every_probe_without_drawing_random_numbers(fresh_probes, caplog):
    before = torch.get_rng_state()
    with torch.inference_mode(), Hardware(CPU.device, bf16=True).autocast():
        assert operators.has_softmax_backward() and operators.has_layer_norm()
        assert operators.has_onednn_linear(torch.float32) == (platform.machine() == "x86_64")
        operators.has_onednn_linear(torch.bfloat16)  # depends on the processor
    assert not caplog.records and torch.equal(before, torch.get_rng_state())


@pytest.mark.parametrize("fault", ["removed", "new signature", "wrong result"])
@pytest.mark.parametrize(("owner", "name"), PRIVATE_OPERATORS, ids=[name for _, name in PRIVATE_OPERATORS])
def test_results_stay_right_without_a_private_operator(fresh_probes, monkeypatch, caplog, owner, name, fault):
    model, sources = random_model((30, 40)), random_sentences(8, 5, 30, 1)
    (batch,) = make_batches(sources, random_sentences(8, 5, 40, 2), 9999, CPU.device)
    with as_on_a_gpu():
        expected, outputs = loss_and_gradients(model, batch), translate(model, sources, 2, CPU)
    break_operator(monkeypatch, owner, name, fault)
    torch.testing.assert_close(loss_and_gradients(model, batch), expected, atol=2e-6, rtol=1e-4)
    assert [one.tokens for one in translate(model, sources, 2, CPU)] == [one.tokens for one in outputs]
    loss, gradients = loss_and_gradients(model, batch, Hardware(CPU.device, bf16=True))
    assert loss.item() == pytest.approx(expected[0].item(), rel=0.01)
    assert (gradients - expected[1]).norm() < 0.1 * expected[1].norm()
    if platform.machine() == "x86_64" and (name, fault) != ("_is_mkldnn_bf16_supported", "wrong result"):
        assert 1 <= caplog.text.count("fast path is off") <= 2  # once per precision at most


def test_the_public_layer_norm_keeps_its_gradients_over_a_large_bf16_batch(fresh_probes, monkeypatch):
    break_operator(monkeypatch, torch, "native_layer_norm", "removed")
    test_in_bf16_every_parameter_keeps_its_gradient_over_a_large_batch("pre")


@pytest.mark.parametrize("has_bf16", [False, True])
def test_bf16_support_is_read_from_the_public_capabilities_as_a_fallback(monkeypatch, has_bf16):
    monkeypatch.delattr(torch.cpu, "_is_avx512_bf16_supported", raising=False)
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": has_bf16}, raising=False)
    assert operators.cpu_has_bf16() == has_bf16
