import math

import pytest
import torch
from torch.nn import functional

from mtdifficulty.config import load_study
from mtdifficulty.models.engine.layers import Dropout
from mtdifficulty.models.engine.loss import smoothed_loss
from mtdifficulty.models.engine.optimizer import orthogonalise, rate_factor
from mtdifficulty.models.engine.transformer import Transformer, sinusoids


def test_the_default_is_the_size_of_fairseqs_transformer():
    with torch.device("meta"):
        model = Transformer(load_study().model, 8000, 8000)
    assert round(sum(parameter.numel() for parameter in model.parameters()) / 1e6, 1) == 56.4


def test_positions_start_at_two_with_sines_then_cosines():
    expected = [math.sin(2), math.sin(2e-4), math.cos(2), math.cos(2e-4)]
    assert sinusoids(3, 4, torch.device("cpu"))[0].tolist() == pytest.approx(expected, abs=1e-6)


def test_the_loss_and_its_gradient_are_pytorchs_with_the_smoothing_rescaled():
    torch.manual_seed(0)
    logits, labels = torch.randn(6, 11, requires_grad=True), torch.randint(11, (6,))
    ours = smoothed_loss(logits, labels, 0.2) / 6
    theirs = functional.cross_entropy(logits, labels, label_smoothing=0.2 * 11 / 10)
    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(torch.autograd.grad(ours, logits), torch.autograd.grad(theirs, logits))


def test_dropout_drops_its_share_keeps_the_mean_and_follows_the_seed():
    dropout, ones = Dropout(0.2), torch.ones(301, 333)
    torch.manual_seed(1)
    first, second = dropout(ones), dropout(ones)
    torch.manual_seed(1)
    assert torch.equal(dropout(ones), first) and not torch.equal(first, second)
    assert (first == 0).float().mean() == pytest.approx(0.2, abs=0.005)
    assert first.mean() == pytest.approx(1, abs=0.01)
    assert torch.equal(dropout.eval()(ones), ones)


@pytest.mark.parametrize("shape", [(2, 8, 24), (2, 24, 8)])
def test_muon_keeps_the_singular_vectors_and_evens_the_values(shape):
    torch.manual_seed(0)
    matrices = torch.randn(shape)
    left, _, right = torch.linalg.svd(matrices, full_matrices=False)
    values = left.mT @ orthogonalise(matrices) @ right.mT
    torch.testing.assert_close(values, torch.eye(8).expand(2, 8, 8), atol=0.35, rtol=0)


@pytest.mark.parametrize(
    ("schedule", "expected"),
    [
        ("fixed", [0.25, 1, 1, 1]),
        ("inverse_sqrt", [0.25, 1, 0.5, 0.4]),
        ("linear", [0.25, 1, 10 / 21, 1 / 21]),
    ],
)
def test_schedules(schedule, expected):
    settings = load_study({"training": {"schedule": schedule, "warmup_updates": 4}}).training
    assert [rate_factor(settings, update, 25) for update in (1, 4, 16, 25)] == pytest.approx(expected)
