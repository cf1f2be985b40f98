"""Fine-tuning's jobs, from files to files. They train and decode as any other model does."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import torch

from mtdifficulty.config.finetuning import FinetuningRecipe
from mtdifficulty.config.systems import Training
from mtdifficulty.files import read_lines, write_lines
from mtdifficulty.files.checksums import checksum
from mtdifficulty.models.bart.model import Bart, BartLayout
from mtdifficulty.models.bart.pretokenizers import read_unmarked
from mtdifficulty.models.bart.vocabulary import JOINT, JointVocabulary
from mtdifficulty.models.bart.weights import PretrainedBart, read_layout, weight_files
from mtdifficulty.models.engine.beam_search import translate
from mtdifficulty.models.engine.checkpoints import ResumeStore, load_model
from mtdifficulty.models.engine.run_files import Side, TrainingData, read_training_data, write_translations
from mtdifficulty.models.engine.steps import Bleu, fit_model, train_once
from mtdifficulty.models.engine.transformer import Transformer
from mtdifficulty.models.hardware import Hardware
from mtdifficulty.models.subwords import Codec


@dataclass(frozen=True)
class Direction:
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
    direction: Direction,
    pretrained: Path,
    baseline: bool,
    recipe: FinetuningRecipe,
    seed: int,
    version: int,
    hardware: Hardware,
    bleu: Bleu,
    resume: Path,
    output: Path,
) -> None:
    """The baseline takes only the pretrained model's layout."""
    layout, joint = read_layout(pretrained, recipe.dropout), direction.joint
    files = [*sorted(direction.folder.glob("[!.]*")), *([] if baseline else weight_files(pretrained))]
    identity: dict[str, object] = {
        **recipe.model_dump(exclude={"training"}),
        **{f"training.{key}": value for key, value in recipe.training},
        "layout": layout.model_dump(),
        "direction": [direction.source, direction.target],
        "seed": seed,
        "data": [checksum(path) for path in files],
        "version": version,
    }

    def train(store: ResumeStore) -> None:
        data = direction.training_data(recipe.training, layout.positions)
        torch.manual_seed(seed)
        if baseline:
            model = Bart(layout, len(joint.subwords))
            model.randomise()
        else:
            model = PretrainedBart(pretrained, recipe.dropout).model(joint.rows, joint.new)
        regime = recipe.batches_per_update, recipe.best_by == "bleu"
        first_epoch = fit_model(model, data, recipe.training, seed, hardware, bleu, store, output, *regime)
        write_lines(output / "first_epoch.txt", first_epoch)

    train_once(train, identity, resume, output)


def translate_held_out(
    direction: Direction, weights: Path, beam: int, hardware: Hardware, folders: dict[str, Path]
) -> None:
    """`folders` says where each split's translation goes."""
    model, codec = direction.trained(weights, hardware.device), direction.codec(direction.target)
    for split, folder in folders.items():
        found = translate(model, direction.encoded(split, direction.source), beam, hardware)
        write_translations(folder, direction.source, found, codec, hardware.precision)
