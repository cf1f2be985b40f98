"""What a system that is trained from scratch costs. Its direction of median size stands for all."""

import random
from collections.abc import Iterator
from dataclasses import replace

from mtdifficulty.config.systems import ScratchSystem, Training
from mtdifficulty.cost.measuring import epoch_seconds, reading_seconds, search_seconds
from mtdifficulty.cost.record import Cost
from mtdifficulty.cost.scoring import scoring_costs
from mtdifficulty.cost.trial import Trial, size
from mtdifficulty.files import read_lines
from mtdifficulty.models.engine.batches import Sentences
from mtdifficulty.models.engine.run_files import Side, read_training_data
from mtdifficulty.models.engine.transformer import Transformer
from mtdifficulty.models.subwords import Vocabulary, train_subwords

_SUBWORD_ROWS = 8000


def scratch_costs(trial: Trial) -> Iterator[Cost]:
    study, hardware = trial.study, trial.hardware
    system, recipe, seeds = study.systems[trial.system], study.recipe(trial.system), len(study.seeds)
    assert isinstance(system, ScratchSystem)
    models, targets = seeds * len(study.directions), seeds * len(study.target_languages)
    by_size = sorted(study.directions, key=lambda direction: size(*trial.test_sets([direction])[0]))
    (source, sources), (target, references) = (_language(trial, code) for code in by_size[len(by_size) // 2])

    def trained(rule: str, jobs: int, given: Side | None, settings: Training) -> tuple[Transformer, Cost]:
        data = read_training_data(given, target, settings)
        model = Transformer(recipe.model, *data.vocabularies).to(hardware.device)
        epoch = epoch_seconds(model, data, settings, hardware)
        return model, trial.training_cost(rule, jobs, model, epoch, settings)

    model, training = trained("train", models, source, recipe.training)
    beams = study.decoding.beams
    if system.engine == "fairseq":
        yield trial.not_estimated("train_fairseq", models, training.disk_bytes)
        yield trial.not_estimated("translate_fairseq", targets * len(beams))
    else:
        yield training
        searches = sum(search_seconds(model, sources, beam, hardware) for beam in beams)
        yield trial.cost("translate", targets * len(beams), models * searches)
    if "xmi" in study.scoring.metrics:
        settings, fp32 = recipe.for_language_model().training, replace(hardware, bf16=False)
        alone, training = trained("train_language_model", targets, None, settings)
        yield training
        work = models * reading_seconds(model, sources, references, fp32)
        yield trial.cost("xmi", targets, work + targets * reading_seconds(alone, None, references, fp32))
    yield from scoring_costs(trial, seeds * len(beams), trial.test_sets(study.directions))


def _language(trial: Trial, code: str) -> tuple[Side, Sentences]:
    """Its files and its test set, with subwords that are learnt on a sample."""
    side = Side(trial.scratch / code, trial.corpus / f"train.{code}", trial.corpus / f"valid.{code}")
    rows = read_lines(side.train)
    sample = random.Random(0).sample(rows, min(_SUBWORD_ROWS, len(rows)))
    side.subwords.write_bytes(train_subwords(sample, trial.study.subwords))
    return side, Vocabulary(side.subwords).encode(read_lines(trial.corpus / f"test.{code}"))
