"""The files, folders, URLs and hub models that a config names."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from mtdifficulty import UserError, downloads
from mtdifficulty.workflow import plain_errors
from mtdifficulty.workflow.paths import Paths

_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*")


@dataclass(frozen=True)
class Source:
    """A rule names one as an input. That puts its checksum in the job's record, also for a whole folder."""

    key: str  # in the config
    path: Path  # the user's own, or the study's link to the cache
    results: Path
    is_downloaded: bool = False
    url: str = ""
    sha256: str = ""  # that the URL's file must have

    @classmethod
    def own(cls, paths: Paths, key: str, given: str) -> Self:
        path = Path(os.path.expanduser(given) if "/" in given else given)  # noqa: PTH111 (Path's may raise)
        # No command may take it for an option.
        return cls(key, path.absolute() if str(path).startswith("-") else path, paths.root)

    @classmethod
    def file(cls, paths: Paths, key: str, given: str, sha256: str | None = None) -> Self:
        """A URL, or else the user's own."""
        if not downloads.is_remote(given):
            return cls.own(paths, key, given)
        link = paths.downloaded_file(downloads.cache_name(given, sha256))
        return cls(key, link, paths.root, True, given, sha256 or "")

    @classmethod
    def model(cls, paths: Paths, key: str, given: str, suffix: str = "") -> Self:
        """The user's own folder if there is one, or else a name on the hub."""
        own = cls.own(paths, key, given)
        if own.path.exists() or not _HUB_NAME.fullmatch(given):
            return own
        return cls(
            key, paths.downloaded_model(downloads.model_name(given) + suffix), paths.root, is_downloaded=True
        )

    @property
    def cache_name(self) -> str:
        """For what is made from it, and kept in the cache."""
        return self.path.name if self.is_downloaded else downloads.cache_name(str(self.path), None)

    @plain_errors()
    def as_input(self) -> Path:
        """Called from an input function, so that a fault stops only the runs that need this source."""
        if not self.is_downloaded and (fault := self._fault()):
            raise UserError(f"{self.key}: {self.path} {fault}")
        return self.path

    def _fault(self) -> str | None:
        if not set("{}").isdisjoint(str(self.path)):
            return "has a brace, which Snakemake cannot take. Rename it, or link to it."
        if not self.path.exists():
            return f"does not exist. Paths start at the folder of the run, {Path.cwd()}."
        if self.results.resolve().is_relative_to(self.path.resolve()):
            return f"contains {self.results}. Give its files a folder of their own."
        return None
