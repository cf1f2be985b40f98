"""Fine-tuning on the common training loop."""

from dataclasses import replace

import pandas as pd
import pytest
import sacrebleu
import torch

from mtdifficulty.files import read_lines
from mtdifficulty.models.bart.steps import PreparedDirection
from mtdifficulty.models.bart.weights import PretrainedBart
from mtdifficulty.models.engine.batches import make_batches
from mtdifficulty.models.engine.checkpoints import ResumeStore
from mtdifficulty.models.engine.training import Trainer
from mtdifficulty.models.hardware import Hardware
from mtdifficulty.models.progress import Epoch, Progress

CPU = Hardware(torch.device("cpu"), False)


@pytest.fixture
def finetune(barts, prepare, study, cli, tmp_path):
    folder = barts["mbart"][0]
    prepare(folder)

    def run(output, baseline=False, **settings):
        made = study(**settings)
        options = [
            "--source",
            "da",
            "--target",
            "en",
            "--folder",
            tmp_path / "prepared",
            "--pretrained",
            folder,
        ]
        options += [
            "--baseline",
            baseline,
            "--recipe",
            made.systems["bart"].recipe(made.precision).model_dump_json(),
        ]
        options += ["--seed", 1, "--version", 1, "--device", "cpu", "--language", "en"]
        return cli("step", "finetune", *options, "--output", tmp_path / output)

    return run


def test_a_resumed_run_keeps_the_first_epochs_translations(finetune, tmp_path, monkeypatch, caplog):
    settings = {"batches_per_update": 2, "training": {"max_epochs": 5, "schedule": "fixed"}}
    finetune("unbroken", **settings)
    finetune("one", **settings | {"training": {"max_epochs": 1, "schedule": "fixed"}})
    save = ResumeStore.save

    def save_then_die(store, groups, progress):
        save(store, groups, progress)
        if len(progress["epochs"]) == 3:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(ResumeStore, "save", save_then_die)
        assert finetune("resumed", **settings).exit_code != 0
    assert finetune("resumed", **settings).exit_code == 0
    assert "Resuming after epoch 3" in caplog.text
    for name, other in ("first_epoch.txt", "one"), ("model.safetensors", "unbroken"):
        assert (tmp_path / "resumed" / name).read_bytes() == (tmp_path / other / name).read_bytes()
    first = read_lines(tmp_path / "resumed/first_epoch.txt")
    bleu = pd.read_csv(tmp_path / "resumed/epochs.csv")["valid_bleu"]
    assert sacrebleu.corpus_bleu(first, [read_lines(tmp_path / "valid.en")]).score == pytest.approx(bleu[0])
    assert bleu[0] not in bleu[1:].tolist()


def test_only_the_finetuned_model_starts_from_the_pretrained_weights(finetune, barts, tmp_path):
    pair = PreparedDirection(tmp_path / "prepared", "da", "en")
    original = barts["mbart"][1].model.encoder.layers[0].fc1.weight.detach().flatten()
    for baseline, expected in (False, 1), (True, 0):
        assert finetune(f"{baseline}", baseline, training={"max_epochs": 1}).exit_code == 0
        model = pair.trained(tmp_path / f"{baseline}/model.safetensors", CPU.device)
        weights = model.encoder.layers[0].feed_forward[0].weight.detach().flatten()
        assert float(torch.cosine_similarity(weights, original, dim=0)) == pytest.approx(expected, abs=0.1)


def test_an_update_from_several_batches_has_the_gradient_of_one_large_batch(barts, study):
    pairs = [[*range(10, 10 + length), 2] for length in range(1, 9)]
    gradients = []
    for budget, together, count in (1000, 1, 1), (16, 9, 4):
        model = PretrainedBart(barts["bart"][0]).model(range(50))
        batches = make_batches(pairs, pairs, budget, CPU.device)
        trainer = Trainer(model, batches, study().training, 1, CPU, together)
        steps = []
        trainer.optimizer.step = steps.append
        trainer.run_epoch(3)
        assert (len(batches), steps) == (count, [3])
        gradients.append([parameter.grad for parameter in model.parameters()])
    torch.testing.assert_close(*gradients)


@pytest.mark.parametrize(("by_bleu", "best"), [(False, 1), (True, 3)])
def test_the_best_epoch_by_bleu_has_ties_broken_by_the_loss(study, by_bleu, best):
    progress = Progress(study(training={"max_epochs": 9}).systems["bart"].training, 10, by_bleu=by_bleu)
    for epoch, (loss, bleu) in enumerate([(2, 20), (4, 30), (3, 30), (2.5, 29)], start=1):
        progress.add(Epoch(epoch, 1, loss, bleu, 1, 1, "cpu", "fp32"))
    assert progress.best_epoch == best


def test_a_model_that_starts_well_is_not_taken_for_diverged(study):
    progress = Progress(study().training, untrained_loss=1, chance_loss=15)
    record = Epoch(1, 3, 0.5, 50, 1, 1, "cpu", "fp32")  # smoothing alone puts 3 far above 1
    progress.add(record)
    progress.add(replace(record, epoch=2))
    with pytest.raises(Exception, match="diverged"):
        progress.add(replace(record, epoch=3, train_loss=30))
