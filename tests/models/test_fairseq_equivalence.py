"""The built-in engine against the real fairseq-train and fairseq-generate, from the same weights."""

import math
import random

import pytest
import torch

from fairseq_setup import make_recipe, running_fairseq, word_for_word
from mtdifficulty.config.systems import Subwords
from mtdifficulty.models.engine.batches import make_batches
from mtdifficulty.models.engine.beam_search import translate
from mtdifficulty.models.engine.loss import smoothed_loss
from mtdifficulty.models.engine.run_files import Pairs
from mtdifficulty.models.engine.training import Trainer
from mtdifficulty.models.engine.transformer import Transformer
from mtdifficulty.models.fairseq import commands as fairseq_commands
from mtdifficulty.models.fairseq.weights import from_fairseq, to_fairseq
from mtdifficulty.models.hardware import Hardware
from mtdifficulty.models.subwords import BOS, EOS, PAD, SPECIALS, Vocabulary, train_subwords

pytestmark = pytest.mark.external
CPU = Hardware(torch.device("cpu"), bf16=False)
SIZES = 61, 53
POST_UNTIED = {"norm": "post", "tie_output": False}
PRE_TIED = {"norm": "pre", "tie_output": True}


@pytest.fixture(scope="module")
def fairseq():
    with running_fairseq() as worker:
        yield worker


def random_pairs(rows, seed=0):
    draw = random.Random(seed)
    return Pairs(
        *(
            [[*draw.choices(range(SPECIALS - 1, size), k=draw.randint(0, 14)), EOS] for _ in range(rows)]
            for size in SIZES
        )
    )


def fairseq_reports(fairseq, recipe, pairs, model=None, sizes=SIZES):
    reports = []
    start = None if model is None else (0, {"model": to_fairseq(model.state_dict())})
    valid = random_pairs(16, seed=1)
    fairseq_commands.train(fairseq, (pairs, valid), sizes, recipe, 1, lambda r: not reports.append(r), start)
    return reports


def ten_updates(fairseq, recipe, our_recipe=None):
    """All pairs make one batch, so an epoch is one update. Returns each quantity's largest difference."""
    torch.manual_seed(0)
    model, pairs, valid = Transformer(recipe.model, *SIZES), random_pairs(40), random_pairs(16, seed=1)
    reports = fairseq_reports(fairseq, recipe, pairs, model)
    assert [report.updates for report in reports] == list(range(11))
    settings = (our_recipe or recipe).training
    (batch,) = make_batches(pairs.sources, pairs.targets, 4000, CPU.device)
    valid_batches = make_batches(valid.sources, valid.targets, 4000, CPU.device)
    before = {name: tensor.clone() for name, tensor in to_fairseq(model.state_dict()).items()}

    (smoothed_loss(model(batch), batch.labels, settings.label_smoothing) / len(batch.labels)).backward()
    gradients = to_fairseq({name: parameter.grad for name, parameter in model.named_parameters()})
    model.zero_grad()
    # After one update, Adam's mean is the gradient times 1 − β₁.
    their_gradients = {
        n: mean / (1 - recipe.training.betas[0]) for n, mean in reports[1].state["exp_avg"].items()
    }
    assert set(gradients) == set(their_gradients)

    trainer = Trainer(model, [batch], settings, 1, CPU)
    losses = [trainer.validation_loss(valid_batches) - reports[0].valid_loss]
    for report in reports[1:]:
        losses.append(trainer.run_epoch(report.epoch) - report.train_loss)
        losses.append(trainer.validation_loss(valid_batches) - report.valid_loss)
    ours, theirs = to_fairseq(model.state_dict()), reports[-1].state["model"]
    # Softmax ignores a key's bias, so its gradient is rounding error, which Adam scales up.
    effective = [name for name in ours if not name.endswith("k_proj.bias")]
    differences = {
        "loss": max(map(abs, losses)),
        "gradients": max((gradients[n] - their_gradients[n]).abs().max() for n in ours),
        "relative gradients": max(
            (gradients[n] - their_gradients[n]).norm() / gradients[n].norm() for n in effective
        ),
        "weights": max((ours[n] - theirs[n]).abs().max() for n in ours),
        "relative movement": max(
            (ours[n] - theirs[n]).norm() / (ours[n] - before[n]).norm() for n in effective
        ),
    }
    print({name: f"{value:.1e}" for name, value in differences.items()})  # shown by pytest -s
    return {name: float(value) for name, value in differences.items()}


@pytest.mark.parametrize(
    ("model", "training"),
    [
        (POST_UNTIED, {}),
        (POST_UNTIED, {"learning_rate": 5e-4, "warmup_updates": 4, "validation_beam": 3}),
        (
            PRE_TIED,
            {"learning_rate": 5e-4, "schedule": "linear", "betas": (0.8, 0.98), "label_smoothing": 0.1},
        ),
    ],
)
def test_loss_gradients_and_ten_updates_agree(fairseq, model, training):
    differences = ten_updates(fairseq, make_recipe(model, max_epochs=10, **training))
    assert differences.pop("relative movement") < 1e-3
    assert max(differences.values()) < 1e-4, differences


def test_the_comparison_notices_a_slightly_different_recipe(fairseq):
    recipe = make_recipe(POST_UNTIED, max_epochs=10, learning_rate=5e-4)
    other = make_recipe(POST_UNTIED, max_epochs=10, learning_rate=5.2e-4, label_smoothing=0.19)
    differences = ten_updates(fairseq, recipe, other)
    assert differences.pop("relative movement") > 1e-2
    assert min(differences.values()) > 1e-4, differences


