"""What a fine-tuned system and its baseline cost. One direction is sampled; the others go by their bytes."""

from collections.abc import Iterator
from pathlib import Path

from mtdifficulty.config.finetuning import FinetunedSystem
from mtdifficulty.cost.measuring import epoch_seconds, reading_seconds, search_seconds
from mtdifficulty.cost.record import Cost
from mtdifficulty.cost.scoring import scoring_costs
from mtdifficulty.cost.trial import Trial, size
from mtdifficulty.models.bart.model import Bart
from mtdifficulty.models.bart.steps import PreparedDirection
from mtdifficulty.models.bart.weights import read_layout


def finetuning_costs(trial: Trial, pretrained: Path, pairs: dict[str, Path]) -> Iterator[Cost]:
    """`pairs` has the prepared folder of each language that is paired with that of pre-training."""
    study, hardware, system = trial.study, trial.hardware, trial.study.systems[trial.system]
    assert isinstance(system, FinetunedSystem)
    directions = [
        PreparedDirection(pairs[system.other_language(*d)], *d) for d in system.directions_in(study)
    ]
    sampled, layout = directions[0], read_layout(pretrained, system.dropout)

    def files(direction: PreparedDirection, split: str) -> tuple[Path, Path]:
        return (
            direction.folder / f"{split}.{direction.source}",
            direction.folder / f"{split}.{direction.target}",
        )

    def mean_scale(split: str) -> float:
        return (
            sum(size(*files(one, split)) for one in directions)
            / len(directions)
            / size(*files(sampled, split))
        )

    model = Bart(layout, len(sampled.joint.subwords))
    model.randomise()
    model.to(hardware.device)
    data, runs = sampled.training_data(system.training, layout.positions), 2 * len(study.seeds)
    epoch = epoch_seconds(model, data, system.training, hardware, system.batches_per_update)
    jobs, beams = runs * len(directions), study.decoding.beams
    yield trial.training_cost("finetune", jobs, model, epoch * mean_scale("train"), system.training)
    held_out = [*sampled.encoded("valid", sampled.source), *sampled.encoded("test", sampled.source)]
    searches = sum(search_seconds(model, held_out, beam, hardware) for beam in beams) * mean_scale("test")
    kept = size(*(path for folder in (pretrained, *pairs.values()) for path in folder.glob("[!.]*")))
    note = "its disk is the prepared text and the pretrained model"
    yield trial.cost("translate_finetuned", jobs * len(beams), jobs * searches, disk=kept, note=note)
    sides = (
        sampled.encoded("valid", code)[: system.cka_sentences] for code in (sampled.source, sampled.target)
    )
    reading = reading_seconds(model, next(sides), next(sides), hardware)
    yield trial.cost("cka", jobs // 2, jobs // 2 * 3 * reading)  # of three models
    test_sets = [files(one, "test") for one in directions]
    corpora = len({other if other in system.corpora else None for other in pairs})
    yield from scoring_costs(trial, runs * len(beams), test_sets, corpora)
