"""What a system that is trained from scratch costs, with the built-in engine."""

from collections.abc import Iterator
from dataclasses import replace

from mtdifficulty.config.study import Study
from mtdifficulty.config.systems import Training
from mtdifficulty.cost.measuring import epoch_seconds, reading_seconds, search_seconds
from mtdifficulty.cost.record import Cost
from mtdifficulty.cost.typical import Language
from mtdifficulty.models.hardware import Hardware
from mtdifficulty.models.run_files import read_training_data
from mtdifficulty.models.transformer import Transformer


def training_cost(
    name: str, rule: str, jobs: int, model: Transformer, epoch: float, settings: Training, start_up: float
) -> Cost:
    """From the earliest stop that the settings allow, to the latest. `epoch` is in seconds."""
    most = settings.max_epochs
    fewest = min(max(settings.patience + 1, settings.min_epochs), most)
    weights = sum(parameter.nbytes for parameter in model.parameters())
    epochs = " to ".join(map(str, sorted({fewest, most})))
    # Weights, best weights and two moments, and all of them twice while a state replaces the last.
    note = f"{epochs} epochs of {epoch:.1f} s; up to {8 * weights / 1e6:.0f} MB more while a job runs"
    low, high = (jobs * (start_up + count * epoch) for count in (fewest, most))
    return Cost(name, rule, jobs, low, high, jobs * weights, note)


def scratch_costs(
    study: Study, name: str, source: Language, target: Language, hardware: Hardware, start_up: float
) -> Iterator[Cost]:
    recipe, seeds = study.recipe(name), len(study.seeds)
    models, targets = seeds * len(study.directions), seeds * len(study.target_languages)

    def trained(rule: str, jobs: int, given: Language | None, settings: Training) -> tuple[Transformer, Cost]:
        data = read_training_data(None if given is None else given.side, target.side, settings)
        model = Transformer(recipe.model, *data.vocabularies).to(hardware.device)
        epoch = epoch_seconds(model, data, settings, hardware)
        return model, training_cost(name, rule, jobs, model, epoch, settings, start_up)

    def once(rule: str, jobs: int, work: float) -> Cost:
        return Cost(name, rule, jobs, jobs * start_up + work, jobs * start_up + work, 0)

    model, cost = trained("train", models, source, recipe.training)
    yield cost
    searches = [search_seconds(model, source.test, beam, hardware) for beam in study.decoding.beams]
    yield once("translate", targets * len(searches), models * sum(searches))
    if "xmi" in study.scoring.metrics:
        settings, fp32 = recipe.training.model_copy(update={"min_epochs": 1}), replace(hardware, bf16=False)
        alone, cost = trained("train_language_model", targets, None, settings)
        yield cost
        work = models * reading_seconds(model, source.test, target.test, fp32)
        yield once("xmi", targets, work + targets * reading_seconds(alone, None, target.test, fp32))