@pytest.mark.parametrize(
    ("schedule", "factors"),
    [
        ("inverse_sqrt", [0, 1 / 2, 1, (2 / 3) ** 0.5, (2 / 4) ** 0.5]),
        ("linear", [0, 1 / 2, 1, 2 / 3, 1 / 3]),
    ],
)
def test_these_warm_ups_start_from_zero_as_documented(fairseq, schedule, factors):
    recipe = make_recipe({}, schedule=schedule, warmup_updates=2, max_epochs=5, learning_rate=1e-3)
    rates = [report.next_rate for report in fairseq_reports(fairseq, recipe, random_pairs(8))]
    assert rates[:5] == pytest.approx([1e-3 * factor for factor in factors])


@pytest.mark.parametrize("model", [POST_UNTIED, PRE_TIED])
def test_initial_weights_have_the_same_distribution(fairseq, model):
    wide = {"encoder_layers": 1, "decoder_layers": 1, "width": 256, "feed_forward": 384}
    recipe = make_recipe(model | wide, max_epochs=1)
    theirs = fairseq_reports(fairseq, recipe, random_pairs(8))[0].state["model"]
    torch.manual_seed(0)
    built = Transformer(recipe.model, *SIZES).state_dict()
    ours = to_fairseq(built)
    assert {n: t.shape for n, t in ours.items()} == {n: t.shape for n, t in theirs.items()}
    for name, tensor in theirs.items():
        # The two-sample Kolmogorov-Smirnov distance, within its bound for p = 1e-5.
        first, second = (values.flatten().sort().values for values in (tensor, ours[name]))
        both = torch.cat([first, second])
        gaps = torch.searchsorted(first, both, right=True) - torch.searchsorted(second, both, right=True)
        assert gaps.abs().max() / len(first) < math.sqrt(math.log(2e5) / len(first)), name
        if "embed_tokens" in name:
            assert not tensor[PAD].any() and not ours[name][PAD].any()
    assert all(torch.equal(built[name], tensor) for name, tensor in from_fairseq(ours, built).items())


@pytest.mark.parametrize("budget", [40, 333])
def test_batches_have_the_same_sizes(fairseq, budget):
    pairs = random_pairs(150)
    recipe = make_recipe({"encoder_layers": 1, "decoder_layers": 1}, batch_tokens=budget, max_epochs=1)
    ours = [len(batch.rows) for batch in make_batches(pairs.sources, pairs.targets, budget, CPU.device)]
    assert fairseq_reports(fairseq, recipe, pairs)[0].batch_sizes == ours
    assert len(set(ours)) > 1


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """A model that has learnt the task, and held-out sources."""
    sides = []
    for text in word_for_word(2300, seed=0):
        path = tmp_path_factory.mktemp("subwords") / "model"
        path.write_bytes(train_subwords(text, Subwords(vocabulary=100, character_coverage=1)))
        sides.append((Vocabulary(path), text))
    sources, targets = (vocabulary.encode(text) for vocabulary, text in sides)
    shape = PRE_TIED | {"encoder_layers": 1, "decoder_layers": 2, "width": 48}
    recipe = make_recipe(
        shape, optimizer="muon", learning_rate=5e-3, schedule="linear", max_epochs=8, label_smoothing=0.1
    )
    torch.manual_seed(0)
    model = Transformer(recipe.model, *(len(vocabulary) for vocabulary, _ in sides))
    trainer = Trainer(
        model, make_batches(sources[300:], targets[300:], 500, CPU.device), recipe.training, 1, CPU
    )
    for epoch in range(1, 9):
        trainer.run_epoch(epoch)
    outputs = sides[1][0].decode([found.tokens for found in translate(model, sources[:300], 5, CPU)])
    stems = [[word[2::-1] for word in output.split() if word != "ja"] for output in outputs]
    assert sum(words == source.split() for words, source in zip(stems, sides[0][1], strict=False)) > 200
    return model, sources[:300]


def same_outputs(fairseq, model, sources, beam):
    both = zip(
        fairseq_commands.generate(fairseq, model, sources, beam),
        translate(model, sources, beam, CPU),
        strict=True,
    )
    same = [(theirs, ours) for theirs, ours in both if theirs.tokens == ours.tokens]
    for theirs, ours in same:
        assert theirs.log_probability == pytest.approx(ours.log_probability, rel=1e-5, abs=1e-4)
        assert theirs.cut_off == ours.cut_off
    print(f"{len(same)} of {len(sources)} outputs are the same")
    return [theirs for theirs, _ in same]


@pytest.mark.parametrize("beam", [1, 5, 12])
def test_beam_search_gives_the_same_outputs(fairseq, trained, beam):
    model, sources = trained
    assert len(same_outputs(fairseq, model, sources, beam)) >= 0.99 * len(sources)


def test_the_length_limit_follows_each_sentence(fairseq):
    torch.manual_seed(0)
    model = Transformer(make_recipe(POST_UNTIED | {"decoder_layers": 1}).model, *SIZES)
    model.output.detach()[[BOS, EOS]] = 0  # never among the best, so every output is cut off
    sources = [[5] * length + [EOS] for length in (9, 0, 30, 2)]
    found = same_outputs(fairseq, model, sources, 2)
    assert [(len(one.tokens), one.cut_off) for one in found] == [
        (50, True),
        (23, True),
        (113, True),
        (29, True),
    ]


def test_a_sentence_beyond_fairseqs_default_positions_is_translated(fairseq, trained):
    model, sources = trained
    long = [*sources[0][:-1] * (1030 // len(sources[0][:-1]) + 1), EOS]
    assert len(same_outputs(fairseq, model, [sources[1], long, sources[2]], 1)) == 3
