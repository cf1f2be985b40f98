"""The languages of a study that only imports scores, and leaves it to their tables to name them."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from mtdifficulty import UserError
from mtdifficulty.config.section import LanguageCode, Name, Section
from mtdifficulty.config.systems import ImportedScores
from mtdifficulty.languages import Direction


class ScoreTables(Section, extra="ignore"):
    """The settings that decide which rows count."""

    systems: dict[Name, Annotated[ImportedScores, Field(discriminator="kind")]]
    sources: list[LanguageCode] | None
    targets: list[LanguageCode] | None

    def language_settings(self) -> dict[str, list[str] | None]:
        """`languages`, `sources` and `targets`, in the tables' order. The last two stay where given."""
        directions = self._directions()
        if not directions:
            raise UserError(
                "The imported scores have no direction that fits the study's sources and targets."
            )
        sources, targets = (list(dict.fromkeys(side)) for side in zip(*directions, strict=True))
        languages = list(dict.fromkeys(sources + targets))
        return {
            "languages": languages,
            "sources": self.sources or (sources if len(sources) < len(languages) else None),
            "targets": self.targets or (targets if len(targets) < len(languages) else None),
        }

    def _directions(self) -> list[Direction]:
        from mtdifficulty.pair_tables import read_pair_table  # other studies load without pandas

        spellings = [*(self.sources or []), *(self.targets or [])]
        directions: list[Direction] = []
        for name, system in self.systems.items():
            path = Path(system.source).expanduser() if system.source.startswith("~/") else Path(system.source)
            if not path.exists():
                raise UserError(
                    f"systems.{name}.source: {path} does not exist. "
                    f"Paths start at the folder of the run, {Path.cwd()}."
                )
            table = read_pair_table(path, "metric", spellings)
            if (own := table["system"] == name).any():
                table = table[own]
            directions += zip(table["source"], table["target"], strict=True)
            spellings = list(dict.fromkeys([*spellings, *table["source"], *table["target"]]))
        return [
            (source, target)
            for source, target in directions
            if (self.sources is None or source in self.sources)
            and (self.targets is None or target in self.targets)
        ]
