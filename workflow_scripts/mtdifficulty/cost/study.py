"""A whole study's estimate."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from mtdifficulty.config.study import Study
from mtdifficulty.config.systems import ScratchSystem
from mtdifficulty.cost.record import Cost
from mtdifficulty.cost.scoring import scoring_costs
from mtdifficulty.cost.scratch import scratch_costs
from mtdifficulty.cost.typical import typical_direction
from mtdifficulty.models.hardware import Hardware


def study_costs(
    study: Study, results: Path, scratch: Path, hardware: Hardware, start_up: float
) -> Iterator[Cost]:
    """The rules that ask for a device, and the disk.

    `scratch` is a temporary folder, and `start_up` the seconds until a job can begin.
    """
    corpus = results / "corpus"
    if study.corpus is not None:
        source, target = typical_direction(study, corpus, scratch)
        yield Cost("", "split_corpus", 1, 0, 0, sum(path.stat().st_size for path in corpus.iterdir()))
    for name, system in study.systems.items():
        if isinstance(system, ScratchSystem):
            for cost in scratch_costs(study, name, source, target, hardware, start_up):
                if system.engine == "fairseq" and cost.rule in ("train", "translate"):
                    note = f"not estimated; the built-in engine would take {cost.seconds or 0:.0f} s or more"
                    cost = replace(
                        cost, rule=f"{cost.rule}_fairseq", seconds=None, most_seconds=None, note=note
                    )
                yield cost
            runs = len(study.seeds) * len(study.decoding.beams)
            yield from scoring_costs(study, name, runs, corpus, target.test, hardware, start_up)
        elif system.kind == "translations":
            yield from scoring_costs(study, name, 1, corpus, target.test, hardware, start_up)
        elif system.kind != "scores":
            yield Cost(name, system.kind, 0, None, None, None, "not estimated")
