"""The few helpers with which rules turn the plan into inputs, params and resources."""

import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from snakemake.exceptions import IncompleteCheckpointException

from mtdifficulty.arguments import format_directions
from mtdifficulty.workflow.resources import doubled

Wildcards = Any


def one_of(values: Iterable[object]) -> str:
    """A wildcard constraint that matches exactly these values."""
    return "|".join(re.escape(str(value)) for value in values) or "(?!)"


def growing(first: int) -> Callable[[Wildcards, int], int]:
    """A resource that doubles with each retry."""
    return lambda wildcards, attempt: doubled(first, attempt)


def untracked(value: object) -> Callable[[Wildcards, Any], object]:
    """A param that depends on the machine. Snakemake does not watch one that is a function of the output."""
    return lambda wildcards, output: value


def _rows(rows: Iterable[Any]) -> Iterable[tuple[Any, ...]]:
    items = rows.items() if isinstance(rows, Mapping) else rows
    return (row if isinstance(row, tuple) else (row,) for row in items)


def options(option: str, rows: Iterable[Any]) -> list[str]:
    """The option once per row, as words of a command. A row is a value, a tuple, or an item of a mapping."""
    return [_word(value) for row in _rows(rows) for value in (option, *row)]


def _word(value: object) -> str:
    if isinstance(value, list | tuple):
        return format_directions(value)
    return "-" if value is None else str(value)


def files_in(rows: Iterable[Any]) -> list[Path]:
    """The paths among the same rows, as inputs."""
    return list(dict.fromkeys(word for row in _rows(rows) for word in row if isinstance(word, Path)))


class AfterSplit:
    """Makes input functions for files of the study's corpus, which wait for the checkpoint `split_corpus`.

    That is what lets a file that is rewritten with the same bytes rerun nothing.
    """

    def __init__(self, checkpoints: Any, corpus_files: list[Path]) -> None:
        self._checkpoints, self._files = checkpoints, dict.fromkeys(corpus_files)
        self._awaited: dict[int, Path | None] = {}

    def __call__(
        self, *given: Path | Callable[[Wildcards], Iterable[Path]]
    ) -> Callable[[Wildcards], list[Path]]:
        """Each is a path with wildcards, or a function that gives paths."""

        def files(wildcards: Wildcards) -> list[Path]:
            paths: list[Path] = []
            for item in given:
                paths += item(wildcards) if callable(item) else [Path(str(item).format(**wildcards))]
            return self.wait() + paths if any(path in self._files for path in paths) else paths

        return files

    def wait(self) -> list[Path]:
        """An input function with no files, for a job that only has to come after the split."""
        # Asking is slow, so it is done again only when more outputs are known.
        if (known := len(self._checkpoints.created_output)) not in self._awaited:
            self._awaited[known] = self._missing_file()
        if awaited := self._awaited[known]:
            raise IncompleteCheckpointException(self._checkpoints.split_corpus.rule, str(awaited))
        return []

    def _missing_file(self) -> Path | None:
        try:
            self._checkpoints.split_corpus.get()
        except IncompleteCheckpointException:
            # Snakemake would wait for the first output alone. Where that exists and another does not, as
            # after adding a language, it would skip the split and hand the job that first file as its input.
            return next((path for path in self._files if not path.exists()), next(iter(self._files)))
        return None
