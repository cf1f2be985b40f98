"""What a training job reads and writes, whichever engine runs it."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import NamedTuple

from mtdifficulty import UserError
from mtdifficulty.arguments import Machine, ModelInput
from mtdifficulty.config.systems import Training
from mtdifficulty.files import atomic_folder, read_lines, write_json, write_lines, write_rows
from mtdifficulty.models.engine.batches import Sentences
from mtdifficulty.models.engine.beam_search import Hypothesis
from mtdifficulty.models.engine.checkpoints import load_model, save_model
from mtdifficulty.models.engine.transformer import Transformer
from mtdifficulty.models.hardware import Hardware, set_up
from mtdifficulty.models.progress import Epoch, Progress, Summary
from mtdifficulty.models.subwords import Codec, Vocabulary

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class TrainingJob(Machine):
    """What every training step is given, whichever engine runs it."""

    language: str  # the target's, for BLEU
    seed: int
    version: int  # another version's saved state is not resumed
    output: Path

    def hardware(self, precision: str) -> Hardware:
        return set_up(self.device, precision, self.threads, self.output)


class Side(NamedTuple):
    """One language's files for training."""

    subwords: Path
    train: Path
    valid: Path


@dataclass(frozen=True)
class Pairs:
    sources: Sentences | None  # a language model has none
    targets: Sentences


@dataclass(frozen=True)
class TrainingData:
    train: Pairs
    valid: Pairs
    dropped_pairs: int
    references: list[str]  # the validation targets, as written
    source_vocabulary: int | None
    target_vocabulary: Codec

    @property
    def vocabularies(self) -> tuple[int | None, int]:
        return self.source_vocabulary, len(self.target_vocabulary)


def read_training_data(
    source: Side | None, target: Side, settings: Training, codecs: Sequence[Codec] = ()
) -> TrainingData:
    """Over-long training pairs are dropped and counted; validation pairs never are.

    A row that an added language lacks is an empty line, and is no pair.

    `codecs` take the place of the sides' SentencePiece models.
    """
    sides = [target] if source is None else [source, target]
    vocabularies = codecs or [Vocabulary(side.subwords) for side in sides]

    def read(paths: list[Path]) -> list[list[str]]:
        columns = list(map(read_lines, paths))
        if len(columns[0]) != len(columns[-1]) or not (rows := list(filter(all, zip(*columns, strict=True)))):
            counts = " and ".join(
                f"{path} has {len(column)}" for path, column in zip(paths, columns, strict=True)
            )
            raise UserError(f"Training needs equal numbers of lines, above 0, but {counts}.")
        return list(map(list, zip(*rows, strict=True)))

    def encoded(columns: list[list[str]]) -> list[tuple[list[int], ...]]:
        sides = zip(vocabularies, columns, strict=True)
        return list(zip(*(vocabulary.encode(column) for vocabulary, column in sides), strict=True))

    def pairs(rows: list[tuple[list[int], ...]]) -> Pairs:
        return Pairs(None if source is None else [row[0] for row in rows], [row[-1] for row in rows])

    train, valid = encoded(read([side.train for side in sides])), read([side.valid for side in sides])
    limit = min(settings.max_length, settings.batch_tokens)
    kept = [row for row in train if max(map(len, row)) <= limit]
    if not kept:
        raise UserError(
            f"Every training pair is over {limit} subwords. Raise training.max_length and batch_tokens."
        )
    log.info(
        "Training on %d pairs; %d over %d subwords are dropped.", len(kept), len(train) - len(kept), limit
    )
    return TrainingData(
        pairs(kept),
        pairs(encoded(valid)),
        len(train) - len(kept),
        valid[-1],
        None if source is None else len(vocabularies[0]),
        vocabularies[-1],
    )


def write_run(folder: Path, model: Transformer, progress: Progress, data: TrainingData) -> None:
    write_rows(
        folder / "epochs.csv",
        [field.name for field in fields(Epoch)],
        (asdict(e).values() for e in progress.epochs),
    )
    summary = Summary(
        progress.best_epoch,
        progress.stopped_epoch,
        len(progress.epochs),
        len(data.train.targets),
        data.dropped_pairs,
        sum(parameter.numel() for parameter in model.parameters()),
        round(sum(record.seconds for record in progress.epochs), 3),
    )
    write_json(folder / "summary.json", asdict(summary))
    save_model(folder / "model.safetensors", model)
    log.info("Kept epoch %d of %d.", progress.best_epoch, len(progress.epochs))


def write_translations(
    folder: Path, source: str, found: Sequence[Hypothesis], vocabulary: Codec, precision: str
) -> None:
    write_lines(folder / f"{source}.txt", vocabulary.decode([hypothesis.tokens for hypothesis in found]))
    bits = {"bf16": 16, "fp32": 32}[precision]
    details = ((round(hypothesis.log_probability, 5), int(hypothesis.cut_off), bits) for hypothesis in found)
    write_rows(folder / f"{source}.csv", ["log_probability", "cut_off", "precision_bits"], details)


def translate_test_set(
    sources: Sequence[ModelInput],
    target_subwords: Path,
    search: Callable[[Transformer, Sentences], Sequence[Hypothesis]],
    hardware: Hardware,
    output: Path,
) -> None:
    """`search` is an engine's beam search. It gets each source's model on the hardware's device."""
    target_vocabulary = Vocabulary(target_subwords)
    with atomic_folder(output) as temporary:
        for source in sources:
            vocabulary = Vocabulary(source.subwords)
            model = load_model(source.weights, (len(vocabulary), len(target_vocabulary)), hardware.device)
            found = search(model, vocabulary.encode(read_lines(source.text)))
            write_translations(temporary, source.language, found, target_vocabulary, hardware.precision)
            log.info("From %s: %d sentences.", source.language, len(found))
