"""What a pretrained system's sweep costs. One direction is sampled, and the others go by their bytes."""

import time
from collections.abc import Iterator
from pathlib import Path

from mtdifficulty.config.hub import HubSystem
from mtdifficulty.cost.measuring import scaled_seconds
from mtdifficulty.cost.record import Cost
from mtdifficulty.cost.scoring import scoring_costs
from mtdifficulty.cost.trial import Trial, size
from mtdifficulty.files import read_lines
from mtdifficulty.models.hub.pretrained import Pretrained
from mtdifficulty.models.hub.sweep import Sweep

_SECONDS = 3.0  # larger batches are quicker a sentence, so a short sample would mislead


def hub_costs(
    trial: Trial, model: Path, converted: Path | None, direction: tuple[str, str]
) -> Iterator[Cost]:
    settings, beams = trial.study.systems[trial.system], trial.study.decoding.beams
    source, target = direction
    assert isinstance(settings, HubSystem)
    directions, (sampled,) = settings.directions_in(trial.study), trial.test_sets([direction])
    lines, device = read_lines(sampled[0]), trial.hardware.device.type
    sweep = Sweep(Pretrained(model, settings), converted, trial.scratch, 0, device, trial.threads)
    list(sweep.translate([min(lines, key=len)], source, [target], [1]))  # which loads the weights
    loading = time.process_time() - trial.start_up

    def translate(rows: list[int]) -> None:
        list(sweep.translate([lines[row] for row in rows], source, [target], beams))

    test_sets = trial.test_sets(directions)
    work = (
        scaled_seconds(translate, lines, _SECONDS) * sum(size(*pair) for pair in test_sets) / size(*sampled)
    )
    loads = len({(pair[0], settings.model_for(*pair)) for pair in directions})
    stored = 3 * len(beams) * size(*(reference for _, reference in test_sets))  # as subwords and as text
    note = f"by {source}-{target}, in {settings.precision}"
    yield trial.cost("translate_hub", len(dict(directions)), work + loads * loading, disk=stored, note=note)
    yield from scoring_costs(trial, len(beams), test_sets)
