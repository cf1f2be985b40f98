"""Fine-tuning's jobs, from files to files. They train and decode as any other model does."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import torch

from mtdifficulty.arguments import Machine
from mtdifficulty.config.finetuning import FinetuningRecipe
from mtdifficulty.config.systems import Precision, Training
from mtdifficulty.files import read_lines, write_lines
from mtdifficulty.files.checksums import checksum
from mtdifficulty.models.bart.model import Bart, BartLayout
from mtdifficulty.models.bart.pretokenizers import read_unmarked
from mtdifficulty.models.bart.vocabulary import JOINT, JointVocabulary
from mtdifficulty.models.bart.weights import PretrainedBart, read_layout, weight_files
from mtdifficulty.models.engine import beam_search
from mtdifficulty.models.engine.checkpoints import ResumeStore, load_model
from mtdifficulty.models.engine.run_files import (
    Side,
    TrainingData,
    TrainingJob,
    read_training_data,
    write_translations,
)
from mtdifficulty.models.engine.steps import fit_model, train_once
from mtdifficulty.models.engine.transformer import Transformer
from mtdifficulty.models.hardware import set_up
from mtdifficulty.models.subwords import Codec


@dataclass(frozen=True)
class PreparedDirection:
    folder: Path  # the pair's, as prepare_pair left it
    source: str
    target: str

    @cached_property
    def joint(self) -> JointVocabulary:
        return JointVocabulary.read(self.folder)

    def codec(self, language: str) -> Codec:
        return self.joint.codec(self.folder, language)

    def side(self, language: str) -> Side:
        return Side(self.folder / JOINT, self.folder / f"train.{language}", self.folder / f"valid.{language}")

    def encoded(self, split: str, language: str) -> list[list[int]]:
        return self.codec(language).encode(read_lines(self.folder / f"{split}.{language}"))

    def training_data(self, settings: Training, positions: int) -> TrainingData:
        """Without the pairs that the model has too few positions for."""
        settings = settings.model_copy(update={"max_length": min(settings.max_length, positions)})
        source, target = self.side(self.source), self.side(self.target)
        data = read_training_data(
            source, target, settings, [self.codec(self.source), self.codec(self.target)]
        )
        return replace(data, references=read_unmarked(target.valid))

    def trained(self, weights: Path, device: torch.device) -> Transformer:
        size = len(self.joint.subwords)
        return load_model(weights, (size, size), device, lambda layout, _: Bart(BartLayout(**layout), size))


def finetune(
    job: TrainingJob, direction: PreparedDirection, pretrained: Path, baseline: bool, recipe: FinetuningRecipe
) -> None:
    """Fine-tunes one model, or resumes it. The baseline takes only the pretrained model's layout."""
    hardware = job.hardware(recipe.precision)
    layout, joint = read_layout(pretrained, recipe.dropout), direction.joint
    files = [*sorted(direction.folder.glob("[!.]*")), *([] if baseline else weight_files(pretrained))]
    identity: dict[str, object] = {
        **recipe.model_dump(exclude={"training"}),
        **{f"training.{key}": value for key, value in recipe.training},
        "layout": layout.model_dump(),
        "direction": [direction.source, direction.target],
        "seed": job.seed,
        "data": [checksum(path) for path in files],
        "version": job.version,
    }

    def fit(store: ResumeStore) -> None:
        data = direction.training_data(recipe.training, layout.positions)
        torch.manual_seed(job.seed)
        if baseline:
            model = Bart(layout, len(joint.subwords))
            model.randomise()
        else:
            model = PretrainedBart(pretrained, recipe.dropout).model(joint.rows, joint.new)
        regime = recipe.batches_per_update, recipe.best_by == "bleu"
        first_epoch = fit_model(model, data, recipe.training, job, hardware, store, *regime)
        write_lines(job.output / "first_epoch.txt", first_epoch)

    train_once(fit, identity, job.output)


def translate(
    weights: Path,
    /,
    direction: PreparedDirection,
    beam: int,
    precision: Precision,
    valid: Path,
    test: Path,
    machine: Machine,
) -> None:
    """Translates one direction's dev and test sets, into the folders `valid` and `test`."""
    hardware = set_up(machine.device, precision, machine.threads, test)
    model, codec = direction.trained(weights, hardware.device), direction.codec(direction.target)
    for split, folder in ("valid", valid), ("test", test):
        found = beam_search.translate(model, direction.encoded(split, direction.source), beam, hardware)
        write_translations(folder, direction.source, found, codec, hardware.precision)
