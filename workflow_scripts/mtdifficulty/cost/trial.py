"""The setting in which one system's work is sampled."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mtdifficulty.config.study import Study
from mtdifficulty.config.systems import Training
from mtdifficulty.cost.record import Cost
from mtdifficulty.models.engine.transformer import Transformer
from mtdifficulty.models.hardware import Hardware


@dataclass(frozen=True)
class Trial:
    study: Study
    system: str
    corpus: Path
    scratch: Path  # a temporary folder
    hardware: Hardware
    threads: int
    start_up: float  # seconds until a job can begin

    def test_sets(self, directions: Sequence[tuple[str, str]]) -> list[tuple[Path, Path]]:
        return [
            (self.corpus / f"test.{source}", self.corpus / f"test.{target}") for source, target in directions
        ]

    def cost(
        self, rule: str, jobs: int, work: float, most: float | None = None, disk: float = 0, note: str = ""
    ) -> Cost:
        """`work` is in seconds, for all the jobs together and without their start."""
        start, device = jobs * self.start_up, self.hardware.device.type
        where = f"cpu x {self.threads}" if device == "cpu" else device
        return Cost(self.system, rule, jobs, start + work, start + (most or work), disk, where, note)

    def not_estimated(self, rule: str, jobs: int, disk: float | None = 0) -> Cost:
        note = "not estimated: it runs in another environment"
        return Cost(self.system, rule, jobs, None, None, disk, note=note)

    def training_cost(
        self, rule: str, jobs: int, model: Transformer, epoch: float, settings: Training
    ) -> Cost:
        """From the earliest stop that the settings allow, to the latest. `epoch` is in seconds."""
        most = settings.max_epochs
        fewest = min(max(settings.patience + 1, settings.min_epochs), most)
        weights = sum(parameter.nbytes for parameter in model.parameters())
        epochs = " to ".join(map(str, sorted({fewest, most})))
        # Weights, best weights and two moments, and all of them twice while a state replaces the last.
        note = (
            f"{epochs} epochs of {epoch:.1f} s in {self.hardware.precision}; "
            f"up to {8 * weights / 1e6:.0f} MB more while a job runs"
        )
        return self.cost(rule, jobs, jobs * fewest * epoch, jobs * most * epoch, jobs * weights, note)


def size(*files: Path) -> int:
    return sum(path.stat().st_size for path in files)
